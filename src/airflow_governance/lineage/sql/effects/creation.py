"""CREATE TABLE, CREATE VIEW and SELECT INTO."""

from collections.abc import Sequence

from sqlglot import exp

from airflow_governance.lineage.sql.effects.alteration import generate, link
from airflow_governance.lineage.sql.flows import UnresolvableError
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.relations import Field, Relation
from airflow_governance.lineage.sql.state.history import Break
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.state.tables import Table
from airflow_governance.model.lineage import WriteMode

_TEMPORARY = (exp.TemporaryProperty, exp.VolatileProperty)
_KEPT_UP_TO_DATE = (exp.DynamicProperty, exp.StreamingTableProperty)


def create(statement: exp.Create, scope: Scope, *, may_vanish: bool) -> None:
    """A temporary table `may_vanish` at the next commit."""
    session, tables = scope.session, scope.session.tables
    properties = statement.args["properties"].expressions if statement.args.get("properties") else []
    elements = statement.this.expressions if isinstance(statement.this, exp.Schema) else []
    parents = [tables.find(tables.parts_of(node)) for node in _parents(properties)]
    is_view = statement.kind == "VIEW" or any(isinstance(item, _KEPT_UP_TO_DATE) for item in properties)

    def contents() -> Relation:
        return _contents(statement, _declared([*elements, *properties], parents, scope), scope)

    with session.watching() as bases:
        rows = contents()
    if not is_view and any(isinstance(item, exp.WithDataProperty) and item.args.get("no") for item in properties):
        rows = rows.emptied()
    temporary = any(isinstance(item, _TEMPORARY) for item in properties)
    temporary = temporary or (is_view and session.grammar.is_postgres and any(not base.dataset for base in bases))
    mode = WriteMode.ADD if statement.args.get("exists") else WriteMode.VIEW if is_view else WriteMode.REPLACE
    parts = tables.parts_of(statement.this)
    table = store(parts, rows, mode, session, temporary=temporary, replaces=bool(statement.args.get("replace")))
    if is_view:
        table.bases = list(dict.fromkeys(bases))
        table.definition = None if table.dataset else contents
    if may_vanish and not table.dataset:
        table.shadowed = tables.existing_real(parts)
    for element in elements:
        generate(table, element, scope)
    for parent in parents:
        link(parent, table, session)


def store(
    parts: Sequence[str], rows: Relation, mode: WriteMode, session: Session, *, temporary: bool, replaces: bool = False
) -> Table:
    """Makes a table that holds the rows. One of its name may be there already if it `replaces` that, or with ADD."""
    tables, history = session.tables, session.history
    if temporary or tables.is_temporary_name(parts):
        return _store_temporary(parts, rows, mode, session)
    place, *further = tables.places(parts)
    kept = tables.real.get(place) if mode is WriteMode.ADD else None
    table = kept or tables.new_real(place, parts)
    if mode is not WriteMode.ADD:
        session.note(table, Break.RESHAPED if replaces else Break.CREATED)
    if columns := history.columns_after(place):
        rows = rows.fitted_to(columns, session.grammar.exact)
    if table.dataset and not kept:
        table.relation = Relation.stored_in(table.dataset, None if rows.is_open else rows.names)
    if history.is_missing(place) and (found := next(filter(history.present, further), None)):
        # The database passes over schemas on the search path that don't exist.
        table.shadowed = tables.find([found.schema, parts[-1]])
    session.write(table, rows, mode)
    return table


def _store_temporary(parts: Sequence[str], rows: Relation, mode: WriteMode, session: Session) -> Table:
    earlier = session.tables.temporary.get(session.grammar.table_key(parts[-1]))
    table = session.tables.new_temporary(parts)
    may_remain = mode is WriteMode.ADD or not session.certain
    table.relation = session.read(earlier).or_else(rows) if earlier and may_remain else rows
    if not session.certain:
        table.shadowed = session.tables.existing_real(parts)
    return table


def _parents(properties: Sequence[exp.Expr]) -> list[exp.Expr]:
    inherited = [table for item in properties if isinstance(item, exp.InheritsProperty) for table in item.expressions]
    return inherited + [item.this for item in properties if isinstance(item, exp.PartitionedOfProperty)]


def _declared(elements: Sequence[exp.Expr], parents: Sequence[Table], scope: Scope) -> Relation:
    tables = scope.session.tables
    fields = [column for parent in parents for column in parent.relation.emptied().fields]
    for element in elements:
        if isinstance(element, exp.LikeProperty):
            fields += tables.find(tables.parts_of(element.this)).relation.emptied().fields
        elif isinstance(element, exp.ColumnDef | exp.Identifier | exp.Column | exp.Literal):
            fields.append(Field(scope.name_of(element)))
    # A column that is both inherited and declared is there once.
    return Relation.of(dict.fromkeys(fields) if parents else fields)


def _contents(statement: exp.Create, declared: Relation, scope: Scope) -> Relation:
    session = scope.session
    if clone := statement.args.get("clone"):
        return session.read(session.tables.find(session.tables.parts_of(clone.this)))
    if not statement.expression:
        if not declared.fields:
            raise UnresolvableError
        return declared
    rows = scope.rows_of(statement.expression)
    if session.grammar.name == "mysql" and statement.kind == "TABLE":
        # MySQL matches by name, and puts the columns that are only declared first.
        only_declared = (column for column in declared.fields if not rows.named(column.name or "", exact=False))
        return Relation((*only_declared, *rows.fields))
    return rows.renamed([name for name in declared.names if name])
