"""The command that copies a whole schema."""

from argparse import Namespace

from airflow_governance.cli.commands.inputs import workspace_of
from airflow_governance.cli.output import Output
from airflow_governance.jobs import mask_schema as masking
from airflow_governance.jobs.discover import Selection
from airflow_governance.model.schema_copies import Schema
from airflow_governance.reports.schema_text import schema_outcome, schema_plan


def mask_schema(arguments: Namespace, output: Output) -> None:
    result = masking.mask_schema(
        workspace_of(arguments, output),
        Schema(*arguments.source.split(":", 1)),
        Schema(*arguments.target.split(":", 1)),
        Selection(arguments.include, arguments.exclude),
        audience=arguments.audience,
        fail_on_strays=arguments.fail_on_strays,
        recreate=arguments.recreate,
        dry_run=arguments.dry_run,
        show_plan=lambda planned: output.show(schema_plan(planned)),
    )
    output.show(schema_outcome(result))
    output.answer(result.to_json())
