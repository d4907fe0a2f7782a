import datetime as dt
from decimal import Decimal

import pytest

from airflow_governance import Query, Table
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.quality.rules.references import MOST_SENT
from tests.rules.counting import ENGINES

in_each_store = pytest.mark.parametrize("store", ENGINES, indirect=True)
STAFF = {
    "Dept No": ["A00", "A00", "E11", "Z99", None],
    "PAY": [10, 20, 30, 40, 50],
    "bonus": [Decimal("1.50"), None, Decimal("-1.00"), Decimal("0.00"), Decimal("2.00")],
    "hired": [dt.date(2020 + years, 1, 1) for years in range(5)],
}


@in_each_store
def test_a_variable_stands_for_its_namesake_a_column_or_a_value(site, store):
    source = store.put(STAFF)

    def met(rule, **bindings):
        return site.hook.test_rule(rule, source, **bindings).met

    assert met("if DEPT_NO = 'A00' then Pay > 10") == 4
    assert met("pay > 0", bind={"PAY": "Bonus"}) == 2
    assert met("POSITIVE", bind={"value": "bonus"}) == 3
    assert met("in_range", bind={"value": "pay"}, values={"low": Decimal("19.5"), "HIGH": "40"}) == 3
    assert met("in_list", bind={"value": "dept no"}, values={"allowed": {"A00", "x' OR '1'='1"}}) == 3
    assert met("hired >= since", values={"since": dt.date(2023, 1, 1)}) == 2
    assert met("pay > bonus", values={"bonus": 25}) == 3


@in_each_store
def test_a_reference_can_be_anywhere_and_hold_nulls(site, store):
    source, beside = store.put(STAFF), store.put({"code": ["A00", "e11", None], "n": [10, 20, None]}, "depts")
    many = site.write("many.csv", "code,n\n" + "".join(f"E{n},{n}.0\n" for n in range(11, 2 * MOST_SENT)))

    def counts(rule, *reference):
        outcome = site.hook.test_rule(rule, source, references={"known": reference})
        return outcome.met, outcome.unknown

    assert counts("dept_no in_reference_column known", beside, "CODE") == (2, 1)
    assert counts("dept_no NOT in_reference_column known", beside, "code") == (2, 1)
    assert counts("pay in_reference_column known", beside, "n") == (2, 0)
    assert counts("dept_no in_reference_column known", many, "code") == (1, 1)
    assert counts("pay in_reference_column known", many, "n") == (4, 0)
    assert counts("pay in_reference_column known", site.write("none.csv", "code,n\n"), "n") == (0, 0)


@pytest.mark.parametrize("store", ENGINES[2:], indirect=True)
def test_a_query_joins_tables(site, store):
    store.put({"dept": ["a", "a", "b", "c"], "salary": [10, 50, 10, 10]}, "emp")
    store.put({"dept": ["a", "b"], "deptname": ["OPS 100%", "IT"]}, "dept")
    mark = "?" if store.kind == "sqlite" else "%s"
    joined = Query(f"select * from emp join dept on emp.dept = dept.dept where salary > {mark};", "db", [5])
    outcome = site.hook.test_rule("IF deptname = 'OPS 100%' THEN salary % 100 > 36", joined)
    assert (outcome.rows, outcome.met, outcome.not_met) == (3, 2, 1)
    assert site.hook.test_rule("salary unique", Table("emp", "db", where="dept = 'a'")).met == 2


@pytest.mark.parametrize(
    ("rule", "bindings", "problem"),
    [
        ("salary > 0", {}, "column 1: there is no column 'salary'"),
        ("IF pay < 0 THEN bonsu > 0", {}, "column 17.*Did you mean 'bonus'"),
        ("dept_no = zqxsecret", {}, "single quotes"),
        ('"731-58-7741" = dept_no', {}, "no column has this name"),
        ("positive", {}, "no column 'value'. Bind"),
        ("positiv", {}, "Did you mean 'positive'"),
        ("pay > 0", {"bind": {"pya": "bonus"}}, "no variable 'pya'"),
        ("pay > 0", {"bind": {"pay": "wage"}}, "no column 'wage'"),
        ("pay > 0", {"bind": ["pay"]}, "by the name of a variable"),
        ("pay > x", {"bind": {"x": "pay"}, "values": {"X": 1}}, "bound twice"),
        ("pay > x", {"values": {"x": [1, 2]}}, "several values"),
        ("pay > x", {"values": {"x": "zqxsecret"}}, "a number is needed"),
        ("pay > x", {"values": {"x": float("nan")}}, "a number is needed"),
        ("pay IN x", {"values": {"x": []}}, "not empty"),
        ("pay IN bonus", {}, "write in_reference_column"),
        ("1 = 1", {}, "names no column"),
        ("hired > 2020", {}, "date"),
        ("hired > '31/12/2020'", {}, "a date is written as"),
        ("pay in_reference_column x", {"references": {"x": "a.csv"}}, "a source and a column"),
        ("pay in_reference_column x", {"references": {"x": ("absent.csv", "x")}}, "does not exist"),
    ],
)
@pytest.mark.parametrize("store", ["csv", "parquet"], indirect=True)
@pytest.mark.one_machine
def test_what_cannot_run_is_refused(site, store, rule, bindings, problem):
    with pytest.raises(GovernanceError, match=problem) as caught:
        site.hook.test_rule(rule, store.put(STAFF), **bindings)
    assert "zqxsecret" not in str(caught.value)
    assert "7741" not in str(caught.value)


def test_a_long_id_keeps_its_digits(site):
    source = site.write("a.csv", "id,n\n9007199254740993,1\n9007199254740992,2\n")
    assert site.hook.test_rule("id = x AND n = 1", source, values={"x": Decimal(9007199254740993)}).met == 1


def test_a_name_that_fits_two_columns_is_refused(site):
    source = site.write("a.csv", "Pay,PAY\n1,-1\n")
    assert site.hook.test_rule("Pay > 0 AND n < 0", source, bind={"n": "PAY"}).met == 1
    with pytest.raises(UsageError, match="'Pay' and 'PAY'"):
        site.hook.test_rule("pay > 0", source)
    with pytest.raises(UsageError, match=r"column 7.*names ignore case"):
        site.hook.test_rule("Pay > PAY", source)


@in_each_store
def test_cells_that_cannot_be_read_never_make_a_rule_pass(site, store):
    source = store.put({"day": ["01/02/2024", "03/04/2024"], "sum": ["1,234", "2,500"], "n": [1, 1]})
    for rule, advice in {"IF day > '2024-01-01' THEN n < 0": "datevalue", "IF sum > 1 THEN n < 0": "val(x"}.items():
        outcome = site.hook.test_rule(rule, source)
        assert (outcome.not_met, outcome.unknown, outcome.exempt) == (2, 2, 0)
        assert advice in outcome.summary
    told = site.hook.test_rule("datevalue(day, 'DD/MM/YYYY') > '2024-03-15'", source)
    assert told.summary == "2 rows: 1 met, 1 not met."
