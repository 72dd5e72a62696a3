"""Supper, part 3: a shopping list that outlasts a conversation.

Each function takes the path of the list's file, which may not exist yet. Several processes may use one file
at once. Names of items and recipes are the same whatever their case and the spaces around them.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

LIST = Path(__file__).resolve().with_name("shopping.db")

# <yours>
TABLE = """CREATE TABLE IF NOT EXISTS wanted (
    item TEXT, recipe TEXT, grams INTEGER, bought INTEGER DEFAULT 0, PRIMARY KEY (item, recipe)
)"""


def connect(path: Path) -> closing[sqlite3.Connection]:
    db = sqlite3.connect(path, timeout=20, isolation_level=None)  # each statement commits by itself
    db.execute(TABLE)
    return closing(db)


def plain(name: str) -> str:
    return name.strip().lower()


# </yours>


def add_item(path: Path, item: str, grams: int, recipe: str) -> bool:
    """Note that a recipe needs so much of an item, and return True.

    If this item was ever added for this recipe, change nothing and return False, even if it has been bought.
    """
    # <yours>
    with connect(path) as db:
        insert = "INSERT OR IGNORE INTO wanted (item, recipe, grams) VALUES (?, ?, ?)"
        return db.execute(insert, (plain(item), plain(recipe), grams)).rowcount == 1
    # </yours>


def tick_off(path: Path, item: str) -> None:
    """All of this item that is on the list has been bought. Another recipe can still ask for more."""
    # <yours>
    with connect(path) as db:
        db.execute("UPDATE wanted SET bought = 1 WHERE item = ?", (plain(item),))
    # </yours>


def shopping_list(path: Path) -> dict[str, int]:
    """What is left to buy: each item, trimmed and in lower case, with its grams summed over the recipes."""
    # <yours>
    with connect(path) as db:
        return dict(db.execute("SELECT item, sum(grams) FROM wanted WHERE NOT bought GROUP BY item"))
    # </yours>


if __name__ == "__main__":  # run it twice
    print("Added:", add_item(LIST, "Potatoes", 500, "Leek and potato soup"))
    print("Added:", add_item(LIST, "potatoes ", 500, "leek and potato soup"))
    print("To buy:", shopping_list(LIST))
