import datetime as dt
import hashlib
import hmac
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import JSON
from airflow_governance.masks import MASKS, Generalize, Hash, Redact
from airflow_governance.masks.keys import Keyring
from airflow_governance.model.errors import UsageError

KEY = Keyring({1: bytes(range(32)), 2: bytes(32)})
texts = st.lists(st.none() | st.text(max_size=12), max_size=20)


def masked(mask, values, type_=None, keys=KEY, audience=None):
    return mask.bind(partial(keys.subkey, audience))(pa.array(values, type_)).to_pylist()


def test_a_token_is_what_the_documented_format_gives():
    def subkey(purpose):
        pseudorandom = hmac.digest(bytes(32), bytes(range(32)), "sha256")
        return hmac.digest(pseudorandom, f'["airflow-governance","{purpose}","",""]\x01'.encode(), "sha256")

    digest = hashlib.blake2s(b"312-58-7741", key=subkey("hash"), digest_size=12).hexdigest()
    assert masked(Hash(), ["312-58-7741"]) == [f"gh1_{subkey('hash-id')[:3].hex()}_{digest}"]


@pytest.mark.parametrize(
    "spellings",
    [
        [7, 7.0, "7", "7.0", " 7 ", Decimal("7.00")],
        [4814970536377536, 4814970536377536.0, "4814970536377536"],
        [0, -0.0, "-0.00", Decimal("0E-9")],
        [1e-7, "0.00000010"],
        ["José", "Jose\u0301"],
        [dt.date(2020, 1, 2), dt.datetime(2020, 1, 2), "2020-01-02", "2020-01-02T00:00:00.000"],
        [dt.datetime(2020, 1, 2, 4, tzinfo=dt.timezone(dt.timedelta(hours=1))), "2020-01-02T03:00:00Z"],
    ],
)
def test_equal_values_get_one_token_in_any_type(spellings):
    assert len({masked(Hash(), [value])[0] for value in spellings}) == 1


def test_json_scalars_hash_like_plain_ones():
    assert masked(Hash(), pa.array(['"7"', "7.0"]).cast(JSON)) == masked(Hash(), [7, 7])


def test_different_values_keys_audiences_and_domains_get_different_tokens():
    tokens = [
        *masked(Hash(), ["7", "007", "70", "Kim", "kim"]),
        *masked(Hash(), ["7"], keys=Keyring.generate()),
        *masked(Hash(), ["7"], audience="research"),
        *masked(Hash(domain="research"), ["7"]),
        *masked(Hash(key_version=2), ["7"]),
    ]
    assert len(set(tokens)) == len(tokens)


@given(texts)
def test_only_a_token_of_the_same_key_passes_unchanged(values):
    tokens = masked(Hash(), values, pa.string())
    assert masked(Hash(), tokens, pa.string()) == tokens
    again = masked(Hash(), tokens, pa.string(), audience="other")
    assert all(new != old for new, old in zip(again, tokens, strict=True) if old)


@given(texts, st.sampled_from([Hash(), Redact(), Redact(keep_last=2), Generalize(prefix=2), MASKS["keep"]()]))
def test_nulls_stay_null_and_slices_agree(values, mask):
    result = masked(mask, values, pa.string())
    assert [each is None for each in result] == [each is None for each in values]
    assert masked(mask, pa.array(values, pa.string())[1:]) == result[1:]


@given(st.text("abcé😀", min_size=1, max_size=10), st.integers(0, 5), st.integers(0, 5))
def test_redact_shows_no_more_than_it_is_told_to_and_never_all(value, first, last):
    hidden = len(value) - first - last
    expected = value[:first] + "#" * hidden + value[len(value) - last :] if hidden > 0 and first + last else "####"
    assert masked(Redact(keep_first=first, keep_last=last), [value]) == [expected]


@pytest.mark.parametrize(
    ("nature", "values", "expected"),
    [
        (Nature.DATE, [dt.date(1969, 7, 20), None], [dt.date(1969, 1, 1), None]),
        (Nature.DATE, [dt.datetime(1983, 4, 3, 5, 6)], [dt.datetime(1983, 1, 1)]),
        (
            Nature.DATE,
            ["1983-04-03", "3/29/1982", "17 May 1990", "19830403"],
            ["1983-01-01", "1982-01-01", "1990-01-01", "1983-01-01"],
        ),
        (Nature.DATE, ["03/04/83", "Maria"], [None, None]),
        (Nature.DATE, [19830403, 1966, 30409], [19830101, 1966, None]),
        (Nature.POSTAL_CODE, ["02151", "SW1A 1AA", "94110-1234", "2151"], ["021", "SW1", "941", "21"]),
        (Nature.POSTAL_CODE, [94110], ["941"]),
        (Nature.COORDINATE, [42.4938, -70.96, -0.01], [42.5, -71.0, 0.0]),
        (Nature.COORDINATE, ["42.4938", "-70,96", "-0.01", "north"], ["42.5", "-71.0", "0.0", None]),
        (Nature.COORDINATE, [Decimal("42.4938")], [Decimal("42.5000")]),
    ],
)
def test_generalize_by_default(nature, values, expected):
    assert masked(Generalize().fitted(pa.array(values).type, nature), values) == expected


def test_generalize_with_parameters():
    assert masked(Generalize(to="month"), ["1983-04-03", "3/29/1982"]) == ["1983-04-01", None]
    assert masked(Generalize(decimals=-3), [52499, 52500]) == [52000, 53000]


@given(st.floats(-180, 180))
def test_a_position_is_coarse_and_near(degrees):
    for (value,) in (masked(Generalize(decimals=1), [degrees]), masked(Generalize(decimals=1), [f"{degrees:.12f}"])):
        assert abs(float(value) - degrees) <= 0.050001
        assert float(value) == round(float(value), 1)


def test_keys_survive_storage_and_stay_out_of_reprs():
    assert Keyring.parse(KEY.serialize() + "\n", "x") == KEY
    assert "x01" not in repr(KEY)


@pytest.mark.parametrize("text", ["", "hunter2", f"gk1.1.{'a' * 63}", f"gk1.1.{'a' * 64},gk1.1.{'b' * 64}"])
def test_a_malformed_key_is_refused_unquoted(text):
    with pytest.raises(UsageError, match=r"^The keys in x are not as `governance key generate` writes them[^0-9]*$"):
        Keyring.parse(text, "x")
