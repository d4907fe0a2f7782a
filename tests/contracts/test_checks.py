"""Each kind of check gives the same count on every kind of store."""

import datetime as dt
from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.contracts.harness import contract, faults, named, of_things, run, values

NOW = dt.datetime.now(dt.UTC).replace(tzinfo=None, microsecond=0)


def test_options(store, site):
    columns = {
        "code": ["AB-1", "ab-2", "AB-33 ", None, "é"],
        "mail": ["a@x.org", "b@x", "c d@x.org", None, "e@y.co.uk"],
        "count": [1, 100, 101, None, -200],
        "price": [0.07, 19.99, 0.075, None, -0.5],
        "exact": [Decimal("0.10"), Decimal("2.50"), Decimal("3.00"), None, Decimal("-1.00")],
        "day": [dt.date(2020, 1, 1), dt.date(2021, 1, 1), dt.date(2021, 1, 2), None, dt.date(2020, 2, 29)],
        "at": [dt.datetime(2020, 1, 1, hour) for hour in (0, 9, 10, 11, 23)],
    }
    text = of_things("""
        properties:
        - name: code
          logicalType: string
          required: true
          logicalTypeOptions: {minLength: 2, maxLength: 4, pattern: 'B-\\d$'}
          enum: [{value: AB-1}, {value: AB-2}, {value: AB-33}, {value: é}]
          quality: [{name: unportable, metric: invalidValues, arguments: {pattern: '(?i)^ab-\\d\\b'}, mustBe: 0}]
        - {name: mail, logicalType: string, logicalTypeOptions: {format: email}}
        - name: count
          logicalType: integer
          logicalTypeOptions: {minimum: 1, exclusiveMaximum: 100, multipleOf: 2, format: i8}
          enum: [{value: 1}, {value: 100.0}]
        - name: price
          logicalType: number
          logicalTypeOptions: {exclusiveMinimum: 0.07, maximum: 19.99, multipleOf: 0.01}
        - {name: exact, logicalType: integer, enum: [{value: 0.1}, {value: 2.5}, {value: 3}]}
        - {name: day, logicalType: date, logicalTypeOptions: {exclusiveMinimum: 2020-01-01, maximum: 2021-01-01}}
        - name: at
          logicalType: timestamp
          logicalTypeOptions:
            {minimum: "2020-01-01T00:00:00Z", maximum: "2020-01-01 09:00:00", defaultTimezone: Etc/GMT-10}
    """)
    assert faults(run(site, text, store.put(columns))) == {
        "code.required": 1,
        "code.minLength": 1,
        "code.maxLength": 1,
        "code.pattern": 3,
        "code.enum": 2,
        "unportable": 2,
        "mail.format": 2,
        "count.minimum": 1,
        "count.exclusiveMaximum": 2,
        "count.multipleOf": 2,
        "count.format": 1,
        "count.enum": 2,
        "price.exclusiveMinimum": 2,
        "price.multipleOf": 1,
        "exact.logicalType": 2,
        "exact.enum": 1,
        "day.exclusiveMinimum": 1,
        "day.maximum": 1,
        "at.minimum": 2,
        "at.maximum": 3,
    }


def test_text_is_judged_by_its_values(store, site):
    columns = {
        "whole": ["1", "2.0", "2.5", "three"],
        "real": ["1e3", "-.5", "NaN", "1,5"],
        "flag": ["true", "FALSE", "1", "yes"],
        "day": ["2024-02-29", "2023-02-29", "31/12/2024", None],
        "french": ["29/2/2024", "31/12/2019", "2024-01-01", "30/2/2024"],
        "named": ["03-Mar-2024", "03-Dec-2024", "03-03-2024", None],
        "zoned": [
            "2024-01-01T00:30:00+01:00",
            "2023-12-31T19:00:00-0500",
            "2024-01-01T01:00:00+02",
            "2024-01-01 00:00",
        ],
        "clock": ["08:00", "17:00:01", "25:00:00", "07:59:59.5"],
    }
    text = of_things("""
        properties:
        - {name: whole, logicalType: integer, logicalTypeOptions: {maximum: 2}}
        - {name: real, logicalType: number}
        - {name: flag, logicalType: boolean, enum: [{value: true}]}
        - {name: day, logicalType: date}
        - {name: french, logicalType: date, logicalTypeOptions: {format: d/M/yyyy, minimum: 2020-01-01}}
        - {name: named, logicalType: date, logicalTypeOptions: {format: dd-MMM-yyyy, maximum: 2024-06-01}}
        - {name: zoned, logicalType: timestamp, logicalTypeOptions: {minimum: 2024-01-01, timezone: true}}
        - {name: clock, logicalType: time, logicalTypeOptions: {minimum: "08:00:00", maximum: "17:00:00"}}
    """)
    result = run(site, text, store.put(columns))
    assert faults(result) == {
        "whole.logicalType": 2,
        "whole.maximum": 1,
        "real.logicalType": 2,
        "flag.logicalType": 1,
        "flag.enum": 2,
        "day.logicalType": 2,
        "french.logicalType": 2,
        "french.format": 2,
        "french.minimum": 1,
        "named.logicalType": 1,
        "named.format": 1,
        "named.maximum": 1,
        "zoned.minimum": 2,
        "zoned.timezone": 1,
        "clock.logicalType": 1,
        "clock.minimum": 1,
        "clock.maximum": 1,
    }
    assert "logicalTypeOptions.format" in named(result, "day.logicalType").problem


