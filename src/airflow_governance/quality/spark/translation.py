"""SQL that a person wrote for files, which is DuckDB's, as Spark's. What the two could read differently is refused."""

from collections.abc import Mapping

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.quality.spark.dialect import SPARK
from airflow_governance.quality.sql import call, verbatim

_CLAUSES = (
    *(exp.Select, exp.From, exp.Where, exp.Join, exp.Group, exp.Having, exp.Order, exp.Ordered, exp.Limit, exp.With),
    *(exp.CTE, exp.Subquery, exp.Table, exp.TableAlias, exp.Alias, exp.Column, exp.Identifier, exp.Star, exp.Paren),
    *(exp.Literal, exp.Null, exp.Boolean, exp.DataType, exp.Var, exp.Distinct, exp.Filter, exp.Exists, exp.Tuple),
)
_COMPARING = (
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.NullSafeEQ, exp.NullSafeNEQ, exp.In, exp.Between),
    *(exp.Coalesce, exp.Nullif),
)
_OF_TEXT = (exp.Length, exp.Lower, exp.Upper, exp.Trim, exp.Like, exp.ILike, exp.RegexpLike, exp.RegexpFullMatch)
_OF_ANY_TYPE = (exp.Is, exp.Count, exp.Min, exp.Max)
_OF_NO_TEXT = (
    *(exp.And, exp.Or, exp.Not, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Neg, exp.Abs, exp.Round, exp.Sum),
    *(exp.Avg, exp.CountIf, exp.Case, exp.If, exp.Cast, exp.CurrentDate, exp.CurrentTimestamp, exp.Interval),
)
_ALIKE = {*_CLAUSES, *_COMPARING, *_OF_TEXT, *_OF_ANY_TYPE, *_OF_NO_TEXT}
_PATTERNS: dict[type[exp.Expr], str] = {exp.RegexpLike: "has_match", exp.RegexpFullMatch: "matches"}


def refuse_unlike(query: exp.Expr) -> None:
    for node in query.walk():
        if type(node) not in _ALIKE:
            raise _refusal((node.name if isinstance(node, exp.Anonymous) else node.key).upper())
        if isinstance(node, exp.Cast) and not (node.to.is_type("double") or _is_moment_literal(node)):
            raise _refusal("a cast, unless it is of a number to DOUBLE or of a literal to DATE or TIMESTAMP")
        if isinstance(node, exp.Case) and node.this:
            raise _refusal("a value between CASE and WHEN")
        if isinstance(node, exp.In) and node.args.get("query") and not _is_plain_condition(node):
            raise _refusal("IN with a subquery as a value, or within a NOT that holds more")
        if isinstance(node, exp.Like | exp.ILike) and ("\\" in node.expression.name or not node.expression.is_string):
            raise _refusal("a LIKE whose pattern has a backslash, or is no literal")
        if type(node) in _PATTERNS and (
            node.args.get("flag") or node.args.get("options") or not node.expression.is_string
        ):
            raise _refusal("a pattern that has options, or is no literal")


def _is_plain_condition(node: exp.Expr) -> bool:
    """Whether null and false have the same effect there. Spark tells them apart only directly under a NOT."""
    while isinstance(node.parent, exp.Paren):
        node = node.parent
    node = node.parent if isinstance(node.parent, exp.Not) else node
    while isinstance(node.parent, exp.Paren | exp.And | exp.Or):
        node = node.parent
    is_tested = isinstance(node.parent, exp.If | exp.CountIf) and node.arg_key == "this"
    return is_tested or isinstance(node.parent, exp.Where | exp.Having | exp.Join)


def refuse_converted_text(query: exp.Expr, types: Mapping[int, Mapping[str, str]]) -> None:
    """Where text meets another type Spark converts it, and logs a value that won't convert.

    :param types: Spark's, for the columns of each of the query's tables, which are given by `id`.
    """
    typed, schema = query.copy(), dict[str, object]()
    for table, twin in zip(query.find_all(exp.Table), list(typed.find_all(exp.Table)), strict=True):
        if id(table) in types:
            schema[name := f"table {len(schema)}"] = dict(types[id(table)])
            twin.replace(
                exp.Table(this=exp.to_identifier(name), alias=twin.args.get("alias") or exp.TableAlias(this=twin.this))
            )
    try:
        typed = annotate_types(qualify(typed, schema=schema, dialect="spark"), schema=schema, dialect="spark")
    except SqlglotError:
        raise GovernanceError("Spark could not run the SQL: it names a column that is not there.") from None
    for node in typed.find_all(*_COMPARING, *_OF_NO_TEXT, exp.Where, exp.Having, exp.Join, exp.Tuple):
        operands = _operands(node)
        texts = [each for each in operands if _is_text(each)]
        is_alike = isinstance(node, (*_COMPARING, exp.Case)) and len(texts) == len(operands)
        is_counted = isinstance(node, exp.Tuple) and isinstance(node.parent, exp.Distinct)
        if not (is_alike or is_counted) and any(each.find(exp.Column) for each in texts):
            raise _refusal("text where another type is meant")


def _operands(node: exp.Expr) -> list[exp.Expr]:
    if isinstance(node, exp.Case):
        operands = [node.args.get("default"), *(each.args["true"] for each in node.args["ifs"])]
    elif isinstance(node, exp.If) and isinstance(node.parent, exp.Case):
        operands = [node.this]
    else:
        operands = [node.args.get("on")] if isinstance(node, exp.Join) else list(node.iter_expressions())
    return [each for each in operands if each and not isinstance(each, exp.Null | exp.DataType)]


def _is_text(value: exp.Expr) -> bool:
    while isinstance(value, exp.Subquery | exp.Select | exp.Distinct):
        value = value.this if isinstance(value, exp.Subquery) else value.expressions[0]
    return value.is_type(*exp.DataType.TEXT_TYPES)


def translated(tree: exp.Expr) -> str:
    """It leaves the tree as it is."""
    tree = exp.Paren(this=tree.copy())
    for node in reversed(list(tree.walk())):
        node.comments = None
        if type(node) in _PATTERNS:
            node.replace(call(_PATTERNS[type(node)], node.this, node.expression))
        elif isinstance(node, exp.Div | exp.Avg):
            # Spark would round a quotient of decimals.
            for number in node.this.expressions if isinstance(node.this, exp.Distinct) else [node.this]:
                number.replace(exp.cast(number.copy(), "DOUBLE"))
        elif isinstance(node, exp.Cast) and node.to.is_type("timestamp", "timestampntz"):
            node.set("to", verbatim("TIMESTAMP"))
    return SPARK.render(tree)[1:-1]


def _is_moment_literal(cast: exp.Cast) -> bool:
    return bool(cast.this.is_string) and cast.to.is_type("date", "timestamp", "timestampntz")


def _refusal(what: str) -> UsageError:
    return UsageError(f"The SQL has {what}, which could mean something else in Spark. Test this rule without Spark.")
