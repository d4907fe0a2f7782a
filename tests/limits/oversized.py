"""Gives each command an input past a limit, under caps on memory and processor time, and prints what it says."""

import gzip
import json
import resource
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from airflow_governance.cli.main import main
from airflow_governance.model import limits

MEMORY, SECONDS = 2 * 2**30, 120
"""Without its guard, each input takes more than one of these, or is accepted."""
LAUGHS = "a0: &a0 {x: x}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))


def written(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def bomb(name, start):
    """4 GiB once it is unzipped."""
    return written(name, gzip.compress(start) + gzip.compress(b"x" * 2**20) * 4096)


def repeated(name, size):
    """One value that stands in a thousand rows, below some that are empty."""
    values = pa.DictionaryArray.from_arrays([None] * 10 + [0] * 1_000, ["x" * size])
    pq.write_table(pa.table({"a": values}), name, store_schema=False, write_statistics=False)
    return name


def mask(source):
    return ["mask", source, "copy.parquet"]


def policy(name, text):
    return ["policy", "check", written(name, text)]


def rule(text):
    return ["rule", "test", text, "small.csv"]


def table(name):
    return {"namespace": "postgres://db", "name": f"crm.public.{name}"}


def event(name, sql=None, inputs=("s",), outputs=("t",)):
    shape = {"facets": {"schema": {"fields": [{"name": "a"}]}}}
    content = {
        "eventTime": "2026-01-01",
        "run": {"runId": name},
        "job": {"namespace": "n", "name": name, "facets": {"sql": sql and {"query": sql}}},
        "inputs": [table(each) | shape for each in inputs],
        "outputs": [table(each) | shape for each in outputs],
    }
    return ["lineage", "ingest", written(f"{name}.json", json.dumps(content))]


def contract(name, **content):
    head = {"apiVersion": "v3.1.0", "kind": "DataContract", "id": "c", "version": "1", "status": "active"}
    text = json.dumps(head | {"schema": [{"name": "small", **content}]})
    return ["contract", "test", written(f"{name}.json", text), "--source", "small.csv"]


def nested_properties(levels):
    return [{"name": "a", "properties": nested_properties(levels - 1)}] if levels else []


def cases():
    """Each command, with part of what it has to say."""
    row, columns = f"limit of {limits.MAX_ROW_BYTES >> 20} MiB", f"more than {limits.MAX_COLUMNS:,} columns"
    yaml, assumed = f"the limits are {limits.MAX_YAML_DEPTH} levels", "Read 1 event"
    deep, arrays = "[" * 100_000 + "]" * 100_000, "array[" * 30 + "a" + "]" * 30
    doubling = ", ".join(f"c{n + 1} as (select *, * from c{n})" for n in range(40))
    many = list(map(str, range(5_000)))
    written("small.csv", "a\n1\n")
    return [
        (mask(bomb("cell.csv.gz", b"a,b\n1,")), row),
        (mask(bomb("cell.jsonl.gz", b'{"a": "')), row),
        (mask(bomb("word.txt.gz", b"")), row),
        (mask(repeated("cell.parquet", limits.MAX_ROW_BYTES + 1)), row),
        (mask(written("wide.csv", "a," * 3_000_000 + "\n")), columns),
        (mask(written("keys.jsonl", "".join(f'{{"k{n}": 1}}\n' for n in range(100_000)))), columns),
        (mask(written("deep.jsonl", f'{{"a": {deep}}}\n')), "nested too deeply"),
        (mask(written("name.jsonl", json.dumps({"a" * 100_000: 1}))), f"{limits.MAX_NAME_BYTES:,} bytes"),
        (policy("large.yaml", "#" * (limits.MAX_POLICY_BYTES + 1)), "larger than the limit"),
        (policy("laughs.yaml", LAUGHS), yaml),
        (policy("long.yaml", f"audiences: {{a: {{members: [&x {'x' * 100_000}{', *x' * 100_000}]}}}}"), yaml),
        (policy("deep.yaml", deep), yaml),
        (policy("rows.yaml", f"policies: {{p: {{rules: [{{when: {{}}, rows: '{arrays}'}}]}}}}"), "not one SQL"),
        (contract("deep", properties=nested_properties(30)), yaml),
        (contract("sql", quality=[{"type": "sql", "query": f"select {arrays}", "mustBe": 0}]), "can't be read"),
        (rule("a = 1" + " " * limits.MAX_RULE_LENGTH), f"{limits.MAX_RULE_LENGTH:,} characters"),
        (rule("NOT " * 5_000 + "a = 1"), f"{limits.MAX_RULE_DEPTH} levels"),
        (rule("a = " + "1" * 90_000 + "x"), "not a number"),
        (["search", "column where " + "not " * 900 + "masked"], f"{limits.MAX_SEARCH_DEPTH} deep"),
        (["lineage", "ingest", written("deep-event.json", deep)], "nested too deeply"),
        (event("pairs", inputs=many, outputs=many), f"{limits.MAX_EVENT_PAIRS:,} pairs"),
        (event("name", outputs=["t" * 100_000]), f"{limits.MAX_NAME_BYTES:,} bytes"),
        (event("arrays", f"insert into t select {arrays} from s"), assumed),
        (event("joins", "insert into t select a from s " + "join s " * 40), assumed),
        (event("doubling", f"insert into t with c0 as (select * from s), {doubling} select * from c40"), assumed),
        (event("unclosed", "create trigger x begin; " * 10_000), assumed),
    ]


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    for words, expected in cases():
        print(f"\0{expected}\0", flush=True)
        main(words)