def test_a_missing_column_fails_all_of_its_rules(store, site):
    text = of_things("""
        quality: [{name: sql, type: sql, query: "SELECT COUNT(*) FROM {object} WHERE amount < 0", mustBe: 0}]
        properties:
        - {name: ID, required: true}
        - {name: label, physicalName: name, required: true}
        - {name: amount, logicalType: number, quality: [{name: nulls, metric: nullValues, mustBe: 0}]}
    """)
    result = run(site, text, store.put({"id": [1], "name": ["x"], "amounts": [2]}))
    assert result.status == "failed"
    assert faults(result) == dict.fromkeys(["sql", "amount.present", "amount.logicalType", "nulls"])
    assert named(result, "nulls").problem == "There is no column 'amount'. Did you mean 'amounts'?"


def test_a_typed_column_has_to_be_of_the_type(store, site):
    text = of_things("""
        properties:
        - {name: n, logicalType: string, physicalType: date}
        - {name: d, logicalType: integer, physicalType: date}
        - {name: t, logicalType: string, physicalType: text}
        - {name: m, logicalType: number, physicalType: "numeric(12,2)"}
        - {name: big, physicalType: smallint}
    """)
    columns = {"n": [1], "d": [dt.date(2024, 1, 1)], "t": ["x"], "m": [Decimal("1.50")], "big": [40_000]}
    failed = {"n.logicalType", "n.physicalType", "d.logicalType", "big.physicalType"}
    # A CSV file has no types, and SQLite's integers have no sizes.
    failed -= {"csv": {"n.logicalType"}, "sqlite": {"big.physicalType"}}.get(store.kind, set())
    result = run(site, text, store.put(columns))
    assert (result.status, set(faults(result))) == ("failed", failed)


@pytest.mark.parametrize("kind", ["postgres", "mariadb"])
def test_a_server_has_to_declare_the_physical_type(site, request, kind):
    site.connect("db", request.getfixturevalue(kind)).run(
        "create table things (a varchar(10), b varchar(10), c integer, d integer, e boolean, f json, g decimal(9,2))"
    )
    declared = ["VARCHAR(10)", "varchar(20)", "int4", "bigint", "bool", "json", "decimal(9, 3)"]
    properties = [{"name": name, "physicalType": type_} for name, type_ in zip("abcdefg", declared, strict=True)]
    result = run(site, of_things({"properties": properties}), conn_id="db")
    assert list(faults(result)) == ["b.physicalType", "d.physicalType", "g.physicalType"]
    assert named(result, "b.physicalType").problem == "The column is declared as VARCHAR(10)."


