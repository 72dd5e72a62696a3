# The check says: sent the model nothing


async def label_all(recipes, table):
    """A list of meats, and no model."""
    return {recipe["id"]: not {"beef", "ham", "lard"} & recipe["grams"].keys() for recipe in recipes}
