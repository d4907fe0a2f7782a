"""Which files of a folder are its rows.

Each run adds a manifest of its own and changes no other, so runs need no lock. It first announces its files in one
that is `.pending`, so that a later run may delete them if this one is killed.
"""

import contextlib
import posixpath
import re
from collections.abc import Iterator, Sequence

import msgspec

from airflow_governance.datasets.files.storage import Place
from airflow_governance.model.errors import GovernanceError

_FOLDER = "_manifests"
_PART = re.compile(r"part-\d{5,}-g[0-9a-f]{16}\.[\w.]+")


class Manifest(msgspec.Struct, frozen=True):
    number: int
    run: str
    files: dict[str, int]
    """The rows of each file, by its path below the folder."""
    partition_by: tuple[str, ...]
    batch: str | None
    """Names the rows of an append. With None, the files replace all earlier ones in their partitions."""
    is_published: bool = False

    def place(self, folder: Place) -> Place:
        ending = "json" if self.is_published else "pending"
        return folder / _FOLDER / f"{self.number:08}-{self.run}.{ending}"

    def write(self, folder: Place) -> None:
        with self.place(folder).publishing() as file:
            file.write(msgspec.json.format(msgspec.json.encode(self)))


def part_name(number: int, run: str, extension: str) -> str:
    return f"part-{number:05}-g{run}.{extension}"


def is_part(path: str) -> bool:
    """Whether the file has a name such as only a copy's files have."""
    return bool(_PART.fullmatch(posixpath.basename(path)))


def has_manifests(folder: Place) -> bool:
    return (folder / _FOLDER).is_folder()


def read_manifests(folder: Place) -> list[Manifest]:
    """The earliest first."""
    found = []
    for place in (folder / _FOLDER).files() if has_manifests(folder) else ():
        # Another run may have just cleared it away.
        with place.errors("read"), contextlib.suppress(FileNotFoundError):
            try:
                found.append(msgspec.json.decode(place.fs.cat_file(place.path), type=Manifest))
            except msgspec.DecodeError:
                raise GovernanceError(f"{place} is not a manifest, or it is damaged.") from None
            if not all(is_part(path) and all("=" in part for part in path.split("/")[:-1]) for path in found[-1].files):
                raise GovernanceError(f"{place} lists a file that no copy wrote.")
    return sorted(found, key=lambda each: (each.number, each.run, each.is_published))


def standing(manifests: Sequence[Manifest]) -> Iterator[tuple[Manifest, set[str]]]:
    """Each manifest, the latest first, with those of its files that no published run has replaced."""
    partitions, batches = set[str](), set[str]()
    published = {each.run for each in manifests if each.is_published}
    for manifest in reversed(manifests):
        if manifest.run in published and not manifest.is_published:
            continue
        files = () if manifest.batch in batches else manifest.files
        yield manifest, {path for path in files if posixpath.dirname(path) not in partitions}
        if manifest.is_published and manifest.batch:
            batches.add(manifest.batch)
        elif manifest.is_published:
            partitions.update(map(posixpath.dirname, manifest.files))


def live_files(manifests: Sequence[Manifest]) -> set[str]:
    return {path for manifest, files in standing(manifests) if manifest.is_published for path in files}


def published_files(place: Place) -> list[Place]:
    """The files at a place, without the parts of a copy that is not published yet, or has been replaced."""
    files = place.files()
    if files == [place] or not any(is_part(file.path) for file in files):
        return files
    folders = {above for file in files if is_part(file.path) for above in _folders_above(file.path)}
    before = {folder: read_manifests(place.at(folder)) for folder in folders}
    files = place.files()
    live, managed = set[str](), {folder for folder, manifests in before.items() if manifests}
    for folder in managed:
        if (paths := live_files(before[folder])) != live_files(read_manifests(place.at(folder))):
            raise GovernanceError(f"{place} changed while it was being read. Run again when it is complete.")
        live.update(posixpath.join(folder, path) for path in paths)
    return [
        file
        for file in files
        if file.path in live or not is_part(file.path) or managed.isdisjoint(_folders_above(file.path))
    ]


def _folders_above(path: str) -> Iterator[str]:
    """Those that could hold the manifest of a file: its own, and the ones above any `key=value`."""
    while True:
        path = posixpath.dirname(path)
        yield path
        if "=" not in posixpath.basename(path):
            return
