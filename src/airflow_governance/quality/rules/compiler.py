"""From a rule's tree to a SQL condition, which is true, false or unknown in each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from airflow_governance.model.names import fold
from airflow_governance.quality.notations import Family
from airflow_governance.quality.rules import arithmetic, dates, texts
from airflow_governance.quality.rules.comparisons import among, compare, exists, occurrences
from airflow_governance.quality.rules.functions import OPERATORS, function_named
from airflow_governance.quality.rules.pieces import Piece, joined, negated
from airflow_governance.quality.rules.references import Reference, in_reference
from airflow_governance.quality.rules.syntax import Mistake, Node, Rule, branches, name_of, text_of, tokens
from airflow_governance.quality.rules.terms import Term, flag_literal, number_literal, text_literal

_OF_TWO_TEXTS = {
    "contains": texts.contains,
    "starts_with": texts.starts_with,
    "ends_with": texts.ends_with,
    "matches_format": texts.matches_format,
    "matches_regex": texts.matches_regex,
}


@dataclass(frozen=True)
class Compiled:
    not_met: Piece
    """True where the rule is false or unknown."""
    unknown: Piece
    exempt: Piece | None
    """Where the rule has an IF and no ELSE: true for the rows that meet it only because their IF is false."""


def compile_rule(
    rule: Rule, meanings: Mapping[str, Term | Sequence[Term]], references: Mapping[str, Reference]
) -> Compiled:
    """Variables go by their folded names."""
    compiler, root = _Compiler(rule, meanings, references), rule.tree
    with rule.at(root):
        if root.data == "if_then" and len(root.children) == 2:
            premise, conclusion = compiler.premise(branches(root)[0]), compiler.condition(branches(root)[1])
            truth, exempt = _if_then(premise, conclusion), negated(premise)
        else:
            truth, exempt = compiler.condition(root), None
        return Compiled(_is_not_true(truth), Piece("((:x) IS NULL)", x=truth), exempt)


@dataclass(frozen=True)
class _Compiler:
    rule: Rule
    meanings: Mapping[str, Term | Sequence[Term]]
    references: Mapping[str, Reference]

    def condition(self, node: Node) -> Piece:
        parts = branches(node)
        with self.rule.at(node):
            match node.data:
                case "if_then":
                    return _if_then(self.premise(parts[0]), *map(self.condition, parts[1:]))
                case "either" | "both":
                    return joined("OR" if node.data == "either" else "AND", [*map(self.condition, parts)])
                case "negated":
                    return negated(self.condition(parts[0]))
                case "comparison":
                    return compare(self.term(parts[0]), tokens(node)[0], self.term(parts[1]))
                case "checked":
                    return self._check(*parts)
                case "not_checked":
                    return negated(self._check(*parts))
                case "is_null":
                    return negated(exists(self.term(parts[0])))
            return exists(self.term(parts[0]))

    def premise(self, node: Node) -> Piece:
        """A null makes it false. A cell that can't be read leaves it unknown, or the rule would pass unseen."""
        named = (self.meanings.get(name) for name in sorted(replace(self.rule, tree=node).operands))
        nulls = [negated(exists(each)) for each in named if isinstance(each, Term) and each.is_column]
        if not nulls:
            return self.condition(node)
        return Piece("COALESCE(:x, CASE WHEN :null THEN FALSE END)", x=self.condition(node), null=joined("OR", nulls))

    def term(self, node: Node) -> Term:
        parts, words = branches(node), tokens(node)
        with self.rule.at(node):
            match node.data:
                case "name":
                    if isinstance(meaning := self._meaning(node), Term):
                        return meaning
                    raise Mistake("this stands for several values, and one is needed")
                case "text":
                    return text_literal(text_of(node))
                case "null":
                    return text_literal("")
                case "number":
                    return number_literal(words[0])
                case "truth":
                    return flag_literal(words[0].lower() == "true")
                case "signed_number" if parts[0].data == "number":
                    return number_literal(words[0] + tokens(parts[0])[0])
                case "signed_number":
                    return OPERATORS[words[0]](arithmetic.ZERO, self.term(parts[0]))
                case "operation":
                    return OPERATORS[words[0]](*map(self.term, parts))
            return function_named(words[0], len(parts))(*map(self.term, parts))

    def _check(self, subject: Node, check: Node) -> Piece:
        parts = branches(check)
        if check.data in ("unique", "occurs"):
            return self._occurs(branches(subject) if subject.data == "several" else [subject], check)
        x = self.term(subject)
        with self.rule.at(check):
            match check.data:
                case "exists":
                    return exists(x)
                case "between":
                    low, high = map(self.term, parts)
                    return joined("AND", [compare(x, ">=", low), compare(x, "<=", high)])
                case "is_numeric":
                    return _is_readable(
                        x, None if Family.FLAG is x.family or x.held_as is Family.MOMENT else x.number()
                    )
                case "is_date":
                    is_number = x.held_as in (Family.NUMBER, Family.FLAG) and not parts
                    return _is_readable(x, None if is_number else dates.timestamp(x, *map(self.term, parts)).sql)
                case "in_list":
                    return among(x, self._items(parts[0]))
                case "in_column":
                    if reference := self.references.get(fold(name_of(parts[0]))):
                        return in_reference(x, reference)
                    raise Mistake("in_reference_column needs a column, and this is bound to a value")
            return _OF_TWO_TEXTS[check.data](x, self.term(parts[0]))

    def _occurs(self, subjects: Sequence[Node], check: Node) -> Piece:
        times = occurrences([*map(self.term, subjects)])
        if check.data == "unique":
            return compare(times, "<", number_literal("2"))
        return compare(times, tokens(check)[0], self.term(branches(check)[0]))

    def _items(self, node: Node) -> Sequence[Term]:
        if node.data == "items":
            return [*map(self.term, branches(node))]
        if isinstance(meaning := self._meaning(node), Term) and meaning.is_column:
            raise Mistake("in_reference_list needs a list. For a column, write in_reference_column")
        return [meaning] if isinstance(meaning, Term) else meaning

    def _meaning(self, name: Node) -> Term | Sequence[Term]:
        if (meaning := self.meanings.get(fold(name_of(name)))) is None:
            raise Mistake("this is bound to a reference, so it can only follow in_reference_column")
        return meaning


def _if_then(premise: Piece, conclusion: Piece, otherwise: Piece | None = None) -> Piece:
    return Piece("CASE :x WHEN TRUE THEN :y WHEN FALSE THEN :z END", x=premise, y=conclusion, z=otherwise or True)


def _is_not_true(condition: Piece) -> Piece:
    return Piece("(NOT COALESCE(:x, FALSE))", x=condition)


def _is_readable(x: Term, read: Piece | None) -> Piece:
    return Piece("CASE WHEN :there THEN :read IS NOT NULL END", there=exists(x), read=read)
