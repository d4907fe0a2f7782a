"""A DAG for each schedule of each contract in a folder."""

import inspect
import logging
import re
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from airflow.sdk import DAG, BaseOperator, Context
from airflow.sdk.exceptions import AirflowFailException

from airflow_governance.model.errors import UsageError
from airflow_governance.operators.base import as_list
from airflow_governance.operators.contract import ContractTestOperator
from airflow_governance.schedules.crons import crons_in

_EXTENSIONS = (".yaml", ".yml", ".json")
_LONGEST_ID = 200


class BrokenContractOperator(BaseOperator):
    """Stands in for the test of a contract whose schedules can't be read, and fails."""

    def __init__(self, *, problem: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.problem = problem

    def execute(self, context: Context) -> None:
        raise AirflowFailException(self.problem)


def contract_dags(
    folder: str | Path,
    *,
    schedule: Any = None,
    prefix: str = "contract_",
    dag_arguments: Mapping[str, Any] | None = None,
    exclude: Sequence[str] = (),
    **test_arguments: Any,
) -> list[DAG]:
    """A DAG for each cron schedule of each contract in the folder, at any depth. Airflow finds them by itself.

    :param folder: A relative path starts at the folder of the file that calls this.
    :param schedule: For a contract that names none. By default its DAG runs when it is triggered.
    :param prefix: Starts each DAG's id, which goes on with the file's name.
    :param dag_arguments: For each DAG, such as `default_args`.
    :param test_arguments: Like `exclude`, for each ContractTestOperator.
    """
    caller = Path(inspect.stack(context=0)[1].filename)
    root, dags = (caller.parent / folder).absolute(), dict[str, DAG]()

    def new_dag(name: str, when: Any, *tags: str) -> DAG:
        stem = re.sub(r"[^\w-]+", "_", prefix + name)[:_LONGEST_ID]
        # Airflow would refuse all DAGs of the file if two had one id.
        dag_id = next(each for number in count(1) if (each := stem + f"_{number}" * (number > 1)) not in dags)
        options = {"catchup": False, **(dag_arguments or {})}
        options["tags"] = [*options.get("tags", ()), "contract", *tags]
        return dags.setdefault(dag_id, DAG(dag_id, schedule=when, **options))

    for path in _contract_files(root):
        name = str(path.relative_to(root).with_suffix("")).removesuffix(".odcs")
        try:
            crons = crons_in(path)
        except UsageError as error:
            problem = f"The contract {path} has no schedule, because {error}"
            logging.getLogger(__name__).error(problem)
            with new_dag(name, "@daily", "broken"):
                BrokenContractOperator(task_id="test", problem=problem)
            continue
        for number, (cron, others) in enumerate(crons.items() or [(schedule, [])]):
            with new_dag(f"{name}__{cron.replace('*', 'x')}" if number else name, cron):
                ContractTestOperator(
                    task_id="test", contract=str(path), exclude=as_list(exclude) + others, **test_arguments
                )
    return list(dags.values())


def _contract_files(root: Path) -> list[Path]:
    # Kubernetes keeps a second copy of a mounted folder's files in a hidden one.
    visible = (path for path in root.rglob("*") if not any(part[0] == "." for part in path.relative_to(root).parts))
    if files := sorted(path for path in visible if path.suffix.lower() in _EXTENSIONS and not path.is_dir()):
        return files
    raise UsageError(f"There is no contract in {root}: no file there ends in {', '.join(_EXTENSIONS)}.")
