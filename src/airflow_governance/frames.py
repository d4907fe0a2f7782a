"""Profile, mask and decrypt a pandas DataFrame, and read any dataset as an audience may see it."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import File, Source, SourceLike, as_source

if TYPE_CHECKING:
    from pandas import DataFrame

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.results import ProfileResult

__all__ = ["decrypt", "mask", "profile", "read"]


def profile(
    frame: DataFrame,
    *,
    name: str | None = None,
    source: SourceLike | None = None,
    policy: str | Path | None = None,
    sample_size: int | str | None = None,
) -> ProfileResult:
    """What each column holds, its statistics and its quality. `to_json()` is that of `governance profile`.

    :param name: What the catalog and the policy call it. Findings are remembered only for a frame that has one.
    :param source: The file or table that its rows came from. It inherits that one's tags and rules.
    """
    from airflow_governance.jobs import frames

    return frames.profile_frame(_workspace(policy), frame, name, _optional(source), sample_size)


def mask(
    frame: DataFrame,
    *,
    audience: str | None = None,
    name: str | None = None,
    source: SourceLike | None = None,
    policy: str | Path | None = None,
    fail_on_strays: bool = False,
) -> DataFrame:
    """A protected copy, index included. Its `attrs["governance"]` has the plan.

    :param name: What the catalog and the policy call it. Findings are remembered only for a frame that has one.
    :param source: The file or table that its rows came from. It inherits that one's tags and rules.
    """
    from airflow_governance.jobs import frames

    return frames.mask_frame(_workspace(policy), frame, name, _optional(source), audience, fail_on_strays)


def decrypt(
    frame: DataFrame,
    *,
    columns: str | Sequence[str] | None = None,
    audience: str | None = None,
    reason: str | None = None,
    name: str | None = None,
    policy: str | Path | None = None,
) -> DataFrame:
    """A copy with its encrypted columns restored. That is noted in the audit trail.

    :param columns: Those to restore, if not all. Columns of `encrypt_format` have to be named.
    :param audience: Whom it was masked for. Only `encrypt_format` needs it.
    """
    from airflow_governance.jobs import frames

    chosen = [columns] if isinstance(columns, str) else columns
    return frames.decrypt_frame(_workspace(policy), frame, name, chosen, audience, reason)


def read(
    source: SourceLike, *, audience: str | None = None, policy: str | Path | None = None, limit: int | None = None
) -> DataFrame:
    """A file, table or query, masked and filtered for the audience. Its `attrs["governance"]` has the plan.

    :param limit: The most rows to give. All are classified even so.
    """
    from airflow_governance.jobs import frames

    frame = frames.read_frame(_workspace(policy), opened := as_source(source), audience, limit)
    # A task's SQL is seen without being told of.
    if isinstance(opened, File) and (lineage := sys.modules.get("airflow.sdk.lineage")):
        uri = frame.attrs["governance"]["source"]
        lineage.get_hook_lineage_collector().add_input_asset(
            context=None, uri=f"file://{uri}" if uri[0] == "/" else uri
        )
    return frame


def _workspace(policy: str | Path | None) -> Workspace:
    from airflow_governance.hooks.installation import Installation

    if find_spec("pandas") is None:
        raise UsageError("A DataFrame needs pandas. Install this package's `pandas` extra.")
    return Installation().workspace(policy)


def _optional(source: SourceLike | None) -> Source | None:
    return None if source is None else as_source(source)
