"""Made-up patients."""

import csv
from pathlib import Path

from faker import Faker


def write_patients(path: Path, count: int = 500) -> None:
    fake = Faker("en_US")
    fake.seed_instance(1)
    rows = [
        {
            "patient_id": number,
            "name": fake.name(),
            "born": fake.date_of_birth(minimum_age=1, maximum_age=95),
            "ssn": fake.ssn(),
            "contact": fake.safe_email(),
            "address": fake.street_address(),
            "zip": fake.zipcode(),
            "ward": fake.random_element(["A1", "A2", "B1", "ICU"]),
            "cost": f"{fake.pyfloat(min_value=40, max_value=9000):.2f}",
        }
        for number in range(1, count + 1)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
