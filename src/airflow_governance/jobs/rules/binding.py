"""A definition with its variables bound to the columns of one dataset."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.rules.reading import only_columns
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.rules.application import Application
from airflow_governance.quality.rules.bindings import Bindings, column_named
from airflow_governance.quality.rules.columns import column_term
from airflow_governance.quality.rules.compiler import compile_rule
from airflow_governance.quality.rules.references import Reference
from airflow_governance.quality.rules.syntax import Rule
from airflow_governance.quality.workbench import Workbench


@dataclass(frozen=True)
class BoundRule:
    name: str
    rule: Rule
    bindings: Bindings
    dataset: Dataset
    column_of: Mapping[str, str]
    """By variable."""

    @classmethod
    def to(cls, dataset: Dataset, name: str, rule: Rule, bindings: Bindings) -> "BoundRule":
        return cls(name, rule, bindings, dataset, bindings.columns_for(rule, _column_names(dataset)))

    @property
    def columns(self) -> tuple[str, ...]:
        """Those whose cells it judges, which a reference column is not."""
        operands = self.rule.operands
        return tuple(dict.fromkeys(column for variable, column in self.column_of.items() if variable in operands))

    def applied(self, workspace: Workspace, readings: Mapping[str, Reading], bench: Workbench | None) -> Application:
        operands, constants = self.rule.operands, self.bindings.constants_for(self.rule)
        terms = {name: column_term(readings[column]) for name, column in self.column_of.items() if name in operands}
        with ExitStack() as stack:
            references = {}
            for variable in self.rule.references - constants.keys():
                # Even the dataset's own column is read anew, since the rows in hand may be a sample.
                source, name = self.bindings.references.get(variable) or (self.dataset, self.column_of[variable])
                # A reference is small, and can be of a format that Spark is not given.
                dataset = stack.enter_context(opened(replace(workspace, cluster=None), source))
                name = column_named(name, _column_names(dataset))
                read = stack.enter_context(only_columns(workspace, dataset, [name], bench))
                references[variable] = Reference(column_term(read.readings[name]), read.engine, read.fallback)
            compiled = compile_rule(self.rule, {**terms, **constants}, references)
        return Application(self.name, self.rule.outline, self.columns, compiled)


def _column_names(dataset: Dataset) -> list[str]:
    """Messages suggest them, so none may be a value of the data."""
    return [column.name for column in storable(dataset.describe()).columns]
