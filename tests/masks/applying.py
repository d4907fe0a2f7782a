"""Masks an array as a plan would, given a mask as the policy file has it."""

from functools import partial

import pyarrow as pa

from airflow_governance.masks import parse_mask
from airflow_governance.masks.keys import Keyring

KEYS = Keyring({1: bytes(range(32)), 2: bytes(32)})


def subkeys(keys=KEYS, audience=None):
    return partial(keys.subkey, audience)


def applied(mask, values, *others, keys=KEYS, audience=None):
    values, *others = (each if isinstance(each, pa.Array) else pa.array(each) for each in (values, *others))
    fitted = parse_mask(mask).fitted(values.type)
    result = fitted.bind(subkeys(keys, audience))(values, *others)
    result.validate(full=True)
    assert result.type == (pa.string() if fitted.gives_text else values.type)
    return result


def masked(*arguments, **options):
    return applied(*arguments, **options).to_pylist()
