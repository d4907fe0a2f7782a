"""The parameters that pages and the API share."""

from typing import Annotated

from fastapi import Depends, Path, Query
from pydantic import AfterValidator, Field

from airflow_governance.catalog.browsing.search import STATES, Search
from airflow_governance.jobs.browsing.lineage import MOST_DEPTH
from airflow_governance.model.limits import MAX_LISTED_ITEMS, MAX_PARAMETER_LENGTH
from airflow_governance.model.names import NOT_TEXT
from airflow_governance.model.paging import Window

_LARGEST_ID = 2**63 - 1


def _storable(text: str) -> str:
    if NOT_TEXT.search(text):
        raise ValueError("it holds a character that is not text")
    return text


Text = Annotated[str, Field(max_length=MAX_PARAMETER_LENGTH), AfterValidator(_storable)]
Id = Annotated[int, Field(ge=0, le=_LARGEST_ID)]
Ids = Annotated[list[Id], Field(min_length=1, max_length=MAX_LISTED_ITEMS)]
PathId = Annotated[int, Path(ge=0, le=_LARGEST_ID)]
Depth = Annotated[int | None, Query(ge=1, le=MOST_DEPTH, description="How many steps to go each way.")]
Opened = Annotated[list[Id], Query(max_length=300, description="The datasets whose columns are wanted.")]
MapIndex = Annotated[int | None, Query(ge=-1, le=2**31 - 1)]


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_LISTED_ITEMS)] = 50, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
) -> Window:
    return Window(limit, offset)


async def _search(
    q: Annotated[Text, Query(description="A query, the name of a tag, or free text.")] = "",
    kind: Annotated[Text, Query(description="column, dataset, table, view or file.")] = "",
    tag: Annotated[Text, Query(description="A classification, a term or a data class.")] = "",
    state: Annotated[Text, Query(description=f"One of {', '.join(STATES)}.")] = "",
) -> Search:
    return Search(q, kind or None, tag or None, state or None)


Paging = Annotated[Window, Depends(_window)]
Searching = Annotated[Search, Depends(_search)]
