"""Columns that hold sensitive data somewhere inside their values."""

from airflow_governance.classify.data_class import FREE_FORM, DataClass, Sign
from airflow_governance.classify.text import judging

PERSONAL_TEXT = DataClass(
    "personal_text",
    "Text that names people or holds their identifiers",
    "PII",
    (FREE_FORM,),
    names="clinicalnote medicalnote patientnote doctornote",
    signs=(
        Sign(judging.MAY_HOLD_IDENTIFIER, judging.holds_identifier, share=0.05, inside=True),
        Sign(judging.TWO_WORDS, judging.names_someone, share=0.25, when=judging.names_many, inside=True),
        Sign(judging.THREE_WORDS, judging.speaks_of_someone, share=0.1, inside=True),
        Sign(judging.THREE_WORDS, judging.speaks_of_someone, share=0.02, among_people=True, inside=True),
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
