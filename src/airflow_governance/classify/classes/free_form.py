"""Columns that hold sensitive data somewhere inside their values."""

from airflow_governance.classify import prose
from airflow_governance.classify.data_class import FREE_FORM, DataClass, Sign

PERSONAL_TEXT = DataClass(
    "personal_text",
    "Text that names people or holds their identifiers",
    "PII",
    (FREE_FORM,),
    names="clinicalnote medicalnote patientnote doctornote",
    signs=(
        Sign(prose.MAY_HOLD_IDENTIFIER, prose.holds_identifier, share=0.05, inside=True),
        Sign(prose.MAY_NAME_SOMEONE, prose.names_someone, share=0.1, inside=True),
    ),
    examples=("Please call back on (212) 555-1234 today.", "Spoke with Maria Rodriguez about the refund."),
    near_misses=("The parcel left the depot on Monday.", "Made of oak, with a Natural Finish."),
)

NESTED_DATA = DataClass(
    "nested_data",
    "A nested or JSON value with a sensitive field",
    "PII",
    (FREE_FORM,),
)

PERSONAL_DATA = DataClass(
    "personal_data",
    "Something that its name or comment calls personal",
    "PII",
    names="pii personaldata personalinfo personalinformation",
    examples=("anything",),
)
