"""Which columns `encrypt_format` wrote. Its values look like any others, so the policy has to say."""

from collections.abc import Collection
from operator import itemgetter
from typing import Any

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.jobs.inspecting.examining import Examination
from airflow_governance.jobs.inspecting.scanning import names_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import EncryptFormat, Keep, Mask
from airflow_governance.model.errors import UsageError
from airflow_governance.policy.precedence import Precedence
from airflow_governance.protect.fields import InPlace

_ENTRIES = 10_000
"""How far back the audit trail is searched."""


def format_masks(
    workspace: Workspace,
    dataset: Dataset,
    examined: Examination,
    columns: Collection[str],
    opened: Collection[str],
    audience: str | None,
    are_named: bool,
) -> dict[str, Mask]:
    """The mask that undoes each. FF1 can't notice a wrong policy or audience, so the catalog's records are asked.

    :param opened: Those of the columns that hold ciphertexts.
    :param are_named: Whether a person chose the columns, which counts where there is no record.
    """
    with workspace.catalog.reading() as session:
        alike = [examined.scan.dataset_id, *session.datasets.overlapping(examined.scan.dataset_id)]
        records = _records(dataset, [entry for each in alike for entry in session.history.trail(each, _ENTRIES)])
        upstream = [session.datasets.get(each).name for each in session.graph.upstream(examined.scan.dataset_id)]
    policy, inverses = workspace.policy, dict[str, Mask]()
    precedence = Precedence(policy.vocabulary, policy.rules_for(names_of(dataset), upstream, audience), {})
    for name in columns:
        tags = [tag for tag in examined.tags[name] if tag.status.protects]
        masks = {mask for mask in precedence.masks_by_rule(name, tags) if isinstance(mask, EncryptFormat)}
        plans = ((step, record["audience"]) for record in records for step in record["plan"])
        recorded = {
            (step["mask"], whom) for step, whom in plans if step["column"] == name and step["mask"] != Keep.name
        }
        known = {mask for mask, _ in recorded} or {tag.masked_by or "" for tag in tags}
        was_masked_so = any(mask.startswith(EncryptFormat.name) for mask in known)
        if any(mask.startswith(InPlace.name) and EncryptFormat.name in mask for mask in known):
            raise UsageError(
                f"A field of {name!r} was written by encrypt_format, and can't be restored. Name the other columns."
            )
        if name in opened:
            continue
        if recorded:
            # A key can have its mask from a rule for another table, or from the built-in policy.
            masks = {mask for mask in policy.all_masks() if isinstance(mask, EncryptFormat)}
            masks = {mask for mask in masks if recorded == {(str(mask), audience)}}
        if len(masks) == 1 and (was_masked_so or (are_named and not records)):
            inverses[name] = masks.pop().inverse()
        elif masks and not (was_masked_so or records):
            raise UsageError(
                f"The catalog has no record that encrypt_format wrote {name!r}, and plain values would be garbled. "
                "If it did, name the columns to restore."
            )
        elif was_masked_so:
            raise UsageError(
                f"{name!r} was written by {' and '.join(sorted(known - {''})) or EncryptFormat.name}, whose values "
                "don't say how. Give the policy and the audience that it was masked with, or name the other columns."
            )
    return inverses


def _records(dataset: Dataset, trail: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of the last mask that wrote each file or table that is read."""
    masked = sorted((entry for entry in trail if entry["action"] == "masked"), key=itemgetter("at"))
    latest = {entry["detail"]["target"]: entry["detail"] for entry in masked}
    if not isinstance(dataset, FileDataset):
        return list(latest.values())
    # A target can be a folder.
    read = [f"{member.uri}/" for member in dataset.members]
    return [each for target, each in latest.items() if any(uri.startswith(f"{target.rstrip('/')}/") for uri in read)]
