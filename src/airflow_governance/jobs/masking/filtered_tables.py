"""The row filters of a dataset, with those that a query or a view takes over from the tables that it shows."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.inspecting.origins import Defined
from airflow_governance.jobs.inspecting.scanning import names_of, parts_of
from airflow_governance.lineage.sql.row_mixing import mixes_rows
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import ColumnRef, DatasetName, fold, spellings_of
from airflow_governance.model.schemas import Kind
from airflow_governance.model.tags import Tag
from airflow_governance.policy import Policy
from airflow_governance.policy.conditions import columns_in
from airflow_governance.policy.policy import PlacedRule
from airflow_governance.policy.precedence import Precedence


def filters_of(
    policy: Policy, audience: str | None, dataset: Dataset, tags: Mapping[str, Sequence[Tag]], defined: Defined
) -> list[PlacedRule]:
    """Raises where judging the dataset's own columns would let out what the filter of a table beneath keeps back.

    :param tags: Those of each of the dataset's columns.
    """

    def filters(names: Sequence[DatasetName], held: Mapping[str, Sequence[Tag]]) -> list[PlacedRule]:
        protecting = {column: [tag for tag in own if tag.status.protects] for column, own in held.items()}
        return Precedence(policy.vocabulary, policy.rules_for(names, [], audience), {}).row_filters(protecting)

    own = filters([*names_of(dataset), *parts_of(dataset, defined)], tags)
    if not isinstance(dataset, DatabaseDataset):
        return own
    columns, found = [ColumnRef(dataset.name, name) for name in tags], list(own)
    origins, copied = defined.origins(columns), defined.origins(columns, unchanged=True)
    for table in sorted({each.dataset for sources in origins.values() for each in sources} - {dataset.name}):
        looked_up = dataset.reflection.looked_up.get(table)
        held: dict[str, list[Tag]] = {name: [] for name in (looked_up.shape.columns if looked_up else ())}
        for column, sources in origins.items():
            for source in (each for each in sources if each.dataset == table):
                held.setdefault(source.column, []).extend(tags[column])
        names = [table, *(other for flow in defined.flows for one, other in flow.aliases if one == table)]
        for placed in filters(names, held):
            judged = columns_in(placed.rule.rows or "")
            # A filter that is for the source too can be about a column that a join brings, such as a consent.
            if placed in filters(names_of(dataset), tags) and not all(spellings_of(each, held) for each in judged):
                continue
            if problem := next(_problems(judged, dataset, names, copied), None):
                raise UsageError(
                    f"The row filter in {placed.origin} can't be applied, so no row goes out: {problem}. "
                    f"Copy {table.name} itself, and query the copy."
                )
            found += [placed] * (placed not in found)
    return found


def _problems(
    judged: Sequence[str],
    dataset: DatabaseDataset,
    names: Sequence[DatasetName],
    copied: Mapping[str, Collection[ColumnRef]],
) -> Iterator[str]:
    reflection = dataset.reflection
    for name in judged:
        # A column that is absent is named when the filter is set up.
        for column in spellings_of(name, copied):
            if not any(each.dataset in names and fold(each.column) == fold(name) for each in copied[column]):
                yield f"the source's {column!r} is not the filtered table's own, unchanged"

    def views(name: str) -> list[str]:
        found = (each for each in reflection.looked_up.values() if each.kind is not Kind.TABLE)
        return [reflection.view_definition(each.shape) for each in found if fold(each.shape.name) == name]

    sql = dataset.sql if isinstance(dataset, QueryDataset) else f"SELECT * FROM {reflection.quoted(dataset.table)}"
    tables = [each.name.rpartition(".")[2] for each in names]
    tables += (reflection.looked_up[each].shape.name for each in names if each in reflection.looked_up)
    if mixes_rows(reflection.plainly_quoted(sql)[0], reflection.database.dialect, tables, judged, views):
        yield "a row of the source can be made from several rows of the filtered table"
