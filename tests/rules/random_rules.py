"""Random rules, each with a plain Python function that evaluates it on a row. Its arithmetic is exact."""

import calendar
import datetime as dt
import math
import operator
import re
from decimal import Decimal
from fractions import Fraction

WORDS = ["a", "A", "ab", "ab ", " ab", "b-1", "12", "x'y", "a\\b", "%", "_", "é", "É", "😀", " "]
SIGNS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def random_table(random, rows):
    def column(make):
        return [None if random.random() < 0.12 else make() for _ in range(rows)]

    def day():
        return dt.date(2023, 12, 25) + dt.timedelta(random.choice([random.randint(0, 70), random.randint(-30000, 900)]))

    return {
        "whole": column(lambda: random.randint(-6, 12)),
        "money": column(lambda: Decimal(random.randint(-40, 200) * 5).scaleb(-2)),
        "real": column(lambda: random.randint(-30, 50) / 10),
        "digits": column(lambda: random.choice(["1", "2.50", "-3", "07", " 4 ", "n/a", "1e1", ""])),
        "word": column(lambda: random.choice([*WORDS, ""])),
        "Other Word": column(lambda: random.choice(WORDS)),
        "born": column(day),
        "typed": column(lambda: random.choice([str(day()), str(day()), str(day()), "2023-02-30"])),
    }


def strict(function, *parts):
    """Null if any part is."""

    def evaluate(row):
        values = [part(row) for part in parts]
        return None if None in values else function(*values)

    return evaluate


def lenient(convert):
    def converted(value):
        try:
            return convert(value)
        except ValueError:
            return None

    return converted


def cell(name):
    return lambda row: None if row[name] == "" else row[name]


def rounded(number, digits):
    return Fraction(math.floor(abs(number) * 10**digits + Fraction(1, 2)), 10**digits) * (-1 if number < 0 else 1)


def months_later(day, months):
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return dt.date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))


