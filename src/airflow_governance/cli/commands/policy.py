"""The commands for the policy file."""

import json
from argparse import Namespace
from pathlib import Path

from airflow_governance.cli.output import Output
from airflow_governance.hooks.settings import setting
from airflow_governance.model.errors import UsageError
from airflow_governance.policy import load_policy
from airflow_governance.policy.schema import json_schema
from airflow_governance.reports.terminal import plain


def policy_check(arguments: Namespace, output: Output) -> None:
    path = arguments.file or arguments.policy or setting("policy")
    if not path:
        raise UsageError("There is no policy file to check. Name one, or set [governance] policy.")
    policy = load_policy(Path(path).expanduser())
    notes, summary = list(policy.notes()), policy.summary()
    contents = ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in summary.items() if count)
    output.show(
        [*(plain(note, "yellow") for note in notes), plain(f"{path} is valid ({contents or 'empty'}).", "bold")]
    )
    output.answer({"valid": True, "version": policy.version, **summary, "notes": notes})


def policy_schema(arguments: Namespace, output: Output) -> None:
    schema = json_schema()
    output.show(map(plain, json.dumps(schema, indent=2).splitlines()))
    output.answer(schema)
