"""The evidence about one column, gathered from the surest to the most circumstantial."""

from collections.abc import Callable, Iterable, Mapping

from airflow_governance.classify.classes.ordinary import KEY
from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import DataClass, Sign
from airflow_governance.classify.evidence import SignIndex, Surroundings, by_name, by_sign
from airflow_governance.classify.field_names import FieldNames
from airflow_governance.classify.misplaced_names import by_buried_header
from airflow_governance.classify.nesting.nested import SEPARATOR
from airflow_governance.model.findings import Finding

Findings = tuple[Finding, ...]

_ONLY_A_NUMBER = frozenset((word,) for word in ("number", "num", "no", "nr", "numero", "nummer"))
_EXPLAINED = 0.8
"""Once findings cover this share of a column, others would only be second readings of the same values."""


def _is_protected(data_class: DataClass) -> bool:
    return data_class.classification is not None and not data_class.is_custom


def _is_circumstantial(sign: Sign) -> bool:
    return not (sign.certain or sign.inside)


class Case:
    """One column, and what has been found in it so far."""

    def __init__(
        self, column: Column, classes: Mapping[str, DataClass], names: FieldNames, signs: SignIndex, table: str
    ) -> None:
        self.column = column
        self._classes = classes
        sample = column.sample
        self.name = names.read(sample.name.rpartition(SEPARATOR)[2])
        self._labels = [("name", self.name)]
        if SEPARATOR in sample.name:
            self._labels.append(("name", names.read(sample.name)))
        elif self.name.words in _ONLY_A_NUMBER:
            # The `number` in a table of cards.
            self._labels.append(("the table's name", names.read(f"{table} {sample.name}")))
        if sample.comment:
            self._labels.append(("comment", names.read(sample.comment)))
        self._signs = signs.worth_trying(column.probe)
        self._considered: Surroundings | None = None
        self.found = self._by_plain_evidence() or _choose(by_buried_header(column, names))

    def _by_plain_evidence(self) -> Findings:
        """What needs no neighbours: a clear name, or values that nothing else could be."""
        unfavourable = Surroundings(about_things=True)
        named = self._named(unfavourable)
        if any((finding.match_rate or 0) >= _EXPLAINED for finding in named):
            return _choose(named)
        certain = self._signed(unfavourable, lambda sign: sign.certain)
        is_partial = certain and sum(finding.match_rate or 0 for finding in certain) < _EXPLAINED
        rest = self._signed(unfavourable, _is_circumstantial) if is_partial else []
        return _choose([*named, *certain, *rest])

    def reconsider(self, around: Surroundings) -> bool:
        """Try the evidence that depends on the rest of the table. True if that found something new."""
        if self.found or around == self._considered:
            return False
        self._considered = around
        self.found = _choose(self._named(around)) or _choose(self._signed(around, _is_circumstantial))
        return bool(self.found)

    def conclude(self) -> Findings:
        around = self._considered or Surroundings()
        custom = one_for_each_class(self._findings(around, lambda each: each.is_custom))
        found = self.found or _choose(self._signed(around, lambda sign: sign.inside))[:1]
        return (*custom, *found) or self._explanation(around)

    def _explanation(self, around: Surroundings) -> Findings:
        if self.column.sample.is_key and KEY.name in self._classes:
            return (Finding(KEY.name, None, 0.99, None, "declared as a key"),)
        return tuple(_best_first(self._findings(around, lambda each: each.only_explains))[:1])

    def _findings(self, around: Surroundings, wanted: Callable[[DataClass], bool]) -> list[Finding]:
        return [*self._named(around, wanted), *self._signed(around, lambda sign: True, wanted)]

    def _named(self, around: Surroundings, wanted: Callable[[DataClass], bool] = _is_protected) -> list[Finding]:
        return [
            finding
            for source, label in self._labels
            for each in self._classes.values()
            if each.name in label.suggests
            and wanted(each)
            and (finding := by_name(each, self.column, label, around, source))
        ]

    def _signed(
        self, around: Surroundings, usable: Callable[[Sign], bool], wanted: Callable[[DataClass], bool] = _is_protected
    ) -> list[Finding]:
        return [
            finding
            for each, sign in self._signs
            if wanted(each) and usable(sign) and (finding := by_sign(each, sign, self.column, self.name, around))
        ]


def _best_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.confidence)


def one_for_each_class(findings: Iterable[Finding]) -> list[Finding]:
    best: dict[str, Finding] = {}
    for finding in _best_first(findings):
        best.setdefault(finding.data_class, finding)
    return list(best.values())


def _choose(findings: Iterable[Finding]) -> Findings:
    """The best finding, and others only as far as there are values left for them to be about."""
    chosen: list[Finding] = []
    covered = 0.0
    for finding in one_for_each_class(findings):
        rate = finding.match_rate or 0
        if chosen and (covered >= _EXPLAINED or covered + rate > 1.05 or not (rate or covered)):
            continue
        chosen.append(finding)
        covered += rate
    return tuple(chosen)
