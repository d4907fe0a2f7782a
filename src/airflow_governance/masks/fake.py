"""Made-up values that look real. The keyed digest of a value seeds its fake, and nothing else of it is used."""

import hashlib
import re
import threading
from collections.abc import Callable
from datetime import date, timedelta
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Annotated, Any, Self

import pyarrow as pa
from pydantic import AfterValidator, Field

from airflow_governance.classify import Nature
from airflow_governance.masks.arrays import on_distinct
from airflow_governance.masks.canonical import canonical
from airflow_governance.masks.dates import is_date
from airflow_governance.masks.hashing import digests_as_numbers
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Deterministic, Transform
from airflow_governance.model.errors import did_you_mean

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_FIRST_BIRTH, _DAYS_OF_BIRTHS = date(1940, 1, 1), 65 * 365
_MOST_DRAWS = 20
_of_thread = threading.local()


def _same_shape(faker: Any, text: str) -> str:
    def draw(found: re.Match[str]) -> str:
        alphabet = digits if found[0].isdigit() else ascii_uppercase if found[0].isupper() else ascii_lowercase
        return str(faker.random.choice(alphabet))

    return _LETTER_OR_DIGIT.sub(draw, text)


def _user(faker: Any, text: str) -> str:
    """With so many digits, a UNIQUE column of millions is unlikely to get one twice."""
    return f"{faker.user_name()}.{faker.random.getrandbits(40):010x}"


def _by_faker(method: str) -> Callable[[Any, str], Any]:
    return lambda faker, text: getattr(faker, method)()


KINDS: dict[str, Callable[[Any, str], Any]] = {
    **{name: _by_faker(name) for name in ("first_name", "last_name", "street_address", "city", "company")},
    **{name: _by_faker(name) for name in ("ssn", "iban", "mac_address", "latitude", "longitude")},
    "person_name": lambda faker, text: f"{faker.first_name()} {faker.last_name()}",
    "username": _user,
    "email": lambda faker, text: f"{_user(faker, text)}@example.org",
    "birthplace": _by_faker("city"),
    "postal_code": _by_faker("postcode"),
    "phone": _by_faker("phone_number"),
    "credit_card": _by_faker("credit_card_number"),
    "ip_address": lambda faker, text: faker.ipv6() if ":" in text else ".".join(map(str, faker.random.randbytes(4))),
    # Faker's own dates count from today, and would change from run to run.
    "birth_date": lambda faker, text: _FIRST_BIRTH + timedelta(faker.random.randrange(_DAYS_OF_BIRTHS)),
    "personal_text": _by_faker("sentence"),
    "same_shape": _same_shape,
}


def _is_a_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"there is no fake {kind!r}.{did_you_mean(kind, KINDS)} The kinds are {', '.join(KINDS)}")
    return kind


def _is_a_locale(locale: str) -> str:
    from faker.config import AVAILABLE_LOCALES

    if locale not in AVAILABLE_LOCALES:
        raise ValueError(f"Faker has no locale {locale!r}.{did_you_mean(locale, AVAILABLE_LOCALES)}".rstrip("."))
    return locale


class Fake(Deterministic):
    """Writes a made-up value of the column's data class. Equal values get equal fakes in every table, type and run."""

    name = "fake"
    takes = ("text", "numbers", "dates")
    keeps = ("joins",)

    kind: Annotated[str, AfterValidator(_is_a_kind)] | None = Field(
        default=None, description=f"What to make, if not the data class: {', '.join(f'`{each}`' for each in KINDS)}."
    )
    locale: Annotated[str, AfterValidator(_is_a_locale)] = Field(default="en_US", description="A locale of Faker.")

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        by_nature = "birth_date" if is_date(type_) else "same_shape" if nature is Nature.IDENTIFIER else None
        kind = self.kind or (data_class if data_class in KINDS else by_nature)
        if kind is None:
            raise ValueError("say what to make, as in {fake: {kind: city}}, or choose another mask")
        return self.model_copy(update={"kind": kind})._knowing(type_)

    @property
    def keeps_values_apart(self) -> bool:
        return self.kind in ("email", "username")

    @property
    def gives_text(self) -> bool:
        return not (self.kind == "birth_date" and self._type is not None and is_date(self._type))

    def bind(self, subkeys: Subkeys) -> Transform:
        keyed, make = hashlib.blake2s(key=self.subkey(subkeys), digest_size=16), KINDS[self.kind or "same_shape"]

        def fakes(texts: pa.Array) -> pa.Array:
            faker = _faker(self.locale)

            def fake(text: str, seed: int) -> str | None:
                faker.random.seed(seed)
                draws = (str(make(faker, text)) for _ in range(_MOST_DRAWS))
                return next((each for each in draws if each.casefold() != text.casefold()), None)

            return pa.array(map(fake, texts.to_pylist(), digests_as_numbers(keyed, texts)), pa.string())

        def mask(values: pa.Array) -> pa.Array:
            made = on_distinct(canonical(values), fakes)
            return made.cast(pa.date32()).cast(values.type) if is_date(values.type) and not self.gives_text else made

        return mask


def _faker(locale: str) -> Any:
    """A generator is seeded for each value, so threads can't share one."""
    from faker import Factory

    if not hasattr(_of_thread, locale):
        generator = Factory.create(locale, use_weighting=False)
        generator.seed_instance(0)
        setattr(_of_thread, locale, generator)
    return getattr(_of_thread, locale)
