"""Definitions as MySQL spells them and MariaDB, which the other tests run on, does not."""

from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.checks import checks_of
from airflow_governance.datasets.databases.reflection import ReflectedTable
from airflow_governance.datasets.databases.rules import TableRules
from airflow_governance.datasets.databases.schemas.blueprint import Role
from airflow_governance.datasets.databases.schemas.translation import Translation
from airflow_governance.datasets.databases.schemas.written_blueprints import written_blueprint
from airflow_governance.datasets.databases.slots import Slot

STATEMENT = """CREATE TABLE `t` (
  `n` int DEFAULT NULL /*!80023 INVISIBLE */,
  `tier` varchar(20) DEFAULT '/*!1 x */',
  CONSTRAINT `loose` CHECK ((`n` < 0)) /*!80016 NOT ENFORCED */,
  CONSTRAINT `listed` CHECK ((`tier` in (_utf8mb4'basic',_utf8mb4'gold')))
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4
/*!50100 PARTITION BY HASH (`n`)
PARTITIONS 2 */"""
TYPES = {"n": sa.Integer(), "tier": sa.String(20)}


@pytest.fixture
def reflection():
    database = SimpleNamespace(dialect="mysql")
    return SimpleNamespace(database=database, create_statement=lambda *place: ddl.uncommented(STATEMENT))


def test_clauses_in_versioned_comments_are_kept(reflection):
    made = written_blueprint(reflection, "db", "t").create_table(str)
    for clause in ("INVISIBLE", "'/*!1 x */'", "NOT ENFORCED", "PARTITIONS 2"):
        assert clause in made


def test_only_an_enforced_check_binds_a_mask(reflection):
    checks = checks_of(reflection, ReflectedTable("db", "t", None, TYPES), {})
    assert {name: each.choices for name, each in checks.items()} == {"tier": ("basic", "gold")}


def test_only_an_enforced_check_carries_over(reflection):
    rules = TableRules(tuple(Slot(*each, "mysql") for each in TYPES.items()), ())
    blueprint, remarks = Translation(written_blueprint(reflection, "db", "t"), rules, "mysql", "sqlite", str).result()
    assert ["IN ('basic', 'gold')" in part.sql for part in blueprint.parts if part.role is Role.CHECK] == [True]
    assert [each.name for each in remarks] == ["t.loose", "t"]
