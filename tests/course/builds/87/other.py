"""Columns by position, Decimal for amounts, and no strptime."""

import csv
from datetime import date
from decimal import Decimal, InvalidOperation

from skeleton import Item, Pantry


def day(year, month, number):
    try:
        return date(int(year), int(month), int(number))
    except ValueError:
        return None


def both_ways(cell):
    if cell.count("/") == 2:
        first, second, year = cell.split("/")
        return day(year, second, first), day(year, first, second)
    return (day(*cell.split("-")),) * 2 if cell.count("-") == 2 else (None, None)


def weigh(cell):
    try:
        return round(Decimal(cell.upper().replace("KG", "E3").removesuffix("G").replace(" ", "")))
    except InvalidOperation:
        return None


def read_pantry(path):
    top, *rest = csv.reader(path.read_bytes().decode().lstrip("\ufeff").splitlines())
    places = [[cell.strip().title() for cell in top].index(name) for name in ("Item", "Amount", "Use By")]
    rows = [[row[place].strip() for place in places] for row in rest if row and row[places[0]]]
    votes = {bool(us) for uk, us in (both_ways(row[2]) for row in rows) if bool(uk) != bool(us)}
    items, problems = [], []
    for name, amount, cell in rows:
        uk, us = both_ways(cell)
        when = uk or us
        if uk and us and uk != us:
            when = (uk, us)[min(votes)] if len(votes) == 1 else None
        items.append(Item(name, weigh(amount), when))
        problems += [f"Bad date for {name}"] * bool(cell and not when)
        problems += [f"Bad amount for {name}"] * bool(amount and weigh(amount) is None)
    return Pantry(items, problems)
