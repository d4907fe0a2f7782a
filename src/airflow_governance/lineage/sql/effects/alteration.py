"""ALTER TABLE, and the ties between columns and tables that outlast a statement."""

from collections.abc import Sequence

from sqlglot import exp

from airflow_governance.lineage.sql.flows import Flow, UnresolvableError
from airflow_governance.lineage.sql.queries.scopes import Scope, Source
from airflow_governance.lineage.sql.queries.values import flow_of
from airflow_governance.lineage.sql.relations import GAP, Field, Relation
from airflow_governance.lineage.sql.state.history import Break, Change, ColumnChange
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.state.tables import Table
from airflow_governance.model.lineage import WriteMode
from airflow_governance.model.names import ColumnRef

_MOVE_NOTHING = (exp.AddConstraint, exp.AlterSet, exp.AlterIndex, exp.RenameIndex, exp.DropPartition, exp.Drop)


def alter(statement: exp.Alter, scope: Scope) -> None:
    session, tables = scope.session, scope.session.tables
    parts = tables.parts_of(statement.this)
    for action in statement.actions:
        if isinstance(action, exp.AlterRename):
            only_adds = bool(statement.args.get("exists")) and tables.places(parts)[0] not in tables.made
            move(parts, tables.parts_of(action.this), session, is_view=statement.kind == "VIEW", only_adds=only_adds)
        elif isinstance(action, exp.SwapTable):
            _swap(tables.find(parts), tables.find(tables.parts_of(action.this)), session)
        elif isinstance(action, exp.Query):
            table = tables.find(parts)
            rows = scope.rows_of(action)
            _reshape(table, rows, Break.RESHAPED, session)
            session.write(table, rows.placed_in(table.relation.names), WriteMode.VIEW)
        else:
            for part in action.expressions if isinstance(action, exp.Schema) else [action]:
                _alter_columns(tables.find(parts), part, scope)


def move(
    old: Sequence[str], new: Sequence[str], session: Session, *, is_view: bool = False, only_adds: bool = False
) -> None:
    """Renames a table, or moves it to another schema. It `only_adds` if there may have been no such table."""
    tables = session.tables
    table = tables.existing(old) or _before_renaming(old, new[-1], session)
    if not table.dataset:
        session.drop(table)
        renamed = tables.new_temporary(new)
        renamed.relation, renamed.bases, renamed.definition = table.relation, table.bases, table.definition
        return
    if len(new) == 1 and session.grammar.name not in ("mysql", "snowflake"):
        new = [table.place.database or tables.database or "", table.place.schema, *new]
    rows = session.read(table)
    target = tables.new_real(tables.places(new)[0], new)
    session.note(target, Break.CREATED)
    session.note(table, target.place)
    if rows.is_open and (columns := session.history.columns_after(target.place)):
        rows = rows.fitted_to(columns, session.grammar.exact)
    _set_shape(target, rows)
    if is_view or table.bases:
        # A view holds no rows of its own, so its new name goes on showing the old one.
        session.write(target, rows, WriteMode.VIEW)
        session.hold(rows.whole)
        target.bases = table.bases
        return
    session.write(target, rows, WriteMode.ADD if only_adds else WriteMode.REPLACE)
    dataset = target.dataset or table.dataset
    session.journal.repoint_views(lambda ref: ColumnRef(dataset, ref.column) if ref.dataset == table.dataset else ref)
    if table.upkeep:
        link(table, target, session)
    elif table.place != target.place:
        session.drop(table)


def _before_renaming(old: Sequence[str], new_name: str, session: Session) -> Table:
    """A table that is gone by now was in the schema where its new name is."""
    tables = session.tables
    schemas = [place.schema for place in tables.places(old)]
    homes = (schema for schema in schemas if session.history.present(tables.places([schema, new_name])[0]))
    return tables.find([*old[:-2], next(homes, schemas[0]), old[-1]])


def link(first: Table, second: Table, session: Session) -> None:
    """Rows that are written to a partition or to its parent show in both."""

    def show(source: Table, target: Table) -> None:
        rows = session.read(source)
        shared = (
            column
            for column in rows.fields
            if not column.name or target.relation.is_open or target.relation.named(column.name, session.grammar.exact)
        )
        session.write(target, Relation.of(shared))

    def show_both() -> None:
        show(first, second)
        show(second, first)

    show_both()
    first.upkeep.append(show_both)
    second.upkeep.append(show_both)


