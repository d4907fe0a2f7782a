import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Table
from tests.contracts.harness import faults, of_things, run
from tests.support.spark import FILES

ROWS = [
    {"ship": {"city": "Oslo", "zip": "0150"}, "lines": [{"sku": "a", "qty": 1}, {"sku": "b", "qty": 0}], "tags": ["x"]},
    {"ship": {"city": None, "zip": "15"}, "lines": [{"sku": None, "qty": -1}], "tags": ["x", "x", None]},
    {"ship": None, "lines": [], "tags": None},
]
NESTED = of_things("""
    properties:
    - name: ship
      logicalType: object
      logicalTypeOptions: {required: [city], minProperties: 2}
      properties:
      - {name: City, logicalType: string, required: true}
      - {name: zip, logicalType: string, logicalTypeOptions: {pattern: '^\\d{4}$'}}
    - name: lines
      logicalType: array
      logicalTypeOptions: {minItems: 1}
      items:
        logicalType: object
        properties:
        - {name: sku, quality: [{name: no_sku, metric: nullValues, unit: percent, mustBeLessThan: 10}]}
        - {name: qty, logicalType: integer, logicalTypeOptions: {minimum: 1}}
    - name: tags
      logicalType: array
      logicalTypeOptions: {uniqueItems: true, maxItems: 2}
      items: {logicalType: integer, required: true}
""")


@pytest.mark.parametrize(
    "kind", [*(pytest.param(each, marks=pytest.mark.files) for each in FILES), "jsonl", "postgres"]
)
def test_structs_lists_and_json_are_checked_alike(site, request, kind):
    source, texts = (
        site.folder / f"things.{kind}",
        [[v if v is None else json.dumps(v) for v in r.values()] for r in ROWS],
    )
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(ROWS), source)
    elif kind == "jsonl":
        source.write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    elif kind == "csv":
        with source.open("w", newline="") as file:
            csv.writer(file).writerows([ROWS[0], *texts])
    else:
        database, source = site.connect("db", request.getfixturevalue(kind)), Table("things", "db")
        database.run("create table things (ship jsonb, lines json, tags text[])")
        for row, (ship, lines, _) in zip(ROWS, texts, strict=True):
            database.run("insert into things values (%s, %s, %s)", (ship, lines, row["tags"]))
    assert faults(run(site, NESTED, source, failed_rows=2)) == {
        "ship.requiredProperties": 1,
        "ship.minProperties": 1,
        "ship.City.required": 1,
        "ship.zip.pattern": 1,
        "lines.minItems": 1,
        "no_sku": pytest.approx(100 / 3),
        "lines[].qty.minimum": 2,
        "tags.uniqueItems": 1,
        "tags.maxItems": 1,
        "tags[].logicalType": 3,
        "tags[].required": 1,
    }


@pytest.mark.files
@pytest.mark.parametrize("unused", ["extra", "file_index"], ids=["read in place", "loaded"])
def test_maps_vectors_and_a_struct_that_lacks_a_field(site, unused):
    columns = {
        "counts": pa.array([[("a", 1), ("long", -1)], []], pa.map_(pa.string(), pa.int32())),
        "embedding": [[0.5, 0.5], [1.0]],
        "ship": [{"city": "Oslo"}, None],
        "flat": [1, 2],
        unused: [1, 2],
    }
    pq.write_table(pa.table(columns), site.folder / "things.parquet")
    text = of_things("""
        properties:
        - name: counts
          logicalType: map
          map:
            key: {logicalType: string, logicalTypeOptions: {maxLength: 1}}
            value: {logicalType: integer, logicalTypeOptions: {minimum: 0}}
        - {name: embedding, logicalType: vector, logicalTypeOptions: {dimensions: 2, distanceMetric: cosine}}
        - {name: ship, logicalType: object, properties: [{name: city}, {name: zip}]}
        - {name: flat, logicalType: object, properties: [{name: inner}]}
    """)
    result = run(site, text, "things.parquet")
    assert faults(result) == {
        "counts.key.maxLength": 1,
        "counts.value.minimum": 1,
        "embedding.dimensions": 1,
        "ship.zip.present": None,
        "flat.logicalType": None,
        "flat.inner.present": None,
    }
    assert [each.name for each in result.listed] == ["embedding.distanceMetric"]


@pytest.mark.files
def test_text_that_is_no_json_is_no_object(site):
    source = site.write("things.csv", 'id,doc\n1,"{""a"": 1}"\n2,{broken\n3,[1]\n4,"{""a"": ""1""}"\n')
    text = of_things("properties: [{name: doc, logicalType: object, properties: [{name: a, logicalType: string}]}]")
    assert faults(run(site, text, source)) == {"doc.logicalType": 2, "doc.a.logicalType": 1}
