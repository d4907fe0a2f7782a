"""Master keys with versions, and the subkey that each purpose derives from them.

Keys are stored as `gk1.<version>.<64 hex digits>`, several apart by commas or white space.
"""

import json
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from airflow_governance.model.errors import UsageError

Subkeys = Callable[[str, int, str], bytes]
"""Gives the subkey for a purpose, a key version and a domain."""

_KEY = re.compile(r"gk1\.([1-9][0-9]{0,5})\.([0-9a-f]{64})")


@dataclass(frozen=True)
class Keyring:
    masters: Mapping[int, bytes] = field(repr=False)

    @classmethod
    def generate(cls) -> "Keyring":
        return cls({1: secrets.token_bytes(32)})

    @classmethod
    def parse(cls, text: str, origin: str) -> "Keyring":
        entries = [_KEY.fullmatch(entry) for entry in text.replace(",", " ").split()]
        masters = {int(entry[1]): bytes.fromhex(entry[2]) for entry in entries if entry}
        if not masters or len(masters) != len(entries):
            raise UsageError(
                f"The keys in {origin} are not as `governance key generate` writes them, one for each version."
            )
        return cls(masters)

    def serialize(self) -> str:
        return ",".join(f"gk1.{version}.{master.hex()}" for version, master in sorted(self.masters.items()))

    def subkey(self, audience: str | None, purpose: str, version: int, domain: str) -> bytes:
        if version not in self.masters:
            raise UsageError(f"There is no key of version {version}. The versions are {sorted(self.masters)}.")
        info = json.dumps(["airflow-governance", purpose, audience or "", domain], separators=(",", ":"))
        return HKDF(SHA256(), length=32, salt=None, info=info.encode()).derive(self.masters[version])


def read_key_file(path: Path) -> Keyring:
    try:
        is_exposed, text = path.stat().st_mode & 0o077, path.read_text(errors="replace")
    except FileNotFoundError:
        raise UsageError(
            f"There is no key at {path}. Restore it, or run `governance init` to make a first one."
        ) from None
    except OSError as error:
        raise UsageError(f"Cannot read the keys at {path}: {error.strerror}.") from None
    if is_exposed:
        raise UsageError(f"Other users can open the keys at {path}. Run `chmod 600` on that file.")
    return Keyring.parse(text, str(path))


def create_key_file(path: Path) -> bool:
    """Write a first key, unless there is one. Of several callers at once, exactly one does."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
        print(Keyring.generate().serialize(), file=draft, flush=True)
        os.fsync(draft.fileno())
        try:
            os.link(draft.name, path)
        except FileExistsError:
            return False
    return True
