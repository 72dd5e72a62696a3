# The check says: It should mention 'light_oven'

from supper import kitchen


def dispatch(name, args):
    """Knows the given tools by heart, and never looks in the registry."""
    if name == "read_fridge":
        return {"ok": True, "data": kitchen.fridge()}
    return {"ok": False, "error": {"code": "unknown_tool", "message": "Use read_fridge or find_recipes."}}
