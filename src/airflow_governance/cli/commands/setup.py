"""The commands that set up an installation and look after its keys."""

import json
from argparse import Namespace
from dataclasses import asdict

from airflow_governance.cli.output import Output
from airflow_governance.hooks.installation import KEYS_CONN_TYPE, Installation
from airflow_governance.masks.keys import Keyring
from airflow_governance.model.errors import UsageError
from airflow_governance.reports import terminal


def init(arguments: Namespace, output: Output) -> None:
    installation = Installation()
    has_changed, has_new_key = installation.catalog.migrate(), installation.init_keys()
    where, keys = installation.catalog.where, installation.where_keys_are
    backup = " Back it up: without it, new tokens won't match old ones."
    lines = [
        f"The catalog at {where} is {'ready' if has_changed else 'up to date'}.",
        f"A first key is in {keys}.{backup}" if has_new_key else f"The keys in {keys} are unchanged.",
    ]
    output.show(map(terminal.plain, lines))
    output.answer({"catalog": where, "migrated": has_changed, "keys": keys, "new_key": has_new_key})


def doctor(arguments: Namespace, output: Output) -> None:
    # It loads the policy's engines, which the other commands here have no need of.
    from airflow_governance.cli.doctor.examinations import examine

    diagnoses = []
    for each in examine(arguments.policy):
        diagnoses.append(each)
        first, *rest = each.detail.splitlines()
        lines = [f"{'ok' if each.passed else 'FAILED':8}{each.name:9}{first}", *rest]
        output.show(terminal.plain(line, "" if each.passed else "red") for line in lines)
    failed = [each.name for each in diagnoses if not each.passed]
    output.answer({"passed": not failed, "checks": [asdict(each) for each in diagnoses]})
    if failed:
        raise UsageError(f"This machine is not ready. See above for: {', '.join(failed)}.")


def key_generate(arguments: Namespace, output: Output) -> None:
    _show_connection(Keyring.generate(), output)
    output.note("Store this as an Airflow connection, and name it in [governance] keys_conn_id.")


def key_rotate(arguments: Namespace, output: Output) -> None:
    installation = Installation()
    (keys, is_stored), where = installation.rotate_keys(), installation.where_keys_are
    if is_stored:
        output.show([terminal.plain(f"Added version {keys.newest} to {where}. Back the file up again.")])
        output.answer({"keys": where, "version": keys.newest})
    else:
        _show_connection(keys, output)
        output.note(f"This has the earlier versions and version {keys.newest}. Store it as {where}.")
    output.note(
        "`encrypt` uses the newest version. The other masks stay with theirs until `key_version` names another."
    )


def _show_connection(keys: Keyring, output: Output) -> None:
    connection = {"conn_type": KEYS_CONN_TYPE, "password": keys.serialize()}
    output.show([terminal.plain(json.dumps(connection))])
    output.answer(connection)