def test_keys_and_relationships(store, site):
    store.put({"id": [1, 2, 3], "code": ["a", "b", "c"]}, "parents")
    children = {"n": [1, 1, 2, None, 3], "parent": [1, 1, 4, None, 2], "code": ["a", "a", "A", "b", "b "]}
    store.put(children, "children")
    text = contract("""
        schema:
        - name: parents
          id: p
          properties: [{name: id, id: p_id, primaryKey: true}, {name: code, unique: true}]
        - name: children
          relationships: [{id: both, from: [children.parent, children.code], to: [parents.id, parents.code]}]
          quality: [{name: pairs, metric: duplicateValues, arguments: {properties: [n, code]}, mustBe: 0}]
          properties:
          - {name: n, primaryKey: true}
          - {name: parent, primaryKey: true, relationships: [{to: schema/p/properties/p_id}, {to: children.n}]}
          - {name: code, unique: true, relationships: [{to: parents.code}, {to: "other.yaml#/schema/a/properties/b"}]}
    """)
    each = {"conn_id": "db"} if hasattr(store, "database") else {"source": f"{{object}}.{store.kind}"}
    expected = {
        "children.primaryKey": 2,
        "both": 2,
        "pairs": 1,
        "parent.relationship": 1,
        "parent.relationship.2": 1,
        "code.unique": 1,
        "code.relationship": 2,
        "code.relationship.2": "A relationship to another contract can't be checked.",
    }
    result = run(site, text, failed_rows=5, **each)
    assert faults(result) == expected
    rows = {check["name"]: len(check["failed_rows"]) for check in result.to_json(with_rows=True)["checks"]}
    assert [rows[name] for name in ("children.primaryKey", "both", "pairs", "code.relationship")] == [3, 2, 2, 2]

    # Today's file can be tested against parents that are elsewhere.
    today = site.write("today.csv", "n,parent,code\n1,1,a\n1,1,a\n2,4,A\n,,b\n3,2,b \n")
    elsewhere = f"servers: [{{server: s, type: local, format: {store.kind}, path: '{{object}}.{store.kind}'}}]"
    apart = {"conn_id": "db"} if hasattr(store, "database") else {}
    assert faults(run(site, text + elsewhere, today, objects=["children"], **apart)) == expected


def test_freshness(store, site):
    columns = {"loaded": [NOW - dt.timedelta(hours=30), dt.datetime(9999, 1, 1)], "never": [None, None]}
    levels = """slaProperties:
    - {id: daily, property: latency, value: 1, unit: d, element: things.loaded}
    - {id: loose, property: freshness, value: PT36H, element: things.loaded}
    - {id: empty, property: latency, value: 1, unit: d, element: things.never}
    - {id: nowhere, property: latency, value: 1, unit: d}
    - {property: retention, value: 3, unit: y}
    """
    result = run(site, of_things("properties: [{name: loaded}]", levels), store.put(columns))
    assert [each.status for each in result.checks] == ["passed", "failed", "passed", "failed", "error"]
    assert [values(result)[name] for name in ("daily", "loose")] == pytest.approx([1.25, 30], rel=0.05)
    assert [each.name for each in result.listed] == ["retention"]


@pytest.mark.files
def test_every_comparison_and_severity(site):
    verdicts = {
        "mustBe: 3": True,
        "mustNotBe: 3": False,
        "mustBeGreaterThan: 3": False,
        "mustBeGreaterOrEqualTo: 3": True,
        "mustBeLessThan: 3.5": True,
        "mustBeLessOrEqualTo: 2": False,
        "mustBeBetween: [2, 4]": True,
        "mustBeBetween: [3, 4]": False,
        "mustNotBeBetween: [3, 4]": True,
        "mustNotBeBetween: [2, 4]": False,
        "mustBeGreaterThan: 0, mustBeLessThan: 3": False,
    }
    rules = "quality:\n" + "".join(f"- {{metric: rowCount, severity: Warning, {each}}}\n" for each in verdicts)
    result = run(site, of_things(rules), site.write("things.csv", "amount\n1\n2\n3\n"))
    assert [each.status == "passed" for each in result.checks] == list(verdicts.values())
    assert "excluding both bounds" in result.checks[7].description
    assert result.status == "passed"


@settings(max_examples=4, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.none() | st.sampled_from(["a", "A", "a ", "é", "e", "N/A", "%", "'", "\\", "ß"]), min_size=8))
def test_metrics_agree_with_python(store, site, cells):
    text = of_things("""
        properties:
        - name: v
          quality:
          - {name: nulls, metric: nullValues, mustBe: 0}
          - {name: missing, metric: missingValues, arguments: {missingValues: [N/A, "%"]}, mustBe: 0}
          - {name: invalid, metric: invalidValues, arguments: {validValues: [a, e, "'", "\\\\", ss]}, mustBe: 0}
          - {name: repeats, metric: duplicateValues, mustBe: 0}
    """)
    filled = Counter(filter(None, cells))
    assert values(run(site, text, store.put({"n": list(range(len(cells))), "v": cells}))) == {
        "v.present": None,
        "nulls": cells.count(None),
        "missing": sum(cell in (None, "N/A", "%") for cell in cells),
        "invalid": sum(count for cell, count in filled.items() if cell not in ("a", "e", "'", "\\")),
        "repeats": filled.total() - len(filled),
    }