def generate(table: Table, column: exp.Expr, scope: Scope) -> None:
    """Follows a column's expression, if it is computed from the others."""
    kinds = [constraint.args.get("kind") for constraint in column.args.get("constraints") or ()]
    expressions = [kind.this for kind in kinds if isinstance(kind, exp.ComputedColumnConstraint)]
    expressions += [kind.expression for kind in kinds if isinstance(kind, exp.GeneratedAsIdentityColumnConstraint)]
    # Some databases let a default use other columns.
    defaults = (kind.this for kind in kinds if isinstance(kind, exp.DefaultColumnConstraint))
    expressions += [default for default in defaults if default.find(exp.Column)]

    def fill() -> None:
        for expression in filter(None, expressions):
            _fill(table, scope.name_of(column), _computed(table, expression, scope), scope.session)

    if any(expressions):
        fill()
        table.upkeep.append(fill)


def _alter_columns(table: Table, action: exp.Expr, scope: Scope) -> None:
    session = scope.session
    if isinstance(action, exp.RenameColumn):
        _rename_column(table, scope.name_of(action.this), scope.name_of(action.args["to"]), session)
    elif isinstance(action, exp.ColumnDef):
        _add_column(table, action, scope)
    elif isinstance(action, exp.ModifyColumn):
        if old := action.args.get("rename_from"):
            _rename_column(table, scope.name_of(old), scope.name_of(action.this), session)
        if action.this.args.get("position"):
            _reshape(table, Relation((GAP, *table.relation.fields, GAP)), Break.RESHAPED, session)
        generate(table, action.this, scope)
    elif isinstance(action, exp.AlterColumn):
        if using := action.args.get("using"):
            _fill(table, scope.name_of(action.this), _computed(table, using, scope), session)
    elif isinstance(action, exp.Drop) and action.kind in ("COLUMN", "COLUMNS"):
        columns = [*(action.args.get("tables") or ()), *action.expressions]
        shape = table.relation
        gone = {i for column in columns for i in shape.positions(scope.name_of(column), session.grammar.exact)}
        _reshape(table, Relation.of(f for i, f in enumerate(shape.fields) if i not in gone), Break.RESHAPED, session)
        session.write(table, Relation())
    elif not isinstance(action, _MOVE_NOTHING):
        raise UnresolvableError


def _rename_column(table: Table, old: str, new: str, session: Session) -> None:
    shape = session.read(table)
    positions = shape.positions(old, session.grammar.exact)
    flow = shape.flow_of(old, session.grammar.exact)
    if not positions and not shape.is_open and table.dataset:
        flow = Relation.stored_in(table.dataset, None).flow_of(old, session.grammar.exact)
    fields = [Field(new, flow) if position in positions else column for position, column in enumerate(shape.fields)]
    _reshape(
        table, Relation.of(fields if positions else [*fields, Field(new, flow), GAP]), ColumnChange(old, new), session
    )
    _fill(table, new, flow, session)
    sources = {origin.source for origin in flow}
    session.journal.repoint_views(lambda source: ColumnRef(source.dataset, new) if source in sources else source)


def _add_column(table: Table, column: exp.ColumnDef, scope: Scope) -> None:
    session = scope.session
    name = scope.name_of(column)
    fields = table.relation.fields
    if not table.relation.named(name, session.grammar.exact):
        fields = (GAP, *fields, Field(name), GAP) if column.args.get("position") else (*fields, Field(name))
    if column.args.get("exists"):
        # It may have been there all along, so earlier statements keep seeing it.
        _set_shape(table, Relation(fields))
        session.journal.reshape(table.dataset)
    else:
        _reshape(table, Relation(fields), ColumnChange(None, name), session)
    session.write(table, Relation())
    generate(table, column, scope)


def _swap(first: Table, second: Table, session: Session) -> None:
    """Writes apply one after another, so replacing either table would lose what the other is to get."""
    contents = session.read(second), session.read(first)
    for table, rows in zip((first, second), contents, strict=True):
        _reshape(table, rows, Break.RESHAPED, session)
        if rows.is_open and table.dataset and not table.relation.is_open:
            rows = rows.fitted_to(list(filter(None, table.relation.names)), session.grammar.exact)
        session.write(table, rows)


def _computed(table: Table, expression: exp.Expr, scope: Scope) -> Flow:
    rows = scope.session.read(table)
    return flow_of(expression, scope.inner([Source(table.place.name, rows, table)], rows))


def _fill(table: Table, column: str, flow: Flow, session: Session) -> None:
    session.write(table, Relation((Field(column, flow),)))


def _set_shape(table: Table, rows: Relation) -> None:
    table.relation = Relation.stored_in(table.dataset, None if rows.is_open else rows.names) if table.dataset else rows


def _reshape(table: Table, rows: Relation, change: Change, session: Session) -> None:
    session.note(table, change)
    _set_shape(table, rows if session.certain or table.dataset else table.relation.or_else(rows))
    if table.relation.is_open:
        session.tables.reload(table)
