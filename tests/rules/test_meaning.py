"""What rules mean, row by row, in each engine. T is met, F is not met, and U is not met for being unknown."""

import datetime as dt
from decimal import Decimal

import pytest

from tests.rules.counting import ENGINES, counting

pytestmark = pytest.mark.parametrize("store", ENGINES, indirect=True)


def assert_verdicts(store, columns, table):
    expected = {line.strip()[len(line.split()[0]) :].strip(): line.split()[0] for line in table.strip().splitlines()}
    with counting(store, columns) as counter:
        assert {rule: counter.verdicts(rule) for rule in expected} == expected


def test_logic_and_nulls(store):
    columns = {"a": [1, 1, 1, 0, 0, 0, None, None, None], "b": [1, 0, None] * 3, "Home Town": ["x", "", " "] * 3}
    assert_verdicts(
        store,
        columns,
        """
        TFUFFFUFU  a = 1 AND b = 1
        TTTTFUTUU  a = 1 or B = 1
        FFFTTTUUU  NOT a = 1
        TTTFTFUUU  a = 1 OR a = 0 AND b exists AND b = 0
        TFUTTTTTT  IF a = 1 THEN b = 1
        TFUFTUFTU  If a = 1 Then b = 1 Else b = 0
        TFUFTUFFT  IF a = 1 THEN b = 1 ELSE IF a = 0 THEN b = 0 ELSE b NOT exists
        TFUFTUTTT  (IF a = 1 THEN b = 1) AND (IF a = 0 THEN b = 0)
        TTTTTTFFF  a exists
        FFFFFFTTT  a IS NULL AND a = null AND a = '' AND NOT a IS NOT NULL
        TFTTFTTFT  "Home Town" exists AND [home town] exists AND `HOME TOWN` exists AND home_town exists
        TFFTFFTFF  trim(home_town) exists
        TTTFFFTTT  a in_reference_list {1, null}
        FFFTTTUUU  a NOT IN (1, 2)
        TTTFFFTTT  coalesce(a, 1) = 1
        TTTFFFUUU  a = true AND a = 'true' AND a NOT IN {'false'}
        TTUFTUUUU  a = greatest(a, b)
        TFUTTUUUU  a = least(a, b)
        """,
    )


def test_numbers(store):
    columns = {
        "i": [7, -7, 0, 2, None],
        "price": [Decimal(each) for each in ("0.10", "19.99", "2.50", "-2.50", "100000000.10")],
        "f": [0.3, 59.97, 2.675, 1e-12, -0.5],
        "id": [9007199254740993, 9007199254740992, 1, 2, 3],
        "t": ["12", " 1.5 ", "1e3", "abc", "1,5,0"],
    }
    assert_verdicts(
        store,
        columns,
        """
        TFFFU  i / 2 = 3.5
        TFUTU  1 / i > 0
        UUUUU  i / 0 = 0 OR i % 0 = 0
        FTFFU  i % 4 = -3
        TFFFU  1 + i * 2 - -1 = 16
        TTFFU  -i ^ 2 = -49
        TUFFU  round(sqrt(i), 2) = 2.65
        TUUTU  ln(i) > 0.6 AND exp(ln(i)) < 7.001
        UUTUU  power(i, 1000) = 0
        TTUTU  power(i, -1) * i = 1
        TTFFF  price * 3 = f
        FFTFT  price * 3 > f
        TTTTT  price % 0.01 = 0 AND price * 100 = floor(price * 100) AND price * 100 = ceil(price * 100)
        FFFFT  price - 100000000 = 0.1
        FFFFF  price - 100000000 = 0.11
        FFTTF  abs(round(price)) = 3
        FFTFF  round(f, 2) = 2.68
        FTFFF  round(f, -1) = 60
        FFFTF  trunc(price) = -2 AND floor(price) = -3 AND ceiling(price) = -2 AND sign(price) = -1
        TTTTF  f * 2 > 0
        TFTFF  price between 0.1 and 2.5
        TFFFF  id = 9007199254740993
        FTTFF  id in_reference_list {9007199254740992, 1}
        TFFFF  id = '9007199254740993' AND len(id) = 16
        TFTUU  t > 10
        TTTFF  t is_numeric
        FTFUU  IF t > 10 THEN i < 0
        FTFTT  IF t is_numeric AND t > 10 THEN i < 0
        FTUFT  IF 1 / i > 0 THEN i < 0
        FTTUU  t <> 12
        TTTTU  i is_numeric
        TTFFF  t <> i AND n < 2 OR n = 1
        """,
    )


