"""Give the stack in docker/ its made-up data: a shop behind `crm`, a bucket behind `lake`, and a file of patients.

usage: python fill_stack.py DATA_FOLDER
"""

import sys
from pathlib import Path

import sqlalchemy as sa
from patients import write_patients
from shop_data import write_shop

from airflow_governance.hooks import connections


def main(data: Path) -> None:
    crm = connections.database("crm").engine
    if not sa.inspect(crm).has_table("customers"):
        write_shop(crm)
    connections.file_system("s3", "lake").makedirs("lake", exist_ok=True)
    write_patients(data / "incoming" / "patients.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
