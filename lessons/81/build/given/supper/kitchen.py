"""Supper's data, read from kitchen.json at each call. A check swaps that file for one of its own."""

import json
from pathlib import Path
from typing import Any

Rows = list[dict[str, Any]]


class Unavailable(Exception):
    """That part of the kitchen cannot be read."""


def fridge() -> Rows:
    """Each has `item`, `grams` and `days_left`."""
    return _shelf("fridge")


def recipes() -> Rows:
    """Each has `id`, `name`, `serves`, `minutes`, and `grams`, which maps an ingredient to its weight."""
    return _shelf("recipes")


def market() -> Rows:
    """Each has `item` and `price_per_kg`."""
    return _shelf("market")


def diners() -> Rows:
    """Each has `name` and `avoids`."""
    return _shelf("diners")


def _shelf(name: str) -> Rows:
    shelves: dict[str, Rows] = json.loads(Path(__file__).with_name("kitchen.json").read_text("utf-8"))
    if name not in shelves:
        raise Unavailable(f"The {name} cannot be read today.")
    return shelves[name]
