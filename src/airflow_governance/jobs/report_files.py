"""Write a report as one file."""

import json
import posixpath
from collections.abc import Sequence
from typing import ClassVar

from airflow_governance.datasets.files.storage import Place
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import CheckRun
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.partitions import may_share_files
from airflow_governance.model.results import ProfileResult
from airflow_governance.model.sources import File, Source


class _Report:
    """It is made before the work, so that a wrong name doesn't waste a long read."""

    extensions: ClassVar[tuple[str, ...]]

    @quotes_no_data
    def __init__(self, workspace: Workspace, target: Source, sources: Sequence[Source] = ()) -> None:
        endings = " or ".join(self.extensions)
        if not isinstance(target, File):
            raise UsageError(f"A report is a file: a path or URI that ends in {endings}.")
        self._file_systems = workspace.file_systems
        self._place = Place.of(target, self._file_systems).real
        self._extension = posixpath.splitext(self._place.path)[1].lower()
        if (".html" if self._extension == ".htm" else self._extension) not in self.extensions:
            raise UsageError(f"The name of the report {self._place} has to end in {endings}.")
        if "{table}" in target.path or "{schema}" in target.path:
            raise UsageError("A report's name takes no {table} or {schema}. In a mapped task, use {{ ti.map_index }}.")
        self.refuse_inside(sources)

    def refuse_inside(self, sources: Sequence[Source]) -> None:
        for place in (Place.of(each, self._file_systems).real for each in sources if isinstance(each, File)):
            if place.scheme == self._place.scheme and may_share_files(place.path, self._place.path):
                raise UsageError(f"The report {self._place} is the source or lies inside it. Write it elsewhere.")

    def _publish(self, content: bytes) -> str:
        with self._place.publishing() as file:
            file.write(content)
        return self._place.uri


class ReportFile(_Report):
    extensions = (".html", ".json")

    @quotes_no_data
    def write(self, results: Sequence[ProfileResult]) -> str:
        """Publish it whole, and give its URI."""
        if self._extension == ".json":
            text = json.dumps([result.to_json() for result in results], indent=2, allow_nan=False) + "\n"
        else:
            from airflow_governance.reports.html import profile_page

            text = profile_page(results)
        return self._publish(text.encode(errors="backslashreplace"))


class JUnitFile(_Report):
    extensions = (".xml",)

    @quotes_no_data
    def write(self, run: CheckRun) -> str:
        from airflow_governance.reports.junit import junit_xml

        return self._publish(junit_xml(run))
