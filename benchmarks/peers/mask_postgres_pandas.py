"""Masking a table as a careful user writes it by hand. usage: python mask_postgres_pandas.py SOURCE_URL TARGET_URL"""

import hmac
import os
import sys

import pandas as pd
import sqlalchemy as sa

source, target = (sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:")) for url in sys.argv[1:3])
key = os.urandom(64)
people = pd.read_sql("select * from people", source, parse_dates=["birth_date"])
for name in ("email", "phone", "ssn", "card", "ip"):
    people[name] = people[name].map(lambda v: hmac.digest(key, v.encode(), "sha256").hex()[:32], na_action="ignore")
for name in ("first_name", "last_name", "street", "city", "notes"):
    people[name] = people[name].where(people[name].isna(), "####")
people["birth_date"] = people["birth_date"].dt.to_period("Y").dt.start_time.dt.date
people["zip"] = people["zip"].str[:3]
people.to_sql("people", target, index=False, chunksize=10_000)
