"""The shape of the policy file."""

import datetime as dt
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from airflow_governance.masks import MASKS, Keep, Mask, parse_mask
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.lineage import now
from airflow_governance.model.sources import File, Source, Table
from airflow_governance.policy.conditions import checked_condition
from airflow_governance.policy.yaml_file import YamlFile


def _as_list(value: Any) -> Any:
    return [str(item) if type(item) is int else item for item in (value if isinstance(value, list) else [value])]


def _as_day(value: Any) -> dt.date:
    if not (isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value)):
        raise ValueError("a date is written as 2030-12-31")
    return dt.date.fromisoformat(value)


def _with_attributes(value: Any) -> Any:
    """`PII`, `[PII, Licensed]` and `{Licensed: {vendor: acme}}` all become the last."""
    entries = [
        each if isinstance(each, dict) else {each: None} for each in _as_list(value) if not isinstance(each, list)
    ]
    return {name: {} if given is None else given for entry in entries for name, given in entry.items()}


_WORD = {"type": ["string", "integer"]}
_WORDS = {"anyOf": [_WORD, {"type": "array", "items": _WORD, "minItems": 1}]}
_TAGS = {"type": "object", "additionalProperties": {"type": ["object", "null"]}}

Names = Annotated[tuple[str, ...], BeforeValidator(_as_list), Field(min_length=1), WithJsonSchema(_WORDS)]
Tags = Annotated[
    dict[str, dict[str, str | int]],
    BeforeValidator(_with_attributes),
    Field(min_length=1),
    WithJsonSchema({"anyOf": [_WORD, _TAGS, {"type": "array", "items": {"anyOf": [_WORD, _TAGS]}, "minItems": 1}]}),
]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _may_be_left_empty(cls, value: Any) -> Any:
        return {} if value is None else value


class Expiring(Section):
    expires_on: Annotated[dt.date | None, BeforeValidator(_as_day)] = Field(
        None, description="The last day on which it holds, in UTC."
    )

    @property
    def has_expired(self) -> bool:
        return self.expires_on is not None and self.expires_on < now().date()


class Classification(Section):
    description: str = ""
    parent: str | None = "Sensitive"
    attributes: dict[str, Literal["text", "number", "date"]] = {}


class Term(Section):
    description: str = ""
    classification: str | None = None
    names: Names = ()
    """What its columns are called, besides the term itself."""


class ReferenceEntry(Section):
    """A column whose values are those of a data class."""

    column: str
    table: str | None = None
    file: str | None = None
    conn_id: str | None = None
    format: str | None = None
    header: bool | None = Field(None, strict=True)
    delimiter: str | None = None
    encoding: str | None = None

    @model_validator(mode="after")
    def _names_one_source(self) -> Self:
        if bool(self.table) == bool(self.file):
            raise ValueError("a reference has either `table` or `file`")
        if self.table and not self.conn_id:
            raise ValueError("a reference to a table needs a `conn_id`")
        if self.table and (for_files := self.model_fields_set - {"column", "table", "conn_id"}):
            raise ValueError(f"`{min(for_files)}` is only for a reference to a file")
        return self

    def source(self, folder: Path) -> Source:
        """:param folder: Where a relative path starts."""
        if self.table:
            return Table(self.table, self.conn_id or "")
        path = str(self.file) if "://" in str(self.file) else str(folder / Path(str(self.file)).expanduser())
        return File(path, **self.model_dump(exclude={"column", "table", "file"}))


class DataClassEntry(Section):
    description: str = ""
    classification: str | None = None
    terms: Names = ()
    pattern: str | None = None
    names: Names = ()
    values: Names = ()
    reference: ReferenceEntry | None = None
    function: str | None = None
    enabled: bool = Field(True, strict=True)
    """False switches off the built-in way to find the class."""

    @property
    def can_be_found(self) -> bool:
        return bool(self.pattern or self.names or self.values or self.reference or self.function)


class Audience(Expiring):
    description: str = ""
    unlisted: Literal["keep", "drop", "fail"] = "keep"
    members: Names = Field((), description="The people and groups whose previews are masked for it. `*` is all others.")


class Access(Section):
    groups: dict[str, Names] = Field({}, description="Names for lists of Airflow's users.")
    stewards: Names = Field((), description="Who reviews and publishes. By default, those who may edit assets.")
    producers: Names = Field((), description="Who may post OpenLineage events, besides the stewards.")


