"""Supper works out what to cook tonight."""
