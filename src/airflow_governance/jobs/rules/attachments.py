"""The rules that run with each profile of a dataset."""

from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.inspecting.scanning import register
from airflow_governance.jobs.opening import dataset_id_of, open_file
from airflow_governance.jobs.rules.binding import BoundRule
from airflow_governance.jobs.rules.definitions import checked_name, find, is_name, refuse_identifiers
from airflow_governance.jobs.rules.testing import running
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError, UsageError, did_you_mean, quotes_no_data
from airflow_governance.model.names import fold
from airflow_governance.model.registry import Attachment
from airflow_governance.model.results import RuleOutcome
from airflow_governance.model.sources import File, Query, Source
from airflow_governance.quality.rules.bindings import Bindings
from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.workbench import Workbench

_BY_NAME = Bindings()


@quotes_no_data
def attach(
    workspace: Workspace,
    rule: str,
    source: Source,
    bindings: Bindings = _BY_NAME,
    name: str | None = None,
    workbench: Workbench | None = None,
) -> RuleOutcome:
    """The rule is run once, so that one which can't run is refused now and not by the next profile.

    :param rule: The name of a definition.
    :param name: What the dataset calls it. The default is the rule's name, and then the columns that are bound.
    """
    if not is_name(rule):
        raise UsageError("Only a definition can be attached. Publish the rule, and give its name.")
    definition, bindings = find(workspace, rule), _storable(workspace, bindings)
    name = checked_name(name) if name else ":".join([definition.name, *bindings.columns.values()])
    with running(workspace, rule, source, bindings, workbench) as (outcome, tested, _):
        if outcome.problem:
            raise GovernanceError(f"The rule can't run. {outcome.problem}")
        with workspace.writing() as session:
            dataset_id = register(workspace, session, tested.dataset, storable(tested.dataset.describe()))
            session.rules.attach(dataset_id, Attachment(name, definition.name, bindings.to_json()))
    return replace(outcome, name=name)


@quotes_no_data
def detach(workspace: Workspace, name: str, source: Source) -> list[str]:
    """Remove the attachment of this name, or else all those of the rule of this name, and give their names."""
    dataset_id = dataset_id_of(workspace, source)
    with workspace.writing() as session:
        held = session.rules.attached_to(dataset_id)
        names = [each.name for each in held if fold(each.name) == fold(name)]
        names = names or [each.name for each in held if fold(each.rule) == fold(name)]
        if not names:
            hint = did_you_mean(name, [each.name for each in held])
            raise UsageError(f"No rule of this name is attached to {session.datasets.get(dataset_id).name}.{hint}")
        for each in names:
            session.rules.detach(dataset_id, each)
    return names


@quotes_no_data
def attached(workspace: Workspace, source: Source) -> list[dict[str, Any]]:
    """The columns that variables are bound to are given. Values and references are only named."""
    dataset_id = dataset_id_of(workspace, source)
    with workspace.catalog.reading() as session:
        held = session.rules.attached_to(dataset_id)
    return [
        {"name": each.name, "rule": each.rule, "bind": each.bindings["bind"]}
        | {kind: list(each.bindings[kind]) for kind in ("values", "references")}
        for each in held
    ]


def bound_rule(workspace: Workspace, dataset: Dataset, attachment: Attachment) -> BoundRule:
    rule = read_rule(find(workspace, attachment.rule).expression)
    return BoundRule.to(dataset, attachment.name, rule, Bindings.of(**attachment.bindings))


def _storable(workspace: Workspace, bindings: Bindings) -> Bindings:
    """A profile can run in another folder, so a reference's path is made absolute."""
    references, texts = {}, [str(each) for each in bindings.values.values()]
    for variable, reference in bindings.references.items():
        source = reference.source
        if isinstance(source, File):
            source = replace(source, path=open_file(workspace, source).place.uri)
            texts += unquote(str(source.path)).split("/")
        else:
            texts += [source.sql, str(source.parameters)] if isinstance(source, Query) else [source.where or ""]
        references[variable] = reference._replace(source=source)
    refuse_identifiers(texts)
    return replace(bindings, references=references)
