"""The subkeys that some masks need, for another machine. It gets no master key, and so can derive no others."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from airflow_governance.masks.keys import Subkey, Subkeys
from airflow_governance.model.errors import UsageError

_Request = tuple[str, int | None, str]


class _Scoped:
    """Subkeys with their own way to choose the scope of a randomized cipher."""

    def __init__(self, subkeys: Subkeys, new_scope: Callable[[int], str]) -> None:
        self._subkeys, self.new_scope = subkeys, new_scope

    def __call__(self, purpose: str, version: int | None, domain: str) -> Subkey:
        return self._subkeys(purpose, version, domain)


def new_scope(subkeys: Subkeys, size: int) -> str:
    return subkeys.new_scope(size) if isinstance(subkeys, _Scoped) else secrets.token_hex(size)


@dataclass(frozen=True)
class Grant:
    granted: Mapping[_Request, Subkey] = field(repr=False)
    scopes: Iterable[str]

    @classmethod
    def for_(cls, bind: Callable[[Subkeys], object], subkeys: Subkeys) -> "Grant":
        """:param bind: Binds the masks, in the order in which the other machine will."""
        granted, scopes = dict[_Request, Subkey](), list[str]()

        def granting(purpose: str, version: int | None, domain: str) -> Subkey:
            subkey = subkeys(purpose, version, domain)
            granted[purpose, version, domain] = granted[purpose, subkey.version, domain] = subkey
            return subkey

        def drawing(size: int) -> str:
            scopes.append(new_scope(subkeys, size))
            return scopes[-1]

        bind(_Scoped(granting, drawing))
        return cls(granted, scopes)

    def subkeys(self) -> Subkeys:
        scopes = iter(self.scopes)
        return _Scoped(self._subkey, lambda size: next(scopes))

    def _subkey(self, purpose: str, version: int | None, domain: str) -> Subkey:
        if (purpose, version, domain) not in self.granted:
            raise UsageError(
                "A column holds ciphertexts of another run, whose keys Spark is not given. "
                "Give it `keep`, or mask it without Spark."
            )
        return self.granted[purpose, version, domain]
