"""Random scripts that both PostgreSQL and SQLite run. Every column is text, so any can stand for any other."""

import itertools

NAMES = ["a", "b", "c", "d", "e"]
SETUP = """
create table people (a text, b text, c text);
insert into people values ('k1', 'zqs1', 'p1'), ('k2', 'zqs2', 'p2');
create table orders (d text, a text);
insert into orders values ('o1', 'k1'), ('o2', 'k3');
"""
MARKED = ("people", "b")


class ScriptWriter:
    def __init__(self, random, dialect):
        self.random = random
        self.is_postgres = dialect == "postgres"
        self.tables = {"people": ["a", "b", "c"], "orders": ["d", "a"]}
        self.frozen = set()
        self._numbers = itertools.count()

    def script(self):
        kinds = [self.create] * 3 + [self.insert, self.update] * 2 + [self.rename, self.reshape, self.clear]
        statements = [self.create()] + [self.random.choice(kinds)() for _ in range(self.random.randint(1, 6))]
        return [statement for statement in statements if statement]

    def create(self):
        kind = self.random.choice(["table", "table", "temp table", "temp view"])
        name = self.random.choice([name for name in ("t", "u", "v", "w") if name not in self.tables] or [self._name()])
        query, columns = self.query(2, self.tables)
        if kind == "temp view":
            self.frozen |= {name, *self.tables}
            self.frozen.add(f"view {name}")
        self.tables[name] = columns
        return f"create {kind} {name} as {query}"

    def insert(self):
        table = self._writable()
        columns = self.tables[table]
        listed = self._some(columns) if self._maybe() else None
        query, _ = self.query(2, self.tables, len(listed or columns))
        return f"insert into {table} {'(' + ', '.join(listed) + ')' if listed else ''} {query}"

    def update(self):
        table = self._writable()
        source, columns = self.source(1, self.tables, "s")
        visible = [f"{table}.{column}" for column in self.tables[table]] + [f"s.{column}" for column in columns]
        changes = (f"{column} = {self.value(visible, 1, self.tables)}" for column in self._some(self.tables[table]))
        return f"update {table} set {', '.join(changes)} from {source}"

    def rename(self):
        table, name = self._writable(), self._name()
        if table in self.frozen:
            return None
        self.tables[name] = self.tables.pop(table)
        return f"alter table {table} rename to {name}"

    def reshape(self):
        table = self._writable()
        columns = self.tables[table]
        old, unused = self.random.choice(columns), [name for name in NAMES if name not in columns]
        if table in self.frozen:
            return None
        if len(columns) > 1 and (not unused or self._maybe(0.3)):
            self.tables[table] = [column for column in columns if column != old]
            return f"alter table {table} drop column {old}"
        if self._maybe():
            self.tables[table] = [*columns, unused[0]]
            return f"alter table {table} add column {unused[0]} text"
        self.tables[table] = [unused[0] if column == old else column for column in columns]
        return f"alter table {table} rename column {old} to {unused[0]}"

    def clear(self):
        table = self._writable()
        if table in self.frozen or len(self.tables) < 3 or self._maybe():
            return f"delete from {table}"
        del self.tables[table]
        return f"drop table {table}"

    def query(self, depth, tables, width=None):
        roll = self.random.random() if depth else 1
        if roll < 0.2:
            name = self.random.choice(["x", "y", *([*tables] if self.is_postgres else [])])
            if name not in tables or self.is_postgres:
                inner, columns = self.query(depth - 1, tables)
                listed = self.random.sample(NAMES, len(columns))
                body, output = self.query(depth - 1, tables | {name: listed}, width)
                return f"with {name} ({', '.join(listed)}) as ({inner}) select * from ({body}) q", output
        if roll < 0.35:
            left, columns = self.query(depth - 1, tables, width)
            right, _ = self.query(depth - 1, tables, len(columns))
            operator = self.random.choice(["union", "union all", "except"])
            return f"select * from ({left}) l {operator} select * from ({right}) r", columns
        return self.select(depth, tables, width)

    def select(self, depth, tables, width):
        left, right = self._name(), self._name()
        source, columns = self.source(depth, tables, left)
        visible, star = [f"{left}.{column}" for column in columns], list(columns)
        if self._maybe(0.4):
            other, more = self.source(depth, tables, right)
            shared = [column for column in columns if column in more]
            side = self.random.choice(["", "left", "full"])
            visible += [f"{right}.{column}" for column in more]
            if shared and self._maybe(0.7):
                natural = f"natural {side} join {other}"
                source += " " + self.random.choice([natural, f"{side} join {other} using ({', '.join(shared)})"])
                first = shared + [column for column in columns if column not in shared] if self.is_postgres else columns
                star = first + [column for column in more if column not in shared]
            else:
                source, star = f"{source}, {other}", columns + more
        visible += [column for column in star if star.count(column) == 1]
        if len(set(star)) == len(star) and width in (None, len(star)) and self._maybe():
            return f"select * from {source} limit 6", star
        names = self.random.sample(NAMES, width or self.random.randint(1, 4))
        outputs = ", ".join(f"{self.value(visible, depth, tables)} as {name}" for name in names)
        return f"select {outputs} from {source} limit 6", names

    def source(self, depth, tables, alias):
        if depth and self._maybe(0.4):
            query, columns = self.query(depth - 1, tables)
            return f"({query}) {alias}", columns
        table = self.random.choice(list(tables))
        return f"{table} {alias}", tables[table]

    def value(self, visible, depth, tables):
        x, y, z = (self.random.choice(visible) for _ in range(3))
        if depth and self._maybe(0.1):
            alias = self._name()
            source, columns = self.source(0, tables, alias)
            inner = self.random.choice([*columns, x])
            return f"(select {inner} from {source} limit 1)"
        forms = [x] * 6 + [
            f"upper({x})",
            f"{x} || {y}",
            f"coalesce({x}, {y})",
            f"cast({x} as text)",
            "cast('n' as text)",
        ]
        forms += [f"case when {x} > 'l' then {y} else {z} end", f"nullif({x}, {y})", f"replace({x}, 'p', {y})"]
        return self.random.choice(forms)

    def _writable(self):
        return self.random.choice([name for name in self.tables if f"view {name}" not in self.frozen] or ["people"])

    def _some(self, columns):
        return self.random.sample(columns, self.random.randint(1, len(columns)))

    def _maybe(self, chance=0.5):
        return self.random.random() < chance

    def _name(self):
        return f"n{next(self._numbers)}"