def test_text_is_compared_by_its_characters(store):
    columns = {
        "s": ["abc", "ABC", "abc ", "Äbç😀", "o'x\\_%", "Straße\n"],
        "code": ["007", "7", "123-ABC", "123-AbC", "12-ABC", "123-ABÇ"],
    }
    assert_verdicts(
        store,
        columns,
        r"""
        TFFFFF  s = 'abc'
        TFFFTF  s IN {'abc', 'o''x\\_%'}
        FFFFTF  s = 'o\'x\_%' AND s contains '_%' AND s contains '\\'
        FTFFFT  s < 'a'
        TFTFFF  s contains 'bc'
        TFTFFF  s starts_with 'a'
        TFFFFF  s ends_with 'c'
        TTTFFF  lcase(rtrim(s)) = 'abc'
        FFFTFT  ucase(s) = 'ÄBÇ😀' OR left(upper(s), 7) = 'STRASSE'
        FFTTFF  len(s) = 4
        FFFTFF  right(s, 1) = '😀' AND substring(s, 3, 1) = 'ç' AND index(s, 'ç') = 2 AND substr(s, 4) = '😀'
        TTTTTT  right(s, 0) = '' AND right(s, 99) = s AND index(s, '#') = -1 AND ltrim(' ' + s) = s
        UUUUUU  substring(s, 0, 1) = 'a' OR len(left(s, -1)) = 0
        FFTTFT  substring_before(code, '-') = '123'
        FFTFTF  substring_after(code, '-') = 'ABC'
        TFFFFF  replace(s, 'b', '') || code = concat('a', 'c', '007')
        FTFFFF  code = '7'
        TTUUUU  code = 7
        FFTFFF  code matches_format '999-AAA'
        FFTTFT  code matches_format '999-xxx'
        TFFFFF  s matches_regex '[a-c]+'
        TFTFFF  s matches_regex '^a'
        TFFFFF  s matches_regex '[ce]$'
        TTFFFF  code matches_regex '^\d+$' AND code matches_regex '\\d+'
        """,
    )


def test_dates(store):
    columns = {
        "d": [dt.date(2024, 1, 31), dt.date(2024, 2, 29), dt.date(1969, 12, 28), dt.date(9999, 12, 31), None],
        "ts": [dt.datetime(2024, 1, 31, 12, 30, 15, 900000), *[dt.datetime(2024, 3, 1)] * 3, None],
        "iso": ["2024-01-31", "2023-02-29", "1969-12-28T00:00:00", "soon", None],
        "us": ["1/31/2024", "03/01/2024", "12/28/1969", "10/13/2024", None],
        "either_way": ["01/02/2024", "02/01/2024", "03/04/2024", "04/03/2024", None],
        "named": ["31-JAN-2024", "29-February-2024", "1-dec-1969", "31-04-2024", "1-Janx-2024"],
        "zoned": [f"2024-03-01{each}" for each in ("T02:00:00+02", " 05:30:00.5+05:30", "T00:00:00Z")]
        + ["2024-02-29 23:30:00-0030", "2024-03-01"],
        "never": [None] * 5,
        "packed": [20240131, 20240229, 19691228, 20241301, 2024131],
    }
    assert_verdicts(
        store,
        columns,
        """
        FTFTU  d > '2024-01-31'
        TFFFU  d = datevalue('2024-01-31') AND d = '2024-01-31' AND d in_reference_list {'2024-01-31'}
        TFFFU  d = date(ts) AND ts = timestampvalue('2024-01-31 12:30:15') AND ts = '2024-01-31T13:30:15+01:00'
        TFFFU  hours(ts) = 12 AND minutes(ts) = 30 AND seconds(ts) = 15
        FFTFU  year(d) = 1969 AND month(d) = 12 AND day(d) = 28 AND weekday(d) = 1
        FTFFU  datediff(ts, d) = 1 AND ts - d = 1 AND d + 1 = ts AND ts - 1 = d AND adddays(d, 1) = ts
        TFFUU  addmonths(d, 1) = '2024-02-29'
        FTFFU  addyears(d, -1) = '2023-02-28'
        TTTFF  d + 1 exists
        TTTFU  d < date() AND d < now()
        TTTTU  d matches_format '9999-99-99' AND d is_date AND NOT d is_numeric
        TFTFU  iso is_date
        TUTUU  iso >= d
        TFTFU  iso = d
        TFTFU  us = d
        TTFTU  us >= '2024-01-31' AND us is_date
        UUUUU  either_way > us OR either_way >= either_way
        FTFFU  month(datevalue(either_way, 'DD/MM/YYYY')) = 1
        TFFFU  month(datevalue(either_way, '%mm/%dd/%yyyy')) = 1
        TTTFF  named is_date 'DD-MON-YYYY'
        TTFUU  datevalue(named, 'dd-mmm-yyyy') = d
        TTTTT  zoned = '2024-03-01' AND day(zoned) = 1
        UUUUU  never + 1 > d OR d - never > 3 OR never > 1
        TTTFF  packed is_date 'YYYYMMDD'
        TFFFU  timestampvalue(us + ' 7:05', 'MM/DD/YYYY HH:MM') = '2024-01-31 07:05'
        """,
    )


