"""What the commands that run checks share."""

from argparse import Namespace
from typing import Any

from airflow_governance.cli.output import Output
from airflow_governance.model.checks import CheckRun, Reporting
from airflow_governance.model.limits import SHOWN_ROWS
from airflow_governance.model.sources import File, parse_source
from airflow_governance.reports.checks_text import check_tables


def reporting_of(arguments: Namespace) -> Reporting:
    return Reporting(
        arguments.junit and File(arguments.junit),
        arguments.exceptions and parse_source(arguments.exceptions),
        SHOWN_ROWS if arguments.failed_rows is None else arguments.failed_rows,
        arguments.audience,
    )


def conclude(run: CheckRun, output: Output, **more_json: Any) -> None:
    output.show(check_tables(run))
    output.answer(run.to_json(with_rows=True) | more_json)
    run.raise_unless_passed()
