"""Text and Markdown files. One name in a thousand paragraphs counts, so all of a document is read, and no sample."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import pyarrow as pa

from airflow_governance.classify import kinds_in_text
from airflow_governance.classify.classes.free_form import PERSONAL_TEXT
from airflow_governance.classify.classes.ordinary import PROSE
from airflow_governance.classify.layout.search import LayoutSearch
from airflow_governance.classify.switched_off import classify_without
from airflow_governance.classify.text.spans import Span, label, merged
from airflow_governance.datasets.files.text import TEXT_COLUMN
from airflow_governance.datasets.files.text_paragraphs import paragraphs
from airflow_governance.jobs.inspecting.detectors import detectors
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.findings import Finding
from airflow_governance.policy.vocabulary import class_of


class DocumentReading:
    """Notes what the paragraphs hold as they pass."""

    def __init__(self, workspace: Workspace) -> None:
        self._vocabulary, self._layout = workspace.policy.vocabulary, _layout_search(workspace)
        self._in_prose, self._in_layout = Counter[str](), Counter[str]()

    def passing(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            self._in_prose += kinds_in_text(batch[TEXT_COLUMN])
            spans = merged(self._layout.spans_in("".join(batch[TEXT_COLUMN].to_pylist())))
            self._in_layout += Counter(class_of(span.data_class) for span in spans)
            yield batch

    def findings(self) -> list[Finding]:
        """One for the whole, then one for each class in it."""
        vocabulary = self._vocabulary
        kinds = sorted({*self._in_prose, *self._in_layout} - vocabulary.switched_off)
        if not kinds:
            return [Finding(PROSE.name, None, 0.9, None, "no part of it names a person or holds an identifier")]
        reasons = {PERSONAL_TEXT.name: f"it holds {', '.join(kinds)}"} | {kind: self._reason(kind) for kind in kinds}
        return [
            Finding(
                kind, vocabulary.label(kind).classification, 0.95 if kind == PERSONAL_TEXT.name else 0.9, None, reason
            )
            for kind, reason in reasons.items()
            if kind not in vocabulary.switched_off
        ]

    def _reason(self, kind: str) -> str:
        count = self._in_prose[kind]
        return f"found in {count:,} of its paragraphs" if count else f"found in {self._in_layout[kind]:,} of its values"


def without_laid_out_values(
    workspace: Workspace, batches: Iterable[pa.RecordBatch], spared: Collection[str]
) -> Iterator[pa.RecordBatch]:
    """Replaces what `scrub` can't know from a sentence, such as the salaries in a table, by the names of classes."""
    search = _layout_search(workspace)
    for batch in batches:
        text = "".join(batch[TEXT_COLUMN].to_pylist())
        if spans := [span for span in search.spans_in(text) if class_of(span.data_class) not in spared]:
            pieces = paragraphs(_labelled(text, spans))
            # Any other column comes from the file's path, and has one value.
            columns = {
                name: pa.repeat(batch[name][0], len(pieces)) for name in batch.schema.names if name != TEXT_COLUMN
            }
            yield pa.record_batch({TEXT_COLUMN: pieces} | columns)
        else:
            yield batch


def _labelled(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end, data_class in merged(spans):
        # A number in JSON becomes a string.
        quote = '"' * text[max(start - 4, 0) : start].rstrip().endswith('":')
        pieces += [text[done:start], quote, label(class_of(data_class)), quote]
        done = end
    return "".join([*pieces, text[done:]])


def _layout_search(workspace: Workspace) -> LayoutSearch:
    classes, off = detectors(workspace), workspace.policy.vocabulary.switched_off
    return LayoutSearch(classes, lambda samples, table: classify_without(off, samples, table, classes))
