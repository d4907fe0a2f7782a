"""Whether a data class is gone from a column. It takes far more to show that than to miss it."""

from airflow_governance.classify.classes import BUILT_IN_CLASSES
from airflow_governance.classify.classifier import classify
from airflow_governance.classify.column import WRITTEN_KINDS, Column, ColumnSample
from airflow_governance.classify.data_class import FREE_FORM, DataClass, Kind
from airflow_governance.classify.misplaced_names import is_value_column
from airflow_governance.classify.nesting.structured import maybe_structured, read_document, read_loosely

_ONE_WORD_OR_SMALL_NUMBER = r"[A-Za-z_-]+|-?\d{1,4}(?:\.\d+)?"


def rules_out(sample: ColumnSample, data_class: DataClass) -> bool:
    """Whether the column has real values and not one of them could be of the class. `sample` must hold them all."""
    column = Column(sample)
    if not column or column.kind is Kind.BINARY or _has_structure(column) or _could_hold(column, data_class):
        return False
    # The name may speak for values of an unusual form, as it does for a gender that is coded 1 and 2.
    classes = {each.name: each for each in (*BUILT_IN_CLASSES, data_class)}
    (findings,) = classify([sample], table="people", data_classes=tuple(classes.values()))
    return all(finding.data_class != data_class.name for finding in findings)


def _has_structure(column: Column) -> bool:
    texts = maybe_structured(column.texts).unique().to_pylist()
    return any(read(text) != text for text in texts for read in (read_document, read_loosely))


def _could_hold(column: Column, data_class: DataClass) -> bool:
    if FREE_FORM in data_class.terms:
        return is_value_column(column.sample.name) or column.share(_ONE_WORD_OR_SMALL_NUMBER) < 1
    if data_class.shape:
        forms = "|".join(f"(?:{form})" for form in (data_class.shape, *(sign.pattern for sign in data_class.signs)))
        return column.share(rf"""(?s:.*[\s:=("'])?(?i:{forms})(?s:[.!?]?(?:[\s,;)"'].*)?)""") > 0
    if data_class.signs:
        return any(
            sign.check is None or sign.check(text)
            for sign in data_class.signs
            for text in column.matching(rf"(?s:.*\s)?(?:{sign.pattern})(?s:\s.*)?").unique().to_pylist()
        )
    # Only a name shows this class, so any value could be of it, unless it is of the wrong kind.
    return not any(column.share(form) == 1 for kind, form in WRITTEN_KINDS.items() if not kind & data_class.kinds)
