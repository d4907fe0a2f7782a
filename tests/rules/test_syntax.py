from random import Random

import pytest

from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_RULE_DEPTH, MAX_RULE_LENGTH
from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.rules.functions import FUNCTIONS
from airflow_governance.quality.rules.library import LIBRARY
from airflow_governance.quality.rules.syntax import RuleError
from tests.rules.counting import counting

SECRET = "zqxsecret"


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ("IF a = 1 ►b = 2", "THEN"),
        ("IF a = 1 ►THAN b = 2", "Did you mean 'THEN'?"),
        ("IF a = 1 THEN►  ", "expected a value"),
        ("IF ►THEN b = 2", "expected a value"),
        ("a = 1 ►THEN b = 2", "the end"),
        ("a = 1 ►ELSE b = 2", "the end"),
        ("a = 1 AND ►AND b = 2", "expected a value"),
        ("1 < a ►< 3", "expected"),
        ("a =►> 1", "expected a value"),
        ("(a = 1►", "')'"),
        ("a = 1►)", "the end"),
        ("a in_reference_list {'x', ►}", "expected a value"),
        ("a in_reference_list {'x' ►'y'}", "a comma"),
        ("a in_reference_list ►'x'", "a list in braces"),
        ("a ►exist", "Did you mean 'exists'?"),
        ("a matches_format ►999", "a text in single quotes"),
        (f"a = ►'{SECRET}", "never closed"),
        (f'►"{SECRET} = 1', "never closed"),
        (f"a = ►\u2018{SECRET}\u2019", "curly quote"),
        ("a = ►12abc", "not a number"),
        ("emp►.salary > 1", "double quotes"),
        ("a = 1►; drop table t", "no meaning"),
        ("a = '►\0'", "not a character"),
        ("►a + 1", "a condition is needed"),
        ("IF a = 1 THEN ►b", "a condition is needed"),
        ("len((►a > 1)) = 1", "a value is needed"),
        ("►lenght(a) > 1", "Did you mean 'length'?"),
        ("►left(a) = 'x'", "too few"),
        ("►len(a, b) = 1", "too many"),
        ("►(a, b) exists", "only unique and occurs"),
        (f"a matches_regex ►'(?={SECRET})'", "RE2"),
        (f"IF a = '{SECRET}'\n  THEN b = 'é😀' AND\n  c ►?", "no meaning"),
        (f"a = 'x AND b = '►{SECRET}'", "expected"),
    ],
)
def test_a_mistake_is_pointed_at_and_not_quoted(marked, problem):
    before, after = marked.split("►")
    with pytest.raises(RuleError) as caught:
        read_rule(before + after)
    lines, message = before.split("\n"), str(caught.value)
    assert f"line {len(lines)}, column {len(lines[-1]) + 1}" in message
    assert problem in message
    assert SECRET not in message
    assert caught.value.__context__ is None or caught.value.__suppress_context__


@pytest.mark.parametrize("text", ["", " \n", None, 7])
def test_a_rule_is_a_text(text):
    with pytest.raises(UsageError, match="A rule is a text"):
        read_rule(text)


def test_a_name_may_start_with_a_keyword():
    rule = read_rule('if iffy = notes Or order_id in_reference_column index_no THEN "if" <> Größe AND IFFY exists')
    assert list(rule.variables) == ["iffy", "notes", "order_id", "index_no", "if", "grösse"]


def test_the_outline_has_no_literals():
    rule = read_rule("IF a = 'it''s'\n THEN b > -1.5e3 OR c IN {'x', -2, 'z'} OR d matches_regex 'y+'")
    assert rule.outline == "IF a = ? THEN b > -? OR c IN {?, ...} OR d matches_regex ?"


def test_limits():
    assert read_rule("a = '" + "x" * (MAX_RULE_LENGTH - 6) + "'").variables
    with pytest.raises(UsageError, match="more than 100,000 characters"):
        read_rule("a = '" + "x" * MAX_RULE_LENGTH + "'")
    assert read_rule("NOT " * (MAX_RULE_DEPTH - 2) + "a = 1").variables
    for deep in ("NOT " * (MAX_RULE_DEPTH - 1) + "a = 1", "abs(" * 5000 + "a" + ")" * 5000 + "=1", "-" * 5000 + "a=1"):
        with pytest.raises(RuleError, match="more than 40 levels"):
            read_rule(deep)


def test_long_rules_run_and_one_that_would_explode_is_refused(store):
    with counting(store, {"a": [1, 500, 4000], "s": ["v7", "x", None]}) as counter:
        assert counter.outcome(" OR ".join(f"a = {number}" for number in range(100))).met == 1
        assert counter.outcome(f"s IN {{{', '.join(repr(f'v{number}') for number in range(3000))}}}").met == 1
        assert counter.outcome(" + ".join(["a"] * 30) + " = 15000").met == 1
        with pytest.raises(RuleError, match="too complex"):
            counter.outcome("round(" * 20 + "a" + ")" * 20 + " = 1")


def mangled(random):
    """A rule of the library with some of its words dropped, replaced or added."""
    others = [*"(){},'\"`[]\\+-*/%^<>=.;é😀\n", "||", "1e999", "0", "''", f"'{SECRET}'", "'2024-01-31'", "null", "true"]
    others += [f"{random.choice(list(FUNCTIONS))}({random.choice(['', 'value', 'value, 2', 'one, other'])})"] * 20
    rules = [each.expression.split() for each in random.sample(list(LIBRARY.values()), 2)]
    words = rules[0]
    for _ in range(random.randint(1, 2)):
        place = random.randrange(len(words))
        words[place : place + random.randint(0, 1)] = [random.choice(random.choice([others, rules[1]]))]
    return " ".join(words)


def test_any_text_is_a_rule_or_a_mistake_at_a_position():
    random, refusals = Random(6), []
    for text in (mangled(random) for _ in range(3000)):
        try:
            assert SECRET not in read_rule(text).outline
        except RuleError as error:
            refusals.append((text, error))
    assert 1500 < len(refusals) < 2900
    assert [text for text, error in refusals if SECRET in str(error) or not 0 <= error.position <= len(text)] == []
