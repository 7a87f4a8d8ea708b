"""Draws queries over club.sql that have only one right result."""

from itertools import count

NUMBERS = {
    "team": ["id", "budget"],
    "player": ["id", "age", "pay", "team_id", "coach_id"],
    "goal": ["player_id", "minute"],
    "prize": ["worth", "team_id"],
}
TEXTS = {"team": ["name"], "player": ["name", "code"], "goal": ["kind"], "prize": []}
KEYS = {
    "team": {"id": "team"},
    "player": {"id": "player", "team_id": "team", "coach_id": "player"},
    "goal": {"player_id": "player"},
    "prize": {"team_id": "team"},
}
TABLES = ["team", "team", "player", "player", "player", "goal", "goal"] * 2 + ["prize"]


class Queries:
    def __init__(self, random):
        self.pick, self.chance = random.choice, lambda share: random.random() < share
        self.aliases = (f"t{number}" for number in count())

    def query(self):
        return self.rows(self.pick([1, 2]), [], 2)

    def rows(self, width, outer, depth):
        if not outer and self.chance(0.15):
            operator = self.pick(["UNION", "UNION ALL", "INTERSECT", "EXCEPT"])
            sql = f" {operator} ".join(self.block(width, [], depth - 1) for _ in range(2))
        else:
            sql = self.block(width, outer, depth)
        if not outer and self.chance(0.25):
            keys = ", ".join(f"{at + 1} {self.pick(['ASC', 'DESC'])}" for at in range(width))
            sql += f" ORDER BY {keys} LIMIT {self.pick([1, 3, 5])}"
        return sql

    def block(self, width, outer, depth):
        own, tail = self.sources(depth)
        seen = [*own, *outer]
        filters = [self.condition(seen, depth) for _ in range(self.pick([0, 0, 1, 1, 2]))]
        filters += [self.link(self.pick(own), outer)] if outer and self.chance(0.7) else []
        tail += f" WHERE {' AND '.join(filters)}" if filters else ""
        if self.chance(0.6):
            shown = [self.number(seen, depth) for _ in range(width)]
        else:
            shown = [self.aggregate(own) for _ in range(width)]
            if self.chance(0.6):
                key = self.column(own)
                shown[0] = key if self.chance(0.6) else shown[0]
                tail += f" GROUP BY {self.pick([key, f'{key}, {self.text(own)}'])}"
                if self.chance(0.4):
                    tail += f" HAVING {self.aggregate(own)} > {self.bound(depth)}"
        columns = ", ".join(f"{value} AS c{at}" for at, value in enumerate(shown))
        return f"SELECT {'DISTINCT ' * self.chance(0.15)}{columns} {tail}"

    def sources(self, depth):
        own, sql = [], "FROM"
        for _ in range(self.pick([1, 1, 2, 2, 3])):
            table = None if depth > 0 and self.chance(0.12) else self.pick(TABLES)
            source = (next(self.aliases), table)
            part = f"{table or f'({self.rows(2, [], depth - 1)})'} {source[0]}"
            if own:
                on = self.link(source, own)
                on += f" AND {self.condition([*own, source], 0)}" if self.chance(0.3) else ""
                part = f"{self.pick(['JOIN', 'LEFT JOIN'])} {part} ON {on}"
            own, sql = [*own, source], f"{sql} {part}"
        return own, sql

    def link(self, source, others):
        pairs = [
            f"{source[0]}.{mine} = {alias}.{theirs}"
            for mine, label in KEYS.get(source[1], {}).items()
            for alias, table in others
            for theirs, target in KEYS.get(table, {}).items()
            if label == target
        ]
        if pairs and self.chance(0.8):
            return self.pick(pairs)
        return f"{self.column([source])} {self.pick(['=', '<', 'IS'])} {self.column(others)}"

    def column(self, sources):
        alias, table = self.pick(sources)
        return f"{alias}.{self.pick(NUMBERS.get(table, ['c0', 'c1']))}"

    def text(self, sources):
        columns = [f"{alias}.{c}" for alias, table in sources for c in TEXTS.get(table, [])]
        return self.pick(columns or ["'Reds'"])

    def aggregate(self, sources):
        call = self.pick(["count(", "count(DISTINCT ", "sum(", "min(", "max("])
        return "count(*)" if self.chance(0.25) else f"{call}{self.column(sources)})"

    def bound(self, depth):
        return self.scalar([], depth) if depth > 0 and self.chance(0.5) else "1"

    def scalar(self, outer, depth):
        own, tail = self.sources(depth - 1)
        if not outer and self.chance(0.3):
            return f"(SELECT {self.column(own)} {tail} ORDER BY 1 {self.pick(['ASC', 'DESC'])})"
        where = f" WHERE {self.link(self.pick(own), outer)}" if outer else ""
        return f"(SELECT {self.aggregate(own)} {tail}{where})"

    def number(self, sources, depth):
        column, other = self.column(sources), self.column(sources)
        if depth > 0 and self.chance(0.15):
            return self.scalar(self.pick([[], sources]), depth)
        if self.chance(0.1):
            return f"CASE WHEN {self.condition(sources, depth)} THEN {column} ELSE {other} END"
        return self.pick([*[column] * 5, f"{column} + {other}", f"coalesce({column}, 0)"])

    def condition(self, sources, depth):
        if self.chance(0.2):
            sides = self.condition(sources, depth), self.condition(sources, 0)
            return self.pick(["({} OR {})", "NOT ({} AND {})"]).format(*sides)
        if depth > 0 and self.chance(0.4):
            head = self.pick(["{} IN", "{} NOT IN", "EXISTS", "NOT EXISTS"])
            inner = self.rows(1, self.pick([[], sources]), depth - 1)
            return f"{head.format(self.column(sources))} ({inner})"
        if self.chance(0.2):
            test = self.pick(["= 'Reds'", "> 'a'", "LIKE '%a%'", "IS NULL", "!= 'head'"])
            return f"{self.text(sources)} {test}"
        other = self.pick(["0", "1", "2", "30", "NULL", self.number(sources, depth)])
        operator = self.pick(["=", "!=", "!=", "<", ">=", ">=", "IS", "IS NOT", "IS NOT"])
        return f"{self.column(sources)} {operator} {other}"
