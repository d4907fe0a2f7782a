from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from airflow.providers.standard.operators.hitl import HITLOperator
from airflow.sdk import Param

from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.lineage import now
from airflow_governance.model.sources import SourceLike, as_sources
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.catalog.browsing.findings import WaitingFinding
    from airflow_governance.jobs.workspace import Workspace

CONFIRM, STOP = "Confirm the findings", "Stop this run"
_REJECTION = re.compile(r"Reject #(\d+): .*", re.DOTALL)
_SHOWN, _ASKED = 50, "asked"


class ReviewOperator(GovernanceOperator, HITLOperator):
    """Waits on Airflow's human-in-the-loop form while findings wait for review, and passes where none do.

    It takes HITLOperator's `notifiers`, `assigned_users` and `response_timeout` too. A timeout fails the task.

    :param source: A File, Table or path, or a list of them, such as a discovery's result. The default is all datasets.
    """

    template_fields = ("source", *GovernanceOperator.template_fields)

    def __init__(self, *, source: SourceLike | Sequence[SourceLike] | None = None, **kwargs: Any) -> None:
        super().__init__(subject="Review findings", options=[CONFIRM, STOP], **kwargs)
        self.source = () if source is None else source
        # A task that gives no result must not open the whole catalog to one answer.
        self._is_of_all = source is None

    @property
    def serialized_params(self) -> dict[str, dict[str, Any]]:
        """The form's one field. The task's own `params` are for its templates."""
        comment = Param("", "For the audit trail.", source="task", type=["string", "null"], title="Comment")
        return {"comment": comment.serialize()}

    def validate_params_input(self, params_input: Mapping[str, Any]) -> None:
        if not isinstance(params_input.get("comment"), str | None):
            raise ValueError("The comment has to be text.")

    def run_job(self, workspace: Workspace, context: Context) -> Any:
        from airflow_governance.catalog.browsing.findings import Scope
        from airflow_governance.jobs.browsing.viewer import Viewer
        from airflow_governance.jobs.opening import dataset_ids_of
        from airflow_governance.jobs.review import findings
        from airflow_governance.model.paging import Window

        ids, asked_at = None if self._is_of_all else dataset_ids_of(workspace, as_sources(self.source)), now()
        waiting = findings(Viewer.unrestricted(workspace), Scope(ids, until=asked_at), Window(_SHOWN))
        if not waiting.total:
            self.log.info("No finding waits for review.")
            return {"confirmed": 0, "rejected": 0, "reviewer": None}
        count = f"{'' if waiting.total_is_exact else 'Over '}{waiting.total:,}"
        self.subject = f"{count} {'finding waits' if waiting.total == 1 else 'findings wait'} for review"
        # A rejection lifts protection. Anyone who may run the DAG can answer, unless it is said who should.
        self.multiple = bool(workspace.policy.roles.stewards or self.assigned_users)
        rejections = [
            f"Reject #{each.id}: {each.label.short} on {each.dataset_title}.{each.column}" for each in waiting.items
        ]
        self.options = [CONFIRM, *(rejections if self.multiple else ()), STOP]
        self.body = _form(waiting.items, waiting.total, self.multiple)
        context["ti"].xcom_push(_ASKED, {"at": asked_at.isoformat(), "datasets": ids, "options": self.options})
        return HITLOperator.execute(self, context)

    def execute_complete(self, context: Context, event: dict[str, Any]) -> dict[str, Any]:
        task = context["ti"]
        asked = task.xcom_pull(self.task_id, key=_ASKED, map_indexes=task.map_index)
        self.options = asked["options"]
        answer = super().execute_complete(context, event)
        with self.working() as workspace:
            reviewer = self._reviewer(answer["responded_by_user"] or {}, workspace.policy.roles.stewards)
            return _apply(workspace, asked, answer, reviewer)

    def _reviewer(self, user: Mapping[str, Any], stewards: frozenset[str]) -> str:
        """Airflow gives an id, and a name that can be a full name which users edit themselves."""
        if not (name := user.get("name")):
            raise GovernanceError("Nobody answered, and findings are not decided by default.")
        user_id = user.get("id", name)
        reviewer = name if user_id == name else f"{name} (id {user_id})"
        # Airflow itself lets only the assigned users answer.
        if stewards and not self.assigned_users and stewards.isdisjoint([name, user_id]):
            raise GovernanceError(
                f"{reviewer} answered, and is not a steward by that name. Nothing was decided. Clear the task to ask "
                "again. If this is a steward's full name, give the task `assigned_users`."
            )
        return str(reviewer)


def _apply(workspace: Workspace, asked: dict[str, Any], answer: dict[str, Any], reviewer: str) -> dict[str, Any]:
    from dataclasses import replace

    from airflow_governance.catalog.browsing.findings import Scope
    from airflow_governance.jobs.browsing.viewer import Viewer
    from airflow_governance.jobs.review import Verdict, decide

    chosen = answer["chosen_options"]
    if STOP in chosen:
        raise UsageError(f"{reviewer} stopped this run. Nothing was decided.")
    viewer, comment = Viewer.unrestricted(replace(workspace, actor=reviewer)), answer["params_input"].get("comment")
    wrong = [int(found[1]) for found in map(_REJECTION.fullmatch, chosen) if found]
    rejected = decide(viewer, Scope(ids=wrong), Verdict.REJECT, comment=comment)
    rest = Scope(asked["datasets"], until=datetime.fromisoformat(asked["at"]))
    return {
        "confirmed": decide(viewer, rest, Verdict.CONFIRM, comment=comment),
        "rejected": rejected,
        "reviewer": reviewer,
    }


def _form(findings: Sequence[WaitingFinding], total: int, can_reject: bool) -> str:
    """In Markdown."""
    how = (
        "Choose those that are wrong: all others are confirmed."
        if can_reject
        else "To reject or change one, use **Governance > Review** first."
    )
    rows = (
        (f"#{each.id}", each.dataset_title, each.column, str(each.label), f"{each.confidence or 0:.0%}", each.reason)
        for each in findings
    )
    return "\n".join(
        [
            f"They protect their columns already. {how}\n",
            "| | Dataset | Column | Finding | Confidence | Why |\n|---|---|---|---|---|---|",
            *(f"| {' | '.join(map(_as_text, row))} |" for row in rows),
            f"\nThese are the {len(findings)} least sure. **Governance > Review** has all." * (total > len(findings)),
        ]
    )


def _as_text(text: str) -> str:
    """A code span shows its content as it is, and is never made a link."""
    text = " ".join(text.split()).replace("`", "'").replace("\\", "/").replace("|", r"\|")
    return text if re.fullmatch(r"[\w ,;%#()]*", text) and not re.search(r"\b_|_\b", text) else f"`{text}`"
