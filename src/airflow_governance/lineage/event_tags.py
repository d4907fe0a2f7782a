"""Other producers' tags, as far as they name something in our vocabulary."""

from collections.abc import Iterator
from contextlib import suppress

from airflow_governance.lineage.event_datasets import OUR_TAGS, StatedTag
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import ALL_COLUMNS, fold
from airflow_governance.model.tags import Label, Status, Tag
from airflow_governance.policy.vocabulary import Vocabulary

_KEYS_OF_A_LABEL = ("classification", "data_class", "term", "sensitivity")
_DENIALS = ("false", "no", "none", "0", "0.0")
_REASON = "an OpenLineage event has this tag"


def suggestions(stated: StatedTag, vocabulary: Vocabulary) -> list[Tag]:
    """Our own tags are left out. They come along the event's lineage, which also tells how they were masked."""
    value = str(stated.value or "")
    if stated.source == OUR_TAGS or (stated.value is not None and fold(str(stated.value)) in _DENIALS):
        return []
    # On a whole dataset, `country: US` and `domain: health` say where it belongs and not what each column holds.
    labels = [each for each in _called(stated.key, vocabulary) if stated.field or each == Label(each.classification)]
    labels += _called(value, vocabulary) if stated.field or fold(stated.key) in _KEYS_OF_A_LABEL else ()
    # A column is tagged as a whole, so a field inside one stands for it.
    columns = dict.fromkeys([stated.field, stated.field.partition(".")[0]] if stated.field else [ALL_COLUMNS])
    return [Tag(column, label, Status.SUGGESTED, _REASON) for column in columns for label in labels]


def _called(name: str, vocabulary: Vocabulary) -> Iterator[Label]:
    with suppress(UsageError):
        label = vocabulary.label(name)
        if label.classification or label.term:
            yield label
