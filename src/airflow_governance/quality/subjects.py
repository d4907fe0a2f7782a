"""A column as its checks see it: what it is for, and what was measured."""

from dataclasses import dataclass
from typing import Any

from airflow_governance.classify import DataClass, Nature
from airflow_governance.quality.measures import Measures
from airflow_governance.quality.sql import Sql

_PRESENT = "(:value IS NOT NULL AND COALESCE(without_spaces(:text), 'x') NOT IN (:placeholders))"


@dataclass(frozen=True)
class Role:
    data_class: DataClass | None
    is_reference: bool
    """Whether it is a foreign key."""

    @property
    def is_postal_code(self) -> bool:
        return bool(self.data_class and self.data_class.nature is Nature.POSTAL_CODE)

    @property
    def varies_by_country(self) -> bool:
        return bool(self.data_class and self.data_class.name in ("iban", "passport", "national_id", "tax_id"))

    @property
    def is_code(self) -> bool:
        """Whether its values name something, even if they are all digits."""
        found = self.data_class
        is_identifier = bool(found and (found.nature is Nature.IDENTIFIER or found.name in ("key", "code")))
        return is_identifier or self.is_reference or self.is_postal_code


@dataclass(frozen=True)
class Subject:
    role: Role
    measures: Measures

    def sql(self, template: str, **parts: Any) -> Sql:
        """It can use the column's `:value`, `:text` and `:number`, and `:present`: neither null nor a word for that."""
        reading = self.measures.reading
        value, placeholders = reading.value, list(self.measures.placeholders)
        own = {"value": value, "text": reading.text(value), "number": reading.number(value)}
        present = Sql(_PRESENT if placeholders else "(:value IS NOT NULL)", placeholders=placeholders, **own)
        return Sql(template, present=present, **own, **parts)
