// The theme, the forms that call the API, and dialogs. Users' text only ever goes into textContent.
"use strict";
const root = document.documentElement;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function followTheme() {
  const airflow = parent.document.documentElement;
  const apply = () => (root.dataset.theme = airflow.classList.contains("dark") ? "dark" : "light");
  apply();
  new MutationObserver(apply).observe(airflow, { attributeFilter: ["class"] });
}
if (parent !== window) followTheme();

// The frame of Airflow 3.2 allows no downloads, but the page around it does.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[download]");
  if (!link) return;
  event.preventDefault();
  Object.assign(parent.document.createElement("a"), { href: link.href, download: "" }).click();
});

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

function say(text, tone) {
  const toast = Object.assign(document.getElementById("toast"), { textContent: text, className: tone, hidden: false });
  clearTimeout(say.timer);
  say.timer = setTimeout(() => (toast.hidden = true), tone === "poor" ? 12000 : 4000);
}

// A field with data-list is part of a list of ids, and one with data-with goes only with the button of that value.
function bodyOf(form, button) {
  const body = {};
  for (const field of form.elements) {
    const { name, type, value, dataset } = field;
    const isLeftOut = type === "submit" ? field !== button : dataset.with && dataset.with !== button?.value;
    if (!name || isLeftOut) continue;
    if ("list" in dataset) {
      const isChosen = button?.dataset.only ? value === button.dataset.only : type === "hidden" || field.checked;
      if (isChosen) (body[name] ??= []).push(Number(value));
    } else if (type === "checkbox") {
      body[name] = field.checked;
    } else if (value) {
      const [outer, inner] = name.split(".");
      if (inner) (body[outer] ??= {})[inner] = value;
      else body[name] = "number" in dataset ? Number(value) : value;
    }
  }
  return body;
}

function rowsTable({ title, note, columns, rows, masks }) {
  const mask = (name) => (Object.hasOwn(masks, name) ? [" ", element("span", "chip good", masks[name])] : []);
  const cell = (text) => Object.assign(element("td", text === null ? "quiet" : "", text ?? "null"), { title: text ?? "" });
  const head = element("tr", "", ...columns.map((name) => element("th", "", name, ...mask(name))));
  const body = element("tbody", "", ...rows.map((row) => element("tr", "", ...row.map(cell))));
  const about = [`${rows.length} ${rows.length === 1 ? "row" : "rows"}.`, note ?? ""].join(" ");
  const heading = element("p", "line", element("b", "", title), element("span", "quiet", about));
  return element("div", "", heading, element("div", "rows", element("table", "", element("thead", "", head), body)));
}

async function post(path, body) {
  const headers = { "Content-Type": "application/json", "X-Requested-With": "governance" };
  const response = await fetch(`${root.dataset.home}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server answered with ${response.status}.`);
  return answer;
}

async function submit(form, button) {
  const output = form.querySelector("output");
  const body = bodyOf(form, button);
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  output?.replaceChildren(element("p", "quiet", "Reading the data…"));
  try {
    const answer = await post(form.dataset.post, body);
    if (output) {
      const tables = [answer].flat().map(rowsTable);
      output.replaceChildren(...(tables.length ? tables : [element("p", "quiet", "No row fails now.")]));
    } else {
      sessionStorage.setItem("governance-done", form.dataset.done);
      location.reload();
    }
  } catch (error) {
    const alert = form.querySelector("p[role=alert]");
    if (output) output.replaceChildren(Object.assign(element("p", "notice poor", error.message), { role: "alert" }));
    else if (alert) Object.assign(alert, { textContent: error.message, hidden: false });
    else say(error.message, "poor");
  } finally {
    form.ariaBusy = "false";
  }
}

function showSelection(form) {
  const count = all("[data-list]:checked", form).length;
  for (const button of all("[data-needs-selection]", form)) button.disabled = !count;
  for (const label of all("[data-selected]", form)) label.textContent = count ? `${count} selected` : "";
}

function openDialog(button) {
  const dialog = document.getElementById(button.dataset.opens);
  const form = dialog.querySelector("form");
  form.reset();
  form.querySelector("p[role=alert]").hidden = true;
  for (const field of form.elements) if (field.name in button.dataset) field.value = button.dataset[field.name];
  dialog.showModal();
}

// Airflow's frame may not navigate the page around it, but it can tell Airflow's router of a new address.
function goInAirflow(address) {
  parent.history.pushState(null, "", address);
  parent.dispatchEvent(new parent.PopStateEvent("popstate"));
}

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.post) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});

document.addEventListener("click", (event) => {
  const target = event.target.closest("[data-opens], [data-close], [data-airflow]");
  if (!target) return;
  if ("opens" in target.dataset) openDialog(target);
  else if ("close" in target.dataset) target.closest("dialog").close();
  else if (parent !== window) {
    event.preventDefault();
    goInAirflow(target.getAttribute("href"));
  }
});

document.addEventListener("change", ({ target }) => {
  if ("submits" in target.dataset) target.form.requestSubmit();
  if ("all" in target.dataset) for (const box of all("[data-list]", target.form)) box.checked = target.checked;
  if (target.form) showSelection(target.form);
});

// Enter would press the form's first button, which confirms or publishes.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-no-enter], [type=checkbox]")) event.preventDefault();
});

document.addEventListener("DOMContentLoaded", () => {
  // After a reload, a browser would tick the boxes in the same places, which now belong to other rows.
  for (const form of all("form[data-post]")) form.autocomplete = "off";
  all("form").forEach(showSelection);
  for (const form of all("[data-at-once]")) submit(form, null);
  const done = sessionStorage.getItem("governance-done");
  sessionStorage.removeItem("governance-done");
  if (done) say(done, "good");
});
