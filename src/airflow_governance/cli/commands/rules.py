"""The commands for data rules."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from airflow_governance.cli.commands.checking import conclude, reporting_of
from airflow_governance.cli.commands.inputs import source_of, workspace_of
from airflow_governance.cli.output import Output
from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.jobs.rules import attachments, definitions
from airflow_governance.jobs.rules.testing import run_rule
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import Reporting
from airflow_governance.model.errors import NotSetUpError, UsageError
from airflow_governance.model.sources import Query, Source, parse_source
from airflow_governance.quality.rules.bindings import Bindings
from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.rules.strictness import Strictness
from airflow_governance.quality.rules.syntax import RuleError
from airflow_governance.quality.workbench import Workbench
from airflow_governance.reports.terminal import plain, table


def rule_test(arguments: Namespace, output: Output) -> None:
    if not definitions.is_name(arguments.rule):
        _point_at_mistake(arguments.rule, output)
    workspace = workspace_of(arguments, output)
    options: dict[str, Any] = {
        "strictness": Strictness(arguments.tolerance, allow_empty=arguments.allow_empty),
        "reporting": _reporting(workspace, arguments),
    }
    with Workbench(scratch_folder()) as bench:
        tested = run_rule(
            workspace, arguments.rule, _source(arguments), _bindings(arguments), workbench=bench, **options
        )
    output.show([plain(tested.outcome.summary, "bold"), ""])
    conclude(tested.run, output, **tested.outcome.counts)


def rule_publish(arguments: Namespace, output: Output) -> None:
    _point_at_mistake(arguments.rule, output)
    definitions.publish(workspace_of(arguments, output), arguments.name, arguments.rule, arguments.description)
    output.show([plain(f"Published {arguments.name}.")])
    output.answer({"published": arguments.name})


def rule_list(arguments: Namespace, output: Output) -> None:
    workspace = workspace_of(arguments, output)
    if arguments.source:
        found = attachments.attached(workspace, _source(arguments))
        rows = [(each["name"], each["rule"], _bound(each)) for each in found]
        output.show([table(["Name", "Rule", "Bound"], rows) if rows else plain("No rule is attached.")])
    else:
        found = definitions.listed(workspace)
        rows = [(each["name"], each["description"], each["rule"]) for each in found]
        output.show([table(["Name", "What", "Rule"], rows, [each["built_in"] for each in found])])
    output.answer(found)


def rule_show(arguments: Namespace, output: Output) -> None:
    found = definitions.described(definitions.find(workspace_of(arguments, output), arguments.name), with_literals=True)
    output.show(map(plain, found["rule"].splitlines()))
    output.answer(found)


def rule_delete(arguments: Namespace, output: Output) -> None:
    definitions.delete(workspace_of(arguments, output), arguments.name)
    output.show([plain(f"Deleted {arguments.name}.")])
    output.answer({"deleted": arguments.name})


def rule_attach(arguments: Namespace, output: Output) -> None:
    workspace, source = workspace_of(arguments, output), _source(arguments)
    with Workbench(scratch_folder()) as bench:
        outcome = attachments.attach(workspace, arguments.name, source, _bindings(arguments), arguments.alias, bench)
    output.show([plain(f"Attached {outcome.name}. {outcome.summary}")])
    output.answer(outcome.to_json())


def rule_detach(arguments: Namespace, output: Output) -> None:
    names = attachments.detach(workspace_of(arguments, output), arguments.name, _source(arguments))
    output.show([plain(f"Detached {', '.join(names)}.")])
    output.answer({"detached": names})


def _point_at_mistake(text: str, output: Output) -> None:
    """The rule is repeated only on a terminal, where whoever typed it is reading."""
    try:
        read_rule(text)
    except RuleError as error:
        if sys.stderr.isatty():
            before, after = text[: error.position].split("\n")[-1], text[error.position :].split("\n")[0]
            output.note(before + after)
            output.note(" " * plain(before).cell_len + "^", "red")
        raise


def _reporting(workspace: Workspace, arguments: Namespace) -> Reporting | None:
    """Rows can be shown only once all columns are classified, so a program gets them only if it asks."""
    reporting = reporting_of(arguments)
    if not (arguments.junit or arguments.exceptions or arguments.failed_rows or arguments.audience):
        try:
            workspace.catalog.check()
        except NotSetUpError:
            return None
    return replace(reporting, failed_rows=0) if arguments.json and arguments.failed_rows is None else reporting


def _source(arguments: Namespace) -> Source:
    return Query(arguments.query, arguments.source) if arguments.query else source_of(arguments.source, arguments)


def _bindings(arguments: Namespace) -> Bindings:
    values = {name: _as_value(text) for name, text in _pairs(arguments.value, "--value VARIABLE=VALUE").items()}
    references = {name: (parse_source(source), column) for name, source, column in arguments.reference}
    return Bindings.of(_pairs(arguments.bind, "--bind VARIABLE=COLUMN"), values, references)


def _pairs(words: Sequence[str], form: str) -> dict[str, str]:
    pairs = dict(word.split("=", 1) for word in words if "=" in word)
    if len(pairs) < len(words):
        raise UsageError(f"Write {form}, once for each variable.")
    return pairs


def _as_value(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text


def _bound(attachment: dict[str, Any]) -> str:
    others = [
        *(f"{name}=?" for name in attachment["values"]),
        *(f"{name}=(reference)" for name in attachment["references"]),
    ]
    return ", ".join([*(f"{name}={column}" for name, column in attachment["bind"].items()), *others])
