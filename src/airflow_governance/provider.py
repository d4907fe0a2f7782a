"""What Airflow's provider discovery reads. It runs while Airflow is being imported, so it is plain data."""

from typing import Any

from airflow_governance import __version__


def _option(description: str, example: str) -> dict[str, Any]:
    return {"description": description, "version_added": "0.1.0", "type": "string", "example": example, "default": ""}


def get_provider_info() -> dict[str, Any]:
    return {
        "package-name": "airflow-provider-governance",
        "name": "Governance",
        "description": "Find sensitive data, follow it through every task, and let only protected copies out.",
        "versions": [__version__],
        "cli": ["airflow_governance.cli.airflow_group.get_cli_commands"],
        "connection-types": [
            {
                "connection-type": "governance_catalog",
                "hook-class-name": "airflow_governance.hooks.catalog.CatalogHook",
                "hook-name": "Governance catalog",
                "ui-field-behaviour": {
                    "relabeling": {"schema": "PostgreSQL database"},
                    "placeholders": {"extra": '{"sslmode": "require"}'},
                },
            },
            {
                "connection-type": "governance_keys",
                "hook-class-name": "airflow_governance.hooks.keys.KeysHook",
                "hook-name": "Governance keys",
                "ui-field-behaviour": {
                    "hidden-fields": ["host", "schema", "login", "port", "extra"],
                    "relabeling": {"password": "Keys"},
                    "placeholders": {"password": "The password that `governance key generate` prints"},
                },
            },
        ],
        "config": {
            "governance": {
                "description": "Where the catalog, the keys and the policy are, and which tasks are followed.",
                "options": {
                    "catalog_conn_id": _option(
                        "The connection to the PostgreSQL database that holds the catalog. "
                        "If empty, the catalog is the SQLite file ``$AIRFLOW_HOME/governance/catalog.db``.",
                        "governance_catalog",
                    ),
                    "keys_conn_id": _option(
                        "The connection that holds the keys. If empty, they are in ``$AIRFLOW_HOME/governance/keys``.",
                        "governance_keys",
                    ),
                    "capture": _option(
                        "Whether the lineage of other tasks is recorded: True, False, or patterns of DAG ids apart by "
                        "commas, with ``!`` before those to leave out. If empty, it is recorded for all.",
                        "!legacy_*, !sandbox",
                    ),
                    "policy": _option(
                        "The policy file. In a task, a relative path starts at the DAG's bundle. "
                        "If empty, the built-in policy applies alone.",
                        "/opt/airflow/dags/policy.yaml",
                    ),
                },
            }
        },
    }
