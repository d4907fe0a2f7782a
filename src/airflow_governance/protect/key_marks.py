"""Rows that are added to earlier ones have to be masked with the same keys, or joins would silently lose rows."""

import hashlib
from collections.abc import Mapping

from airflow_governance.masks import Encrypt, Mask
from airflow_governance.masks.keys import Subkey, Subkeys
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import DatasetName, fold
from airflow_governance.protect.plan import MaskPlan


def key_marks(plan: MaskPlan, subkeys: Subkeys) -> dict[str, str]:
    """For each column with a deterministic keyed mask, words that differ under another key, domain or audience."""
    return {fold(step.column): mark for step in plan.written if (mark := _mark(step.mask, subkeys))}


def _mark(mask: Mask, subkeys: Subkeys) -> str | None:
    used: set[Subkey] = set()

    def noting(purpose: str, version: int | None, domain: str) -> Subkey:
        subkey = subkeys(purpose, version, domain)
        # Its ciphertexts match nothing, and each names its own key.
        if purpose != Encrypt.name:
            used.add(subkey)
        return subkey

    # Asking the mask also finds the keys of masks inside it.
    mask.bind(noting)
    versions = " and ".join(map(str, sorted({subkey.version for subkey in used})))
    digest = hashlib.sha256(b"".join(sorted(used))).hexdigest()[:8]
    return f"{mask.name}, key version {versions}, id {digest}" if used else None


def refuse_other_keys(
    plan: MaskPlan, marks: Mapping[str, str], earlier: Mapping[str, str], target: DatasetName
) -> None:
    changes = [
        f"{step.column!r} has {before}, and would get {planned}"
        for step in plan.written
        if (before := earlier.get(fold(step.column)))
        and before != (planned := marks.get(fold(step.column), step.mask.name))
    ]
    if changes:
        raise UsageError(
            f"The rows would not match those in {target}: {'; '.join(changes)}. "
            "Use the same mask, key, domain and audience, or replace the rows first."
        )
