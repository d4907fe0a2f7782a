"""From the arguments that many commands share to what jobs take."""

from argparse import Namespace
from dataclasses import replace

from airflow_governance.cli.output import Output
from airflow_governance.hooks.installation import Installation
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.sources import File, Source, parse_source


def workspace_of(arguments: Namespace, output: Output) -> Workspace:
    return Installation().workspace(arguments.policy, progress=output.progress)


def source_of(text: str, arguments: Namespace) -> Source:
    source = parse_source(text)
    return with_file_options(source, arguments) if isinstance(source, File) else source


def with_file_options(file: File, arguments: Namespace) -> File:
    delimiter = "\t" if arguments.delimiter == r"\t" else arguments.delimiter
    options = {name: getattr(arguments, name) for name in ("format", "header", "encoding", "sheet", "all_rows")}
    return replace(file, delimiter=delimiter, **options)
