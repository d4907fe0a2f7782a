"""Many rules on one dataset, which is read only once."""

from contextlib import contextmanager

from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.rules.binding import BoundRule
from airflow_governance.jobs.rules.reading import only_columns
from airflow_governance.model.sources import as_source
from airflow_governance.quality.patterns import Unportable
from airflow_governance.quality.rules.bindings import Bindings
from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.sql import Sql, column, lift_windows, source_with

ENGINES = ("csv", "parquet", "sqlite", "postgres", "mariadb")


class Counter:
    def __init__(self, workspace, dataset, read):
        self.workspace, self.dataset, self.read = workspace, dataset, read
        self.left_the_database = []

    def application(self, rule, **bindings):
        bound = BoundRule.to(self.dataset, "rule", read_rule(rule), Bindings.of(**bindings))
        return bound.applied(self.workspace, self.read.readings, None)

    def outcome(self, rule, **bindings):
        def fallback():
            self.left_the_database.append(rule)
            return self.read.fallback()

        outcome, _ = self.application(rule, **bindings).run(self.read.engine, fallback)
        assert outcome.problem is None, rule
        return outcome

    def verdicts(self, rule, **bindings):
        """A letter for each row, in the order of the column `n`: True, False or Unknown."""
        compiled = self.application(rule, **bindings).compiled
        letter = Sql("CASE WHEN :unknown THEN 'U' WHEN :not_met THEN 'F' ELSE 'T' END", **vars(compiled)).tree()
        lift_windows(letter, windows := [])
        sql = Sql(f"SELECT :n, :letter FROM {source_with(windows)}", n=column("n"), letter=letter, columns=windows)
        try:
            rows = self.read.engine.run(sql)
        except Unportable:
            self.left_the_database.append(rule)
            rows = self.read.fallback().run(sql)
        return "".join(letter for _, letter in sorted(rows, key=lambda row: int(row[0])))


@contextmanager
def counting(store, columns):
    numbered = {"n": list(range(len(next(iter(columns.values()))))), **columns}
    workspace = store.site.hook.workspace()
    with (
        opened(workspace, as_source(store.put(numbered))) as dataset,
        only_columns(workspace, dataset, list(numbered), None) as read,
    ):
        yield Counter(workspace, dataset, read)
