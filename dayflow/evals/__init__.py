"""Measuring engines: side by side on one input, and against mail whose right answers are known."""
