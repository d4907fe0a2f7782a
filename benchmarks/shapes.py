"""Time masking and profiling on many shapes of data, at two sizes, to show what is slow and what outgrows its input.

usage: python -m benchmarks.shapes [PART_OF_A_NAME...]

The commands run in this process, so the figures leave out start-up, which `benchmarks.small` has.
"""

import gzip
import json
import os
import random
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, closing, contextmanager
from functools import cache, partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import pyarrow.parquet as pq

from airflow_governance.cli.main import main as governance
from benchmarks.harness import WORK, people, set_up_governance
from tests.support import mariadb

GROWTH = 4
"""The large size is so many times the small one."""
MASKS = {
    "redact": ("card", "{redact: {keep_last: 4}}"),
    "hash": ("email", "hash"),
    "encrypt": ("email", "encrypt"),
    "encrypt_deterministic": ("email", "encrypt_deterministic"),
    "encrypt_format, digits": ("ssn", "encrypt_format"),
    "encrypt_format, letters": ("email", "encrypt_format"),
    "fake, emails": ("email", "fake"),
    "fake, streets": ("street", "fake"),
    "random": ("quantity", "{random: {min: 1, max: 20}}"),
    "generalize": ("birth_date", "generalize"),
    "shift_date": ("birth_date", "{shift_date: {per: id}}"),
    "shuffle": ("amount", "shuffle"),
    "scrub": ("notes", "scrub"),
}
FOREIGN_WORDS = (
    "заказ доставлен клиенту вчера Иван Петров 注文 は 昨日 届きました 田中 größer Müller été παραγγελία طلب"
)


@cache
def everybody():
    return pq.read_table(people(1_000_000))


def as_csv(table, path="source.csv"):
    arrow_csv.write_csv(table, path, arrow_csv.WriteOptions(quoting_style="needed"))
    return path


def plain(rows):
    return as_csv(everybody()[:rows])


def wide(columns):
    table = everybody()
    names = [table.column_names[place % table.num_columns] for place in range(columns)]
    return as_csv(pa.table({f"{name}_{at}": table[name][100 * at : 100 * at + 200] for at, name in enumerate(names)}))


def texts(rows, sentences):
    notes = everybody()["notes"][: rows * sentences].combine_chunks().cast(pa.string())
    joined = pc.binary_join(pa.ListArray.from_arrays(range(0, len(notes) + 1, sentences), notes), " ")
    return as_csv(pa.table({"id": range(rows), "notes": joined}))


def non_ascii(rows):
    draw, words, table = random.Random(1), FOREIGN_WORDS.split(), everybody()[:rows]
    notes = [" ".join(draw.choices(words, k=12)) for _ in range(rows)]
    accented = {name: pc.replace_substring(table[name], "e", "é") for name in ("last_name", "email", "street", "city")}
    return as_csv(pa.table({"id": table["id"], **accented, "notes": notes}))


def all_distinct(rows):
    table = everybody()[:rows]
    ids, names = table["id"].cast(pa.string()), ("last_name", "email", "street", "city", "sku", "notes")
    return as_csv(
        pa.table({name: pc.binary_join_element_wise(table[name].cast(pa.string()), ids, "") for name in names})
    )


def all_equal(rows):
    return as_csv(everybody().take(pa.repeat(0, rows)))


def nested(rows, depth):
    with open("source.jsonl", "w") as file:
        for person in everybody()[:rows].select(["id", "email", "plan", "quantity"]).to_pylist():
            document = person
            for level in range(depth):
                document = {"level": level, "child": [document] if level % 2 else document}
            print(json.dumps({"id": person["id"], "payload": document}), file=file)
    return file.name


def small_files(files):
    os.mkdir("parts")
    for number in range(files):
        as_csv(everybody()[10 * number : 10 * number + 10], f"parts/part-{number:05}.csv")
    return "parts"


def gzipped(rows):
    Path("source.csv.gz").write_bytes(gzip.compress(Path(plain(rows)).read_bytes(), 1))
    return "source.csv.gz"


def one_mask(column, mask, rows):
    rules = f"[{{when: {{column: [{column}]}}, mask: {mask}}}]"
    Path("policy.yaml").write_text(f"policies: {{benchmark: {{rules: {rules}}}}}")
    pq.write_table(everybody()[:rows].select(["id", column]), "source.parquet")
    return "source.parquet"