def test_amounts_and_dates_as_a_spreadsheet_shows_them(store):
    columns = {
        "plain": ["1200", "-3.25", "7", "0.5"],
        "dollars": ["$1,200", "($3.25)", "$ 7", "€0.5"],
        "euros": ["1.200 €", "3,25- €", "7 €", "0,5 €"],
        "unclear": ["1.200", "3", "7", "15"],
        "day": ["2024-01-31", "2024-09-03", "2024-05-01", "2024-03-02"],
        "named": ["31-JAN-2024", "Sept. 3rd, 2024", "1 May 2024", "2 Marsh 2024"],
        "clock": ["Jan 31, 2024 12:00 AM", "Sep 3, 2024 12:00 PM", "1 May 2024 11:59:59 pm", "2 Mar 2024 13:00 PM"],
        "serial": ["45322", "45538", "45413", "1"],
    }
    assert_verdicts(
        store,
        columns,
        """
        TTTU  dollars >= plain AND dollars <= plain
        TTTT  euros >= plain AND euros <= plain
        UTTT  unclear + 0 > 2
        TTTU  named >= day AND named <= day
        TTTU  clock >= day
        FTFU  hours(clock) = 12
        FFTU  hours(clock) = 23
        TTTF  adddays('1899-12-30', serial) = day
        """,
    )


def test_numbers_in_other_spellings(store):
    columns = {"de": ["12,5", "9,75", "100", "-0,5"], "big": ["1,234.50", "999", "12,000", "1,000,000"]}
    columns |= {
        "money": ["$1,234.50", "999 €", "12 kg", "-£5"],
        "dots": ["1.234,50", "999", "12.000", "1.000.000,0"],
        "gaps": ["1 234,5", "999,00", "12\xa0000", "1,5"],
    }
    assert_verdicts(
        store,
        columns | {"either_way": ["1,234", "12,345", "2,000", "7,500"], "yes": ["True", "false", "TRUE", "?"]},
        """
        TFTF  de > 10 AND trim(de) > 10
        TTTT  de is_numeric AND big > de
        TFTT  big > 1000
        TTTT  dots = big
        TTUF  val(money, '.') = big
        TTTF  gaps = big
        UUUU  either_way > 2 OR either_way > de
        FTFT  val(either_way, ',') > 2
        FTFT  val(either_way, '.') > 2000
        TFTU  yes = true
        TFTF  yes = 'true'
        """,
    )


def test_repeats(store):
    long = "x" * 3000
    columns = {"s": ["a", "A", "a ", "b", "b", None, None, long + "1", long + "2"], "k": [1, 1, 1, 2, 3, 4, 4, 5, None]}
    assert_verdicts(
        store,
        columns,
        """
        TTTFFUUTT  s unique
        FFFFFUUTT  lcase(trim(s)) unique
        TTTTTFFTT  (s, k) unique
        TTTFFFFFU  k occurs > 2
        TTTTTFFTU  IF k > 3 OR k NOT exists THEN k unique ELSE s exists
        """,
    )
    with counting(store, columns) as counter:
        assert counter.outcome("k = 1 OR s unique").counts == {
            "rows": 9,
            "met": 5,
            "not_met": 4,
            "unknown": 2,
            "exempt": None,
        }


def test_what_a_database_cannot_do_is_done_beside_it(store):
    with counting(store, {"f": [2.5, 7.0, 1e65], "s": ["é", "1", "x"]}) as counter:
        assert counter.outcome(r"s matches_regex '\pL'").met == 2
        assert counter.outcome("tostring(f * 2) in {'5', '14'}").met == 2
        assert counter.outcome("f * f * f * f * f > 100").met == 2
        assert counter.outcome("trim(" * 35 + "s" + ")" * 35 + " = 'x'").met == 1
