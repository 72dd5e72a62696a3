"""A JSON file behind a lock."""

import fcntl
import json
from collections import Counter
from contextlib import contextmanager


@contextmanager
def rows(path):
    with path.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        found = json.loads(file.read() or "[]")
        yield found
        file.truncate(0)
        json.dump(found, file)


def add_item(path, item, grams, recipe):
    key = [item.casefold().strip(), recipe.casefold().strip()]
    with rows(path) as found:
        if new := all(row[:2] != key for row in found):
            found.append([*key, grams])
    return new


def tick_off(path, item):
    with rows(path) as found:
        found[:] = [[*row[:2], 0] if row[0] == item.casefold().strip() else row for row in found]


def shopping_list(path):
    with rows(path) as found:
        return sum((Counter({item: grams}) for item, _, grams in found), Counter())
