"""Capture sees our own SQL when a task's code calls us. It only reads."""

import pytest

from airflow_governance import Table, frames
from tests.rules.counting import ENGINES
from tests.support.tasks import run_python


@pytest.mark.parametrize("store", ENGINES[2:], indirect=True)
def test_a_table_that_we_read_in_a_task_gains_no_lineage(site, store):
    table = store.put({"ssn": ["312-58-7741", "423-11-9082"], "plain": ["a", "b"]})
    site.profile(table)
    for read in (
        lambda: site.hook.attach_rule("key", table, bind={"value": "plain"}),
        lambda: site.hook.test_rule("plain matches_regex 'a' AND plain in_reference_column ssn", table),
        lambda: frames.read(Table("things", "db", where="plain = 'a'")),
    ):
        run_python(read)
        assert site.tagged(table) == {"ssn": {"ssn"}}
        assert site.hook.lineage(table).upstream == ()