def connected(decisive, *truths):
    return decisive if decisive in truths else None if None in truths else not decisive


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class RandomRules:
    def __init__(self, random, rows):
        self.random, self.rows = random, rows

    def rule(self):
        (a, premise), (b, then), (c, otherwise) = (self.condition(2) for _ in range(3))
        names = [
            name
            for name in self.rows[0]
            if re.search(rf"(?<!other )(?<!in_reference_column )(?<!\[)\b{name}\b", a, re.I)
        ]

        def if_then(row, otherwise):
            if (truth := premise(row)) is None and all(cell(name)(row) is not None for name in names):
                return None
            return then(row) if truth else otherwise(row)

        return self.random.choice(
            [
                (a, premise),
                (f"IF {a} THEN {b}", lambda row: if_then(row, lambda row: True)),
                (f"if {a} then {b} else {c}", lambda row: if_then(row, otherwise)),
            ]
        )

    def condition(self, depth):
        if not depth or self.random.random() < 0.6:
            return self.test()
        (a, one), (b, other) = self.condition(depth - 1), self.condition(depth - 1)
        return self.random.choice(
            [
                (f"({a} AND {b})", lambda row: connected(False, one(row), other(row))),
                (f"({a} OR {b})", lambda row: connected(True, one(row), other(row))),
                (f"NOT {a}", strict(operator.not_, one)),
            ]
        )

    def test(self):
        sign, word = self.random.choice(list(SIGNS)), self.random.choice(WORDS)
        (name, value), (text, of_text) = self.column("whole", "word", "born", "digits"), self.text(2)
        if self.random.random() < 0.35:
            return self.applied(f"{{}} {sign} {{}}", SIGNS[sign], self.number(2), self.number(1))
        return self.random.choice(
            [
                self.applied(f"{{}} {sign} {{}}", SIGNS[sign], self.date(2), self.date(1)),
                self.applied(f"{{}} {sign} {{}}", SIGNS[sign], self.text(2), self.text(1)),
                self.applied("{} contains {}", operator.contains, self.text(2), self.text(0)),
                self.applied("{} starts_with {}", str.startswith, self.text(1), self.text(1)),
                self.applied("{} ends_with {}", str.endswith, self.text(1), self.text(1)),
                self.applied("{} between 0 and {}", lambda x, y: 0 <= x <= y, self.number(1), ("3", lambda row: 3)),
                self.applied("{} IN {{1, 2.5, -3}}", lambda x: x in (1, Fraction(5, 2), -3), self.number(1)),
                (f"{text} in_reference_list {{'ab', {quoted(word)}}}", strict(lambda x: x in ("ab", word), of_text)),
                (f"{text} matches_format 'aa'", strict(lambda x: bool(re.fullmatch("[a-z]{2}", x)), of_text)),
                (f"{text} matches_regex '^.?\\w'", strict(lambda x: bool(re.match(r".?\w", x, re.ASCII)), of_text)),
                (f"{text} exists", lambda row: bool(of_text(row))),
                (f"{name} NOT exists", lambda row: value(row) is None),
                (f"{name} occurs > 3", strict(lambda x: sum(value(each) == x for each in self.rows) > 3, value)),
                (f"{name} unique", strict(lambda x: sum(value(each) == x for each in self.rows) == 1, value)),
                ("digits is_numeric", strict(lambda x: lenient(Fraction)(x) is not None, cell("digits"))),
                ("typed is_date", strict(lambda x: x != "2023-02-30", cell("typed"))),
                (
                    "word in_reference_column [other word]",
                    strict(lambda x: x in self.values("Other Word"), cell("word")),
                ),
                ("whole in_reference_column money", strict(lambda x: x in self.values("money"), cell("whole"))),
            ]
        )

    def number(self, depth):
        if not depth:
            literal = self.random.choice(["0", "1", "2", "3", "0.1", "2.5", "-1"])
            name, value = self.column("whole", "money", "real", "digits")
            as_number = strict(lenient(lambda x: Fraction(str(x))), value)
            return self.random.choice([(literal, lambda row: Fraction(literal)), *[(f"val({name})", as_number)] * 2])
        x, y = self.number(depth - 1), self.number(self.random.randrange(depth))
        return self.random.choice(
            [
                x,
                self.applied("({} + {})", operator.add, x, y),
                self.applied("({} - {})", operator.sub, x, y),
                self.applied("({} * {})", operator.mul, x, y),
                self.applied("({} / {})", lambda a, b: Fraction(a) / b if b else None, x, y),
                self.applied("({} % {})", lambda a, b: a - b * int(Fraction(a) / b) if b else None, x, self.number(0)),
                self.applied("abs({})", abs, x),
                self.applied("floor({})", math.floor, x),
                self.applied("ceil({})", math.ceil, x),
                self.applied("round({}, 1)", lambda a: rounded(a, 1), x),
                self.applied("least({}, {})", min, x, y),
                self.applied("len({})", len, self.text(depth - 1)),
                self.applied("index({}, {})", str.find, self.text(depth - 1), self.text(0)),
                self.applied("month({})", lambda day: day.month, self.date(depth - 1)),
                self.applied("weekday({})", lambda day: day.isoweekday() % 7 + 1, self.date(depth - 1)),
                self.applied("datediff({}, {})", lambda a, b: (a - b).days, self.date(depth - 1), self.date(0)),
            ]
        )

    def text(self, depth):
        if not depth:
            word = self.random.choice([each for each in WORDS if not each.isdigit()])
            return self.random.choice([(quoted(word), lambda row: word), *[self.column("word", "Other Word")] * 3])
        x, n = self.text(depth - 1), self.random.randint(1, 3)
        return self.random.choice(
            [
                x,
                self.applied("ucase({})", str.upper, x),
                self.applied("lcase({})", str.lower, x),
                self.applied("trim({})", lambda a: a.strip(" "), x),
                self.applied(f"left({{}}, {n})", lambda a: a[:n], x),
                self.applied(f"right({{}}, {n})", lambda a: a[-n:], x),
                self.applied(f"substring({{}}, {n}, 2)", lambda a: a[n - 1 : n + 1], x),
                self.applied("replace({}, 'a', 'xy')", lambda a: a.replace("a", "xy"), x),
                self.applied("({} || {})", operator.add, x, self.text(0)),
            ]
        )

    def date(self, depth):
        if not depth:
            typed = strict(lenient(dt.date.fromisoformat), cell("typed"))
            fixed = ("datevalue('2024-01-15')", lambda row: dt.date(2024, 1, 15))
            return self.random.choice([self.column("born"), ("date(typed)", typed), fixed])
        x, n = self.date(depth - 1), self.random.randint(-14, 40)
        return self.random.choice(
            [
                x,
                self.applied(f"({{}} + {n})", lambda day: day + dt.timedelta(n), x),
                self.applied(f"addmonths({{}}, {n})", lambda day: months_later(day, n), x),
            ]
        )

    def column(self, *names):
        name = self.random.choice(names)
        return f'"{name}"' if " " in name else self.random.choice([name, name.upper()]), cell(name)

    def values(self, name):
        return [row[name] for row in self.rows]

    @staticmethod
    def applied(template, function, *parts):
        return template.format(*(text for text, _ in parts)), strict(function, *(each for _, each in parts))
