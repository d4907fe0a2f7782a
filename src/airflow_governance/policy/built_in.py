"""The mask that a sensitive column gets when no rule names it."""

from collections.abc import Sequence

import pyarrow as pa

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import is_number
from airflow_governance.masks import EncryptFormat, Generalize, Hash, Mask, Nullify, Redact, Replace
from airflow_governance.masks.dates import is_date
from airflow_governance.model.tags import Tag

FOR_A_KEY: Sequence[Mask] = (Hash(), Hash(length=16), EncryptFormat())
"""The masks that keep joins and uniqueness, for ever narrower columns."""
_SHOWING_NOTHING = (Redact(), Nullify(), Replace(), Replace(value="#"), Replace(value=1), Replace(value="0.0.0.0"))


def built_in_mask(tag: Tag, nature: Nature, type_: pa.DataType) -> Mask:
    is_text = pa.types.is_string(type_)
    if nature is Nature.IDENTIFIER and (is_text or is_number(type_)):
        return Hash()
    # Generalizing shows a part of the value, which is safe only where the value is known to be of that class.
    is_plain = not tag.assumed and not any(hop.transformed for hop in tag.path)
    if nature in (Nature.DATE, Nature.POSTAL_CODE, Nature.COORDINATE) and is_plain:
        if is_text or is_number(type_) or (is_date(type_) and nature is Nature.DATE):
            return Generalize().fitted(type_, nature)
    elif nature is Nature.DATE and is_date(type_):
        return Generalize(to="year")
    return Redact() if is_text else Nullify()


def fallbacks(mask: Mask) -> Sequence[Mask]:
    """What to try, in order, where a table's column can't take the built-in mask."""
    if isinstance(mask, Hash):
        return (Hash(length=16), EncryptFormat(unfit="nullify"), EncryptFormat(), *_SHOWING_NOTHING)
    return (*_SHOWING_NOTHING, *FOR_A_KEY)