class RetentionEntry(Expiring):
    days: int | None = Field(None, ge=1, strict=True, description="How long a row or a partition is kept.")
    by: str | None = Field(None, description="The date column, the key of the partitions' folders, or `partition`.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.days or self.expires_on or self.by):
            raise ValueError("`retention` needs `days`, `expires_on` or `by`")
        return self


class DatasetEntry(Section):
    tags: dict[str, Tags] = {}
    ignore: dict[str, Names] = {}
    """By column, the kinds of quality finding that don't count."""
    owners: Names = Field((), description="Who may ask for clear values.")
    readers: Names = Field((), description="Who sees it, besides its owners and the stewards. By default, everyone.")
    retention: RetentionEntry | None = None


class When(Section):
    """Every condition that is given has to hold. Within one, any of its names will do."""

    dataset: Names = ()
    audience: Names = ()
    column: Names = ()
    data_class: Names = ()
    term: Names = ()
    classification: Names = ()
    attributes: dict[str, Names] = Field({}, description="The values that the tag's attributes have to have.")
    expired: bool | None = Field(None, strict=True, description="Whether the tag's `expires_on` has passed.")

    @property
    def names_a_tag(self) -> bool:
        return bool(self.data_class or self.term or self.classification or self.attributes) or self.expired is not None


class Rule(Expiring):
    description: str = ""
    when: When
    mask: Annotated[Mask | None, BeforeValidator(parse_mask)] = None
    deny: bool = Field(False, strict=True, description="Refuses the copy.")
    rows: Annotated[str, AfterValidator(checked_condition)] | None = Field(
        None, repr=False, description="A SQL condition. Only the rows that meet it go out."
    )

    @property
    def keeps(self) -> bool:
        return isinstance(self.mask, Keep)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if sum((self.deny, self.mask is not None, self.rows is not None)) != 1:
            raise ValueError("a rule has one of `mask`, `rows` and `deny: true`")
        if self.rows and self.expires_on:
            raise ValueError("a row filter can't expire, or the clock would let its rows out")
        if self.keeps and not (self.when.column or self.when.data_class or self.when.term or self.when.classification):
            raise ValueError("`keep` needs a column, data_class, term or classification in `when`")
        if self.mask and not (self.when.column or self.when.names_a_tag):
            raise ValueError("a rule with a mask needs a column, data_class, term or classification in `when`")
        if self.keeps and self.when.column and not self.when.dataset:
            raise ValueError("`keep` by column needs a `dataset`, or it would expose that name in every dataset")
        return self


class RuleSet(Section):
    description: str = ""
    rules: tuple[Rule, ...] = Field((), fail_fast=True)


class Document(Section):
    access: Access = Field(default_factory=Access.model_construct)
    classifications: dict[str, Classification] = {}
    terms: dict[str, Term] = {}
    data_classes: dict[str, DataClassEntry] = {}
    audiences: dict[str, Audience] = {}
    datasets: dict[str, DatasetEntry] = {}
    policies: dict[str, RuleSet] = {}

    @model_validator(mode="before")
    @classmethod
    def _sections_may_be_left_empty(cls, value: Any) -> Any:
        return {key: {} if each is None else each for key, each in value.items()} if isinstance(value, dict) else value


def parse_document(file: YamlFile) -> Document:
    try:
        return Document.model_validate(file.content)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    raise _explained(file, first)


def _explained(file: YamlFile, problem: Any) -> UsageError:
    address = problem["loc"]
    # Pydantic ends the address of a parameter that has several types with the first one that it tried.
    is_one_of_several = address[-1:] in (("int",), ("str",)) and problem["type"] in ("int_type", "string_type")
    address = address[:-1] if is_one_of_several else address
    key = next((part for part in reversed(address) if isinstance(part, str)), "the policy")
    if is_one_of_several:
        return file.error(address, f"{key!r} has a value of the wrong type.")
    if problem["type"] == "extra_forbidden":
        known = {
            name
            for model in (*Section.__subclasses__(), *Expiring.__subclasses__(), *MASKS.values())
            for name in model.model_fields
        }
        return file.error(address, f"the key {key!r} is not known here.{did_you_mean(key, known - {key})}")
    if problem["type"] == "value_error":
        return file.error(address, f"{problem['ctx']['error']}.")
    expected = {
        "missing": "is missing",
        "too_short": "is empty",
        "tuple_type": "should be a list",
        "dict_type": "should hold keys and values",
        "model_type": "should hold keys and values",
    }.get(problem["type"], problem["msg"].removeprefix("Input ").removeprefix("String "))
    return file.error(address, f"{key!r} {expected}.")
