"""Failed rows, masked. They reach logs and reports that anyone may read, so they show less than a copy may."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.checking.tested import Tested
from airflow_governance.jobs.inspecting.examining import Examination, examine, judge_columns
from airflow_governance.jobs.inspecting.withholding import guarded_columns
from airflow_governance.jobs.masking.protection import Protection, protect
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Drop, Hash, Keep, Redact
from airflow_governance.model.checks import CheckedDataset, Row
from airflow_governance.model.errors import GovernanceError, quotes_no_data
from airflow_governance.model.tags import Status
from airflow_governance.protect.plan import Step
from airflow_governance.quality.failed_rows import Failing, Found, RowFinder

_LONGEST_SHOWN = 200


@dataclass(frozen=True)
class FailedRows:
    """Nothing is read, classified or planned until it is asked for."""

    workspace: Workspace
    tested: Tested
    conditions: Mapping[int, Failing]
    """By the position of each check that failed."""
    audience: str | None

    @cached_property
    def protection(self) -> Protection:
        """Raises if a rule denies the dataset."""
        examined = self._examined()
        usual = protect(self.workspace, self.tested.dataset, self.audience, examined=examined)
        hidden = self._hidden_columns(examined)
        steps = tuple(_strict(step, step.column in hidden, examined) for step in usual.plan.steps)
        return replace(usual, plan=replace(usual.plan, steps=steps))

    def masked(self, limit: int | None = None) -> Found:
        if not self.conditions:
            return
        tested, protection = self.tested, self.protection
        columns = [step.column for step in protection.plan.steps]
        finder = RowFinder(tested.dataset, columns, tested.engine, tested.fallback)

        with protection.gate.judging() as may_go_out, closing(finder.find(self.conditions, limit)) as found:
            # The masker joins small batches, so each check's rows go through it by themselves.
            for number, own in groupby(found, key=itemgetter(0)):
                permitted = (batch.filter(may_go_out(batch)) for _, batch in own)
                yield from ((number, batch) for batch in protection.masker.stream(permitted))

    def shown_in(self, checked: CheckedDataset, limit: int) -> CheckedDataset:
        """The dataset's result with so many rows of each check, or with the reason why it has none."""
        if not (limit and self.conditions):
            return checked
        try:
            samples = self._samples(limit)
        except GovernanceError as error:
            return replace(checked, withheld=str(error))
        filters = " and ".join(each.origin for each in self.protection.plan.row_filters)
        return replace(
            checked, samples=samples, withheld=f"Only those that meet {filters} go out." if filters else None
        )

    @quotes_no_data
    def _samples(self, limit: int) -> dict[int, list[Row]]:
        samples = defaultdict[int, list[Row]](list)
        for number, batch in self.masked(limit):
            texts = zip(*(map(_shortened, as_text(values).to_pylist()) for values in batch.columns), strict=True)
            samples[number] += (dict(zip(batch.schema.names, row, strict=True)) for row in texts)
        return dict(samples)

    def _examined(self) -> Examination:
        examined = self.tested.examined
        if examined is None:
            return examine(self.workspace, self.tested.dataset)
        # A tag can have arrived since, if only from the contract.
        with self.workspace.catalog.reading() as session:
            return replace(examined, tags=judge_columns(session, self.workspace.policy.vocabulary, examined.scan)[0])

    def _hidden_columns(self, examined: Examination) -> set[str]:
        """As for a profile's statistics: those that are sensitive, or that a rule masks for any audience."""
        policy = self.workspace.policy
        return guarded_columns(self.workspace, self.tested.dataset, examined.scan) | {
            name
            for name, tags in examined.tags.items()
            for tag in tags
            if tag.status.protects and (policy.vocabulary.is_sensitive(tag.label) or policy.guards(tag.label))
        }


def _strict(step: Step, is_hidden: bool, examined: Examination) -> Step:
    """Other masks keep a value or a part of it, can be undone, or give values that pass for the real ones."""
    step = replace(step, masked_type=step.read_type, blanks_are_null=False, is_key=False)
    if isinstance(step.mask, Keep) and not is_hidden:
        rejected = (tag.label.data_class for tag in examined.tags[step.column] if tag.status is Status.REJECTED)
        is_searched = not pa.types.is_primitive(step.read_type)
        return replace(step, scans_for_strays=is_searched, spared_classes=frozenset(rejected))
    return replace(step, mask=step.mask if isinstance(step.mask, Drop | Hash) else Redact(), scans_for_strays=False)


def _shortened(text: str | None) -> str | None:
    return f"{text[:_LONGEST_SHOWN]}..." if text and len(text) > _LONGEST_SHOWN else text
