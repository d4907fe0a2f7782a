"""A mask that breaks what it declares publishes nothing."""

import itertools
import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from airflow_governance.masks import Hash, parse_mask
from airflow_governance.model.errors import UsageError

_count = itertools.count()


def shifted_unevenly(good, values, people):
    return pc.add(good(values, people), pa.array(range(len(values)), pa.duration("s")))


@pytest.mark.parametrize(
    ("column", "mask", "fault", "promise"),
    [
        ("code", "hash", lambda good, values: good(values)[1:], "number of rows"),
        ("code", "hash", lambda good, values: good(values).fill_null("x"), "nulls"),
        ("code", "hash", lambda good, values: pc.utf8_slice_codeunits(good(values), 0, 12), "uniqueness"),
        (
            "code",
            "hash",
            lambda good, values: pc.binary_join_element_wise(good(values), str(next(_count)), ""),
            "joins",
        ),
        ("code", "encrypt", lambda good, values: good(pc.utf8_reverse(values)), "reversibility"),
        ("code", "encrypt_format", lambda good, values: pc.utf8_lower(good(values)), "reversibility"),
        ("code", "shuffle", lambda good, values: pc.utf8_lower(good(values)), "values"),
        ("size", "{generalize: {band: 5}}", lambda good, values: pc.negate(good(values)), "order"),
        ("size", "{random: {min: 1, max: 9}}", lambda good, values: good(values).cast(pa.float64()), "type"),
        ("seen", "{shift_date: {per: owner}}", shifted_unevenly, "intervals"),
    ],
)
def test_a_broken_promise_leaves_the_earlier_copy(site, monkeypatch, column, mask, fault, promise):
    rows = {
        "code": [None, *(f"AB{number:06}" for number in range(99))],
        "size": range(100),
        "seen": pa.array(range(0, 10**8, 10**6), pa.timestamp("s")),
        "owner": [1, 2] * 50,
    }
    pq.write_table(pa.table(rows), "a.parquet")
    site.rules(f"{{when: {{column: {column}}}, mask: {mask}}}")
    site.mask("a.parquet")
    earlier, kind = (site.folder / "out/copy.parquet").read_bytes(), type(parse_mask(mask.strip("{").split(":")[0]))
    bind = kind.bind
    monkeypatch.setattr(kind, "bind", lambda self, keys: lambda *values: fault(bind(self, keys), *values))
    with pytest.raises(UsageError, match=f"did not keep the {promise} of '{column}'"):
        site.mask("a.parquet")
    assert (site.folder / "out/copy.parquet").read_bytes() == earlier


@pytest.mark.parametrize("as_stored", [dict, json.dumps])
def test_the_mask_of_a_nested_field_is_held_to_its_promises(site, monkeypatch, as_stored):
    pq.write_table(pa.table({"owner": [as_stored({"email": f"kim{n}@example.org"}) for n in range(9)]}), "a.parquet")
    assert site.masks("a.parquet") == {"owner": "in_place(email: hash)"}
    monkeypatch.setattr(Hash, "bind", lambda self, keys: lambda values: pc.utf8_slice_codeunits(values, 0, 3))
    with pytest.raises(UsageError, match="hash did not keep the uniqueness of 'owner'"):
        site.mask("a.parquet")
