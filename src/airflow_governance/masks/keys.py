"""Master keys with versions, and the subkey that each purpose derives from them.

Keys are stored as `gk1.<version>.<64 hex digits>`, several apart by commas or white space.
"""

import fcntl
import json
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from airflow_governance.model.errors import UsageError

VERSION = "[1-9][0-9]{0,5}"
_KEY = re.compile(rf"gk1\.({VERSION})\.([0-9a-f]{{64}})")
_FOR_EVERY_AUDIENCE = ("encrypt", "encrypt_deterministic")
"""A ciphertext opens with nothing but the keys, so its audience counts only through the scope that it names."""


class Subkey(bytes):
    version: int


Subkeys = Callable[[str, int | None, str], Subkey]
"""Gives the subkey for a purpose, a key version (None for the newest) and a domain."""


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

    @property
    def newest(self) -> int:
        return max(self.masters)

    def fingerprints(self) -> dict[int, str]:
        """To tell whether two machines have the same keys. They give nothing of a key away."""
        return {version: self.subkey(None, "fingerprint", version, "")[:4].hex() for version in sorted(self.masters)}

    def rotated(self) -> "Keyring":
        return Keyring({**self.masters, self.newest + 1: secrets.token_bytes(32)})

    def subkey(self, audience: str | None, purpose: str, version: int | None, domain: str) -> Subkey:
        version, audience = version or self.newest, None if purpose in _FOR_EVERY_AUDIENCE else audience
        if version not in self.masters:
            raise UsageError(f"There is no key of version {version}. The versions are {sorted(self.masters)}.")
        info = json.dumps(["airflow-governance", purpose, audience or "", domain], separators=(",", ":"))
        subkey = Subkey(HKDF(SHA256(), length=32, salt=None, info=info.encode()).derive(self.masters[version]))
        subkey.version = version
        return subkey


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
    with _draft(Keyring.generate(), path.parent) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            return False
    return True


def rotate_key_file(path: Path) -> Keyring:
    """Add a version. Callers take turns, so that none replaces a version that another has just added."""
    read_key_file(path)
    path = path.resolve()
    try:
        with ExitStack() as cleanup:
            folder = os.open(path.parent, os.O_RDONLY)
            cleanup.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
            keys, owner = read_key_file(path).rotated(), path.stat().st_uid
            with _draft(keys, path.parent) as draft:
                # Root may rotate the keys of the user that Airflow runs as.
                os.chown(draft, owner, -1)
                os.replace(draft, path)
            os.fsync(folder)
    except OSError as error:
        raise UsageError(f"Cannot write the keys at {path}: {error.strerror}.") from None
    return keys


@contextmanager
def _draft(keys: Keyring, folder: Path) -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(dir=folder)
    try:
        with open(descriptor, "w") as file:
            print(keys.serialize(), file=file, flush=True)
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
