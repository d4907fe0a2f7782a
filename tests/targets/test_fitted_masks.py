"""For a table, the built-in policy picks a mask that fits."""

import pytest

from airflow_governance import Table

SSNS, NAMES = ["312-58-7741", "423-11-9082"], ["Maria", "James"]


@pytest.mark.parametrize(
    ("column", "values", "mask"),
    [
        ("email varchar(60) not null unique", ["kim@example.org", "lee@example.org"], "hash"),
        ("phone varchar(20) not null unique", ["+1 415 555 2671", "911"], "hash(length=16)"),
        ("ssn char(11) not null unique", SSNS, "encrypt_format"),
        ("ssn char(11)", [*SSNS, "n/a"], "encrypt_format(unfit=nullify)"),
        ("ssn integer not null", [312587741, 423119082], "encrypt_format"),
        ("first_name varchar(3)", ["Ann", "Bob"], "nullify"),
        ("first_name varchar(40) not null unique", NAMES, "hash"),
        ("gender char(1) not null", ["M", "F", "F"], "replace(value=#)"),
        ("gender char(1) not null check (gender in ('F', 'M'))", ["M", "F", "F"], "replace(value=F)"),
        ("zip char(5) not null check (zip ~ '^[0-9]{5}$')", ["02151", "90210", "90210"], "replace(value=00000)"),
        ("salary integer not null", [52000, 61000], "replace"),
        ("salary integer not null check (salary > 0)", [52000, 61000], "replace(value=1)"),
    ],
)
def test_the_first_mask_that_fits_is_taken(site, pg, column, values, mask):
    name = column.split()[0]
    pg.run(f"create table copy ({column})")
    source = site.write("people.csv", "\n".join(map(str, [name, *values])))
    assert site.masks(source, target=Table("copy", "db")) == {name: mask}
    copied = [value for (value,) in pg.run("select * from copy")]
    assert len(copied) == len(values)
    assert len(set(copied)) == 1 or set(copied).isdisjoint(values)


def test_a_column_with_few_values_never_gets_a_token(site, pg):
    pg.run("create table copy (id integer, gender text, primary key (id, gender))")
    with pytest.raises(Exception, match="'gender': it is UNIQUE"):
        site.mask(site.write("people.csv", "id,gender\n1,M\n2,F\n3,F\n"), Table("copy", "db"))


def test_a_rules_mask_is_never_swapped(site, pg):
    pg.run("create table copy (ssn char(11))")
    site.rules("{when: {data_class: ssn}, mask: hash}")
    with pytest.raises(Exception, match="hash gives 35 characters"):
        site.mask(site.write("people.csv", "\n".join(["ssn", *SSNS])), Table("copy", "db"))
