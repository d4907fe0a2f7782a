"""Where files are: listing and opening them, and making a new one appear whole or not at all."""

import contextlib
import fcntl
import hashlib
import os
import posixpath
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import urlsplit

from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import glob_translate

from airflow_governance.datasets.files.failures import failure_of
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.partitions import as_glob, dataset_path, fixed_part, is_pattern, without_partition_values
from airflow_governance.model.schemes import USUAL_SCHEMES
from airflow_governance.model.sources import File

FileSystems = Callable[[str, str | None], AbstractFileSystem]
"""Gives the file system for a URI scheme and a connection id."""

_MARKS_OF_A_CHANGE = ("size", "mtime", "ino", "ETag", "generation")


@dataclass(frozen=True)
class Place:
    """A path in a file system. Nothing need be there."""

    fs: AbstractFileSystem
    scheme: str
    path: str

    @classmethod
    def of(cls, file: File, file_systems: FileSystems) -> "Place":
        if not isinstance(file.path, str):
            hint = " If another task gives it, that task has to be upstream." if file.path is None else ""
            raise UsageError(f"A File's path has to be text, and this one is a {type(file.path).__name__}.{hint}")
        if "{{" in file.path:
            raise UsageError(
                f"The path {file.path} still holds '{{{{'. Airflow renders templates only in a DAG's own arguments, "
                "not in values that come from XCom."
            )
        if not file.path.strip() or "\0" in file.path:
            raise UsageError("The path is empty, or holds a null character.")
        scheme, is_uri, rest = file.path.partition("://")
        scheme = USUAL_SCHEMES.get(scheme, scheme)
        if not is_uri or scheme == "file":
            local = os.path.abspath(os.path.expanduser(rest if is_uri else file.path))
            return cls(LocalFileSystem(), "file", local)
        # As in ObjectStoragePath, `s3://conn_id@bucket/key` names a connection.
        try:
            address = urlsplit(file.path)
        except ValueError:
            raise UsageError(f"The {scheme} URI has no valid host or bucket.") from None
        if address.password:
            raise UsageError(f"A {scheme} URI holds a password. Put it in a connection, and name that with conn_id.")
        path = rest.removeprefix(f"{address.username}@").rstrip("/")
        return cls(file_systems(scheme, file.conn_id or address.username), scheme, path)

    @property
    def uri(self) -> str:
        return self.path if self.scheme == "file" else f"{self.scheme}://{self.path}"

    def __str__(self) -> str:
        return without_partition_values(self.uri)

    @property
    def real(self) -> "Place":
        return self.at(os.path.realpath(self.path)) if self.scheme == "file" else self

    def at(self, path: str) -> "Place":
        return Place(self.fs, self.scheme, path)

    def __truediv__(self, below: str) -> "Place":
        return self.at(posixpath.join(self.path, below))

    @property
    def parent(self) -> "Place":
        return self.at(posixpath.dirname(self.path))

    @property
    def name(self) -> DatasetName:
        if self.scheme == "file":
            return DatasetName("file", self.path)
        bucket, _, key = self.path.partition("/")
        return DatasetName(f"{self.scheme}://{bucket}", key or "/")

    @contextlib.contextmanager
    def errors(self, doing: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (failure := failure_of(error)) is None:
                raise
            kind, cause = failure
            raise kind(f"Cannot {doing} {self}: {cause}.") from None

    def exists(self) -> bool:
        with self.errors("list"):
            return bool(self.fs.exists(self.path))

    def is_folder(self) -> bool:
        with self.errors("list"):
            self.fs.invalidate_cache()
            return bool(self.fs.isdir(self.path))

    def files(self) -> list["Place"]:
        """The file here, or those in this folder or matched by this pattern, without hidden and marker files."""
        with self.errors("list"):
            self.fs.invalidate_cache()
            if self._is_file():
                return [self]
            is_folder = not is_pattern(self.path) or self.fs.isdir(self.path)
            root = self.path if is_folder else fixed_part(self.path)
            # A date can be several folders deep, so the name of a dataset is no glob.
            names_partitions = not is_folder and as_glob(self.path) != self.path
            pattern = self.path.removeprefix(root).strip("/").split("/")
            paths = set(self._files_under(root) if is_folder or names_partitions else self._matches(root, pattern))
        if names_partitions:
            paths = {path for path in paths if dataset_path(path) == dataset_path(self.path)}
        return [self.at(path) for path in sorted(paths) if not _is_hidden(posixpath.relpath(path, root))]

    def all_files(self) -> list["Place"]:
        """Those in this folder, with the hidden ones."""
        with self.errors("list"):
            self.fs.invalidate_cache()
            return list(map(self.at, self._files_under(self.path)))

    def _is_file(self) -> bool:
        """fsspec's `isfile` says no when the store is down, and a file would then pass for one that is gone."""
        if self.scheme == "file":
            return os.path.isfile(self.path)
        try:
            return bool(self.fs.info(self.path)["type"] == "file")
        except (FileNotFoundError, PermissionError):
            # A right to all that is below a prefix is none to the prefix itself.
            return False

    def _matches(self, folder: str, pattern: list[str]) -> Iterator[str]:
        """fsspec's `glob` passes over a folder that it can't list, and its rows would be lost unseen."""
        first, *rest = pattern
        if first == "**":
            either = re.compile("|".join(glob_translate("/".join(each)) for each in (pattern, [*pattern, "**"])))
            yield from (path for path in self._files_under(folder) if either.match(path[len(folder) :].lstrip("/")))
            return
        for entry in self._entries(folder, re.split(r"[*?\[]", first)[0]):
            above, name = posixpath.split(path := entry["name"])
            if above != (folder or "/") or not fnmatchcase(name, first) or _is_hidden(name):
                continue
            if entry["type"] != "file":
                yield from self._matches(path, rest) if rest else self._files_under(path)
            elif not rest:
                yield path

    def _entries(self, folder: str, prefix: str) -> Iterable[dict[str, Any]]:
        """At least those whose names have this prefix."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if self.scheme == "s3" and prefix:
                return list(self.fs.find(folder, maxdepth=1, withdirs=True, detail=True, prefix=prefix).values())
            return list(self.fs.ls(folder or "/", detail=True))
        return ()

    def _files_under(self, path: str) -> list[str]:
        if self.scheme != "file":
            return [found for found in self.fs.find(path) if not found.endswith("/")]
        if not os.path.isdir(path):
            return [path] if os.path.lexists(path) else []
        # fsspec passes over a folder that it can't read or that is a link, and their rows would be lost unseen.
        walk = os.walk(path, onerror=_raise, followlinks=True)
        return [posixpath.join(folder, name) for folder, _, names in walk for name in names]

    def version(self) -> list[Any]:
        """Differs after the file was rewritten."""
        self.fs.invalidate_cache(self.path)
        details = self.fs.info(self.path)
        return [details.get(mark) for mark in _MARKS_OF_A_CHANGE]

    def modified_at(self) -> datetime:
        with self.errors("list"):
            return cast("datetime", self.fs.modified(self.path))

    def open(self) -> IO[bytes]:
        return open(self.path, "rb") if self.scheme == "file" else self.fs.open(self.path, "rb")

    def move_to(self, other: "Place") -> None:
        with other.errors("write"):
            if self.scheme == "file":
                os.makedirs(other.parent.path, exist_ok=True)
                os.replace(self.path, other.path)
            else:
                self.fs.cp_file(self.path, other.path)
                self.fs.rm_file(self.path)

    def delete(self) -> None:
        with self.errors("delete"), contextlib.suppress(FileNotFoundError):
            self.fs.rm_file(self.path)

    @contextlib.contextmanager
    def publishing(self) -> Iterator[IO[bytes]]:
        """A file to write, which takes this place only when the block ends without an error."""
        with self.errors("write"), (self._renaming if self.scheme == "file" else self._uploading)() as sink:
            yield sink

    def delete_dead_drafts(self) -> None:
        """Those that killed runs left for this place. A run that is alive locks its draft before it writes to it."""
        if self.scheme != "file":
            return
        for draft in Path(self.parent.path).glob(f"{self._draft_prefix}*.tmp"):
            with contextlib.suppress(OSError), draft.open("r+b") as file:
                if draft.stat().st_size:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    draft.unlink()

    @property
    def _draft_prefix(self) -> str:
        return f".governance-{hashlib.sha256(os.fsencode(posixpath.basename(self.path))).hexdigest()[:8]}"

    @contextlib.contextmanager
    def _renaming(self) -> Iterator[IO[bytes]]:
        folder = os.path.dirname(self.path)
        with contextlib.suppress(FileExistsError):
            os.makedirs(folder)
        draft = os.path.join(folder, f"{self._draft_prefix}{secrets.token_hex(8)}.tmp")
        try:
            with open(draft, "xb") as sink:
                # Some network file systems have no locks.
                with contextlib.suppress(OSError):
                    fcntl.flock(sink, fcntl.LOCK_EX)
                if os.path.exists(self.path):
                    shutil.copymode(self.path, draft)
                yield sink
                sink.flush()
                os.fsync(sink.fileno())
                os.replace(draft, self.path)
        finally:
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                os.unlink(draft)

    @contextlib.contextmanager
    def _uploading(self) -> Iterator[IO[bytes]]:
        sink = self.fs.open(self.path, "wb", autocommit=False)
        try:
            with sink:
                yield sink
            sink.commit()
        except BaseException:
            with contextlib.suppress(Exception):
                sink.discard()
            raise


def _is_hidden(relative_path: str) -> bool:
    return any(part.startswith((".", "_", "~$")) and "=" not in part for part in relative_path.split("/"))


def _raise(error: OSError) -> None:
    raise error
