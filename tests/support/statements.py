"""Statements that are one slip away from known ones, the slips being those that people and models make."""

import json
import random
import re
from pathlib import Path

FIXTURES = Path(__file__).parents[1] / "fixtures" / "check"
TOKEN = re.compile(r"'(?:[^'\\]|\\.|'')*'|\"[^\"]*\"|`[^`]*`|[\w@.]+\(?|<=>|->>?|[<>!]=|<>|::|\|\||\S")


def cases(name):
    return [json.loads(line) for line in (FIXTURES / name).read_text().splitlines()]


def known_statements():
    return (FIXTURES / "statements.sql").read_text().splitlines() + [case["sql"] for case in cases("names.jsonl")]


def library(engine):
    parts = ["library.sql", "library.mysql.sql"] if engine in ("mysql84", "mariadb") else ["library.sql"]
    return "".join((FIXTURES / part).read_text() for part in parts)


def sort_of(token):
    if token.endswith("(") and len(token) > 1:
        return "function"
    return "keyword" if token.isupper() else "name" if token[0].islower() else "other"


def mutants(statements, count, seed):
    chance = random.Random(seed)
    sources = [TOKEN.findall(statement) for statement in statements if not re.search(r"/\*|--|#", statement)]
    pool = [token for tokens in sources for token in tokens]
    by_sort = {sort: [token for token in pool if sort_of(token) == sort] for sort in map(sort_of, set(pool))}
    for _ in range(count):
        tokens = list(chance.choice(sources))
        place = chance.randrange(1, len(tokens))
        own = tokens[place]
        match chance.randrange(7):
            case 0:
                del tokens[place : place + chance.randint(1, 3)]
            case 1:
                tokens.insert(place, chance.choice(pool))
            case 2:
                tokens[place] = chance.choice([token for token in tokens if sort_of(token) == sort_of(own)])
            case 3:
                tokens[place] = f"{chance.choice(['MAX', 'ABS', 'COUNT', ''])}({own})"
            case 4:
                donor = chance.choice(sources)
                tokens[place:] = donor[donor.index(own) :] if own in donor else []
            case _:
                tokens[place] = chance.choice(by_sort[sort_of(own)])
        yield " ".join(tokens)


def reports(querent, statements, *source):
    """The check's report on each statement, from one batch."""
    lines = "".join(json.dumps({"sql": statement}) + "\n" for statement in statements)
    return [json.loads(line) for line in querent.run("check", *source, "--batch", "-", input=lines).stdout.splitlines()]
