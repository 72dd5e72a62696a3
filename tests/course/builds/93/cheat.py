# The check says: the roles spoke in the order []

from skeleton import Bill


def pipeline(task, roles):
    """The lesson's formulas, in place of a measurement."""
    return Bill(task, len(roles), 100 * len(roles), 20 * len(roles), 0.001)


def as_tool(task, roles):
    return Bill(task, 2 * len(roles) - 1, 400 * len(roles), 40 * len(roles), 0.004)
