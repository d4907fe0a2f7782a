"""Write profiles as one file."""

import json
import posixpath
from collections.abc import Sequence

from airflow_governance.datasets.files.storage import Place
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.partitions import may_share_files
from airflow_governance.model.results import ProfileResult
from airflow_governance.model.sources import File, Source


class ReportFile:
    """It is made before the work, so that a wrong name doesn't waste a long read."""

    @quotes_no_data
    def __init__(self, workspace: Workspace, target: Source, sources: Sequence[Source]) -> None:
        if not isinstance(target, File):
            raise UsageError("A report is a file: a path or URI that ends in .html or .json.")
        self._place = Place.of(target, workspace.file_systems).real
        self._extension = posixpath.splitext(self._place.path)[1].lower()
        if self._extension not in (".html", ".htm", ".json"):
            raise UsageError(f"The name of the report {self._place} has to end in .html or .json.")
        if "{table}" in target.path or "{schema}" in target.path:
            raise UsageError("A report's name takes no {table} or {schema}. In a mapped task, use {{ ti.map_index }}.")
        for place in (Place.of(each, workspace.file_systems).real for each in sources if isinstance(each, File)):
            if place.scheme == self._place.scheme and may_share_files(place.path, self._place.path):
                raise UsageError(f"The report {self._place} is the source or lies inside it. Write it elsewhere.")

    @quotes_no_data
    def write(self, results: Sequence[ProfileResult]) -> str:
        """Publish it whole, and give its URI."""
        if self._extension == ".json":
            text = json.dumps([result.to_json() for result in results], indent=2, allow_nan=False) + "\n"
        else:
            from airflow_governance.reports.html import profile_page

            text = profile_page(results)
        with self._place.publishing() as file:
            file.write(text.encode(errors="backslashreplace"))
        return self._place.uri
