"""Names and comments as the catalog may keep them."""

from dataclasses import replace

import pyarrow as pa

from airflow_governance.classify import scrub_strays
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import refuse_unfit
from airflow_governance.model.schemas import Description, Kind

_NO_HEADER = "If the file has no header, say so with File(header=False) or --no-header."


def storable(description: Description) -> Description:
    """The description without values of the data, which turn up as examples in comments and as keys of JSON."""
    for position, column in enumerate(description.columns, 1):
        refuse_unfit(column.name, f"The name of column {position} of {description.name}")
    for position, column in enumerate(description.columns, 1) if _holds_identifiers(description) else ():
        if without_identifiers(column.name) != column.name:
            raise UsageError(
                f"The name of column {position} of {description.name} is itself a personal identifier or a secret. "
                + (
                    "Rename it, or mask the frame before it is pivoted."
                    if description.kind is Kind.FRAME
                    else _NO_HEADER
                )
            )
    columns = tuple(replace(each, comment=without_identifiers(each.comment)) for each in description.columns)
    return replace(description, columns=columns, comment=without_identifiers(description.comment))


def _holds_identifiers(description: Description) -> bool:
    return scrub_strays(pa.array([column.name for column in description.columns], pa.string()))[1] > 0


def without_identifiers(text: str | None) -> str | None:
    return text and str(scrub_strays(pa.array([text]))[0][0].as_py())