def load(connection, mark, rows):
    table = everybody()[:rows]
    types = {pa.int64(): "bigint", pa.float64(): "double", pa.date32(): "date", pa.timestamp("us"): "datetime"}
    columns = ", ".join(f"{each.name} {types.get(each.type, 'text')}" for each in table.schema)
    with closing(connection):
        cursor = connection.cursor()
        cursor.execute(f"create table people ({columns})")
        values = zip(*(each.cast(pa.string()).to_pylist() for each in table.columns), strict=True)
        cursor.executemany(f"insert into people values ({', '.join(mark for _ in table.schema)})", list(values))
        connection.commit()
    return "source:people"


def in_sqlite(rows):
    for name in ("source", "target"):
        Path(f"{name}.db").touch()
        os.environ[f"AIRFLOW_CONN_{name.upper()}"] = json.dumps(
            {"conn_type": "sqlite", "host": f"{Path.cwd()}/{name}.db"}
        )
    return load(sqlite3.connect("source.db"), "?", rows)


def in_mariadb(server, rows):
    source, target = server().create_sibling(), server().create_sibling()
    os.environ.update(AIRFLOW_CONN_SOURCE=source.url, AIRFLOW_CONN_TARGET=target.url)
    return load(source.connect(), "%s", rows)


def shapes(cleanup):
    """For each name: what writes a source of some size, the large size, and what that counts."""
    yield "plain CSV", plain, 200_000, "rows"
    yield "wide", wide, 2_000, "columns"
    yield "long texts", partial(texts, sentences=100), 1_000, "rows of 9 kB"
    yield "longer texts", partial(texts, 8), 12_000, "sentences in each of 8 rows"
    yield "non-ASCII", non_ascii, 100_000, "rows"
    yield "all distinct", all_distinct, 100_000, "rows"
    yield "all equal", all_equal, 200_000, "rows"
    yield "deep JSON", partial(nested, depth=12), 20_000, "rows of 12 levels"
    yield "deeper JSON", partial(nested, 1_000), 40, "levels in 1,000 rows"
    yield "small files", small_files, 5_000, "files"
    yield "gzip", gzipped, 200_000, "rows"
    yield "SQLite", in_sqlite, 100_000, "rows"
    if program := mariadb.find_server():
        server = cache(lambda: cleanup.enter_context(mariadb.running_server(program)))
        yield "MariaDB", partial(in_mariadb, server), 100_000, "rows"
    for name, (column, mask) in MASKS.items():
        yield name, partial(one_mask, column, mask), 100_000, "values"


@contextmanager
def silence():
    with open(os.devnull, "w") as nowhere, open(os.dup(1)) as kept:
        sys.stdout.flush()
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(kept.fileno(), 1)


def cpu_seconds_of(*words):
    start = time.process_time()
    with silence():
        if governance(words):
            sys.exit(f"Failed: governance {' '.join(words)}")
    return time.process_time() - start


def time_jobs(write, size):
    with tempfile.TemporaryDirectory(dir=WORK) as scratch, chdir(scratch):
        source = write(size)
        target = "target:people" if source == "source:people" else "copy.parquet"
        if Path("policy.yaml").exists():
            return {"mask": cpu_seconds_of("mask", source, target, "--policy", "policy.yaml")}
        return {"mask": cpu_seconds_of("mask", source, target), "profile": cpu_seconds_of("profile", source)}


def main(chosen):
    with tempfile.TemporaryDirectory(dir=WORK) as home, ExitStack() as cleanup:
        set_up_governance(Path(home))
        time_jobs(in_sqlite, 1_000)
        print(f"Seconds of CPU for a size and for {GROWTH} times that size, with start-up left out")
        for name, write, size, unit in shapes(cleanup):
            if chosen and not any(part in name for part in chosen):
                continue
            small, large = time_jobs(write, size // GROWTH), time_jobs(write, size)
            figures = (f"{job:>9}{small[job]:6.2f}{large[job]:6.2f}{large[job] / small[job]:5.1f}x" for job in small)
            print(f"{name:24}{size:8,} {unit:28}{''.join(figures)}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
