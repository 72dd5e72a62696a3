"""Thoroughness as a number: run an engine on mail whose right answers are known, and compare message ids."""
