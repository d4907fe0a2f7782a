"""The mistakes that show before a rule meets any data, and that the grammar lets through."""

from airflow_governance.quality.rules.functions import function_named
from airflow_governance.quality.rules.syntax import Mistake, Node, Rule, branches, parse, text_of, tokens
from airflow_governance.quality.rules.texts import valid_pattern

_OF_CONDITIONS = ("if_then", "either", "both", "negated")
_CONDITIONS = (*_OF_CONDITIONS, "comparison", "checked", "not_checked", "is_null", "is_not_null")


def read_rule(text: str) -> Rule:
    rule = parse(text)
    _inspect(rule, rule.tree, None)
    return rule


def _inspect(rule: Rule, node: Node, parent: Node | None) -> None:
    needs_a_condition, kind = parent is None or parent.data in _OF_CONDITIONS, node.data
    with rule.at(node):
        if needs_a_condition and kind not in _CONDITIONS:
            raise Mistake("this is a value, and a condition is needed, such as `x > 0` or `x exists`")
        if kind in _CONDITIONS and not needs_a_condition:
            raise Mistake("this is a condition, and a value is needed")
        if kind == "several" and parent and branches(parent)[-1].data not in ("unique", "occurs"):
            raise Mistake("several values in brackets take only unique and occurs")
        if kind == "call":
            function_named(tokens(node)[0], len(branches(node)))
        if kind == "text" and parent and parent.data == "matches_regex":
            valid_pattern(text_of(node))
    for branch in branches(node):
        _inspect(rule, branch, node)
