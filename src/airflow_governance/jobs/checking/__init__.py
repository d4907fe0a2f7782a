"""What follows the checks of a contract or of data rules: failed rows, reports and history."""

from airflow_governance.jobs.checking.run import Checking
from airflow_governance.jobs.checking.tested import Judged, Tested

__all__ = ["Checking", "Judged", "Tested"]
