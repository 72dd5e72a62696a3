"""Every import path, name and argument of an earlier release is still there."""

import importlib
import inspect
from functools import reduce
from pathlib import Path

import pytest

LINES = [line.split() for line in Path(__file__).with_name("names.txt").read_text().splitlines()[1:]]


def case(path, *names):
    charts = [pytest.mark.needs("matplotlib")] if "chart" in path else []
    return pytest.param(path, names, id=path, marks=charts)


@pytest.mark.parametrize(("path", "names"), [case(*line) for line in LINES])
def test_a_released_module_keeps_its_names_and_arguments(path, names):
    module = importlib.import_module(path)
    for entry in names:
        name, called, listed = entry.removesuffix(")").partition("(")
        found = reduce(getattr, name.split("."), module)
        if called:
            arguments = [argument for argument in listed.split(",") if argument]
            signature = inspect.signature(found)
            signature.bind(**{argument.lstrip("*"): None for argument in arguments})
            in_order = [argument for argument in arguments if not argument.startswith("*")]
            assert list(signature.parameters)[: len(in_order)] == in_order, name


def test_a_constant_that_is_set_through_its_old_path_takes_effect(monkeypatch):
    from dayflow import shard, views
    from dayflow.shard import engine
    from dayflow.sources import views as moved

    monkeypatch.setattr(shard, "TRIES", 1)
    monkeypatch.setattr(views, "MAX_BODY", 10)
    assert (engine.TRIES, moved.MAX_BODY) == (1, 10)


def test_a_misspelt_name_is_still_an_error():
    with pytest.raises(ImportError):
        from dayflow.legs import Lge  # noqa: F401
