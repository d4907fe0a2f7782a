"""A large table of PostgreSQL is counted and drawn from by the server."""

import pytest

from airflow_governance.datasets.databases.postgres_survey import survey_in_postgres
from airflow_governance.datasets.survey import survey
from airflow_governance.jobs.opening import opened
from airflow_governance.model.sources import Table

TABLE = """
    create type mood as enum ('', 'fine');
    create table t as select n, n::text as "100%", '' as blank, null::int as nothing, ''::char(2) as padded,
        case when n = 59999 then 'kim@example.org' else '' end as rare, case when n % 20 = 0 then n end as sparse,
        (array['', 'fine'])[n % 2 + 1]::mood as mood, md5(n::text)::uuid as uuid, jsonb_build_object('n', n) as doc,
        n / 2.0 as exact, array[n] as list, n % 2 = 0 as flag, n::float4 as float, '\\x00'::bytea as bytes,
        date '9999-12-31' as day, now() as moment, n::numeric(9, 2) as amount,
        case when n = 59998 then 'infinity' else date '2025-01-01' end as until,
        case when n = 59997 then 'NaN' else 1.5 end::numeric(4, 2) as odd
    from generate_series(1, 60000) n
"""


@pytest.mark.parametrize("where", [None, "n > 5000 or n < 0 -- most"])
def test_it_gives_what_a_pass_over_all_rows_does(site, postgres, where):
    site.connect("db", postgres).run(TABLE)
    with opened(site.hook.workspace(), Table("t", "db", where)) as dataset:
        drawn, passed = survey_in_postgres(dataset, 500), survey(dataset.batches(), 500)
        assert survey_in_postgres(dataset, 500) == drawn
    assert drawn.rows == passed.rows
    for one, other in zip(drawn.columns, passed.columns, strict=True):
        assert vars(one) | {"sample": len(one.sample)} == vars(other) | {"sample": len(other.sample)}
    samples = {column.name: column.sample.to_pylist() for column in drawn.columns}
    assert samples["rare"] == ["kim@example.org"]
    assert samples["100%"] == list(map(str, samples["n"]))
    for name in ("n", "sparse"):
        assert {(each - 1) // 10000 for each in samples[name]} == {*range(6)}
