import pytest

from airflow_governance.lineage.sql import without_literals


@pytest.mark.parametrize(
    ("dialect", "sql", "expected"),
    [
        ("postgres", "select \"A b\", 'Kim''s', -1.5e3, true from t", 'select "A b", ?, -?, ? from t'),
        (
            "postgres",
            r"select e'K\'im', u&'Kim', b'01', x'1f', n'Kim', 0x1F, 1_000, .5",
            "select ?, ?, ?, ?, ?, ?, ?, .?",
        ),
        ("postgres", "do $a$ Kim $$ Kim $a$; select $$Kim$$", "do ?; select ?"),
        ("postgres", "select /*+ Kim */ a/* K /* i */ m */b order /* Kim */ by c -- Kim", "select a b ORDER BY c"),
        ("postgres", "call p('Kim', 7); explain select 'Kim'", "call p(?, ?); explain select ?"),
        ("postgres", "select date '1980-01-02', %s, %(a)s", "select date ?, %s, %(a)s"),
        ("mysql", r"""replace into `t` values ("Kim", 'K\'im', 0xAB) # Kim""", "replace into `t` values (?, ?, ?)"),
        ("mysql", "select /*+ Kim */ 1 /*! Kim */", "select ?"),
        ("sqlite", 'select [a] from t where b = "Kim" or c = 0xAB', "select [a] from t where b = ? or c = ?"),
        ("snowflake", "select $$Kim$$ // Kim", "select ?"),
        ("bigquery", "select r'Kim', '''K'im''', b\"Kim\"", "select ?, ?, ?"),
        ("spark", "select 12L, 3.5BD", "select ?, ?"),
        ("oracle", "select q'[Kim's and Lee's]' from dual", "select ? from dual"),
        ("postgres", "select 'Kim", None),
        ("postgres", "select $a$ Kim", None),
        ("postgres", "select 1 /* Kim", None),
        ("", "select $$Kim$$", None),
    ],
)
def test_no_literal_or_comment_survives(dialect, sql, expected):
    assert without_literals(sql, dialect) == expected