def test_a_value_counts_the_same_however_it_is_spelt_or_stored(store, site):
    midnight = dt.datetime(2024, 1, 1)
    columns = {
        "big": [2**53, 2**53 + 1, 2**63 - 1, -(2**63), None],
        "near": [0.1, 0.1 + 0.2, 0.3, 0.0, -0.0],
        "exact": [Decimal(each) for each in ("1.10", "1.1", "100", "10.00", "0.00")],
        "padded": ["007", "7", "7.0", "+7", "70"],
        "at": [midnight + dt.timedelta(microseconds=each) for each in (0, 1, 500_000)] + [dt.datetime(1900, 1, 1)] * 2,
    }
    text = of_things("""
        quality:
        - {name: later, type: sql, query: "SELECT COUNT(*) FROM things t WHERE t.at > '2024-01-01 00:00:00'", mustBe: 0}
        properties:
        - name: big
          logicalType: integer
          logicalTypeOptions: {maximum: 9007199254740992, multipleOf: 2, format: i64}
          enum: [{value: 9007199254740992}]
        - {name: near, logicalType: number, unique: true, enum: [{value: 0.1}, {value: 0.3}, {value: 0}]}
        - {name: exact, logicalType: number, unique: true}
        - {name: padded, logicalType: integer, primaryKey: true, relationships: [{to: things.padded}]}
        - name: at
          logicalType: timestamp
          logicalTypeOptions: {maximum: "2024-01-01T00:00:00.25"}
          quality: [{name: unknown, metric: missingValues, arguments: {missingValues: [1900-01-01]}, mustBe: 0}]
    """)
    assert faults(run(site, text, store.put(columns))) == {
        "later": 2,
        "big.maximum": 2,
        "big.multipleOf": 2,
        "big.enum": 3,
        "near.unique": 1,
        "near.enum": 1,
        "exact.unique": 1,
        "padded.primaryKey": 3,
        "at.maximum": 1,
        "unknown": 2,
    }


@pytest.mark.files
def test_a_key_that_pandas_wrote_as_a_float_finds_its_parent(site):
    site.write("parents.csv", "id\n7\n8\n"), site.write("children.csv", "parent,n\n7.0,1\n,2\n9.0,3\n")
    text = contract("""
        schema:
        - {name: parents, properties: [{name: id, logicalType: integer}]}
        - {name: children, properties: [{name: parent, relationships: [{to: parents.id}]}]}
    """)
    result = run(site, text, "{object}.csv")
    assert faults(result) == {"parent.relationship": 1}
    assert (
        named(result, "parent.relationship")
        .sql.replace("`", '"')
        .endswith('("parent") IN (SELECT "id" FROM "parents")')
    )


def test_the_types_that_only_postgres_has(site, postgres):
    site.connect("db", postgres).run("""
        create type mood as enum ('ok', 'bad'); create domain positive as int check (value > 0);
        create table things (m mood, other mood, p positive, ip inet);
        insert into things values ('ok', 'ok', 1, '10.0.0.1'), ('bad', 'ok', 5, '10.0.0.0/8')""")
    text = of_things("""
        properties:
        - {name: m, logicalType: string, physicalType: public.mood, enum: [{value: ok}]}
        - {name: other, physicalType: colour}
        - {name: p, logicalType: integer, physicalType: positive, logicalTypeOptions: {maximum: 3}}
        - {name: ip, logicalType: string, logicalTypeOptions: {format: ipv4}}
    """)
    expected = {"m.enum": 1, "other.physicalType": None, "p.maximum": 1, "ip.format": 1}
    assert faults(run(site, text, conn_id="db")) == expected


def test_the_sql_of_a_failed_check_is_short_enough_to_read(store, site):
    text = of_things("""
        properties:
        - {name: n, logicalType: integer, primaryKey: true, logicalTypeOptions: {minimum: 5}}
        - {name: d, logicalType: date}
    """)
    result = run(site, text, store.put({"n": ["1", "1"], "d": ["2024-01-01", "never"]}))
    assert [each.sql.replace("`", '"').lower() for each in result.checks if each.sql] == [
        'select count(*) - count(distinct "n") from source',
        'select count(*) from source where as_number("n") < ?',
        'select count(*) from source where not "d" is null and not coalesce(not as_moment("d") is null, ?)',
    ]
