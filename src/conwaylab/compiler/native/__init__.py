"""Loops that are written in plain Python, know no rule, and are compiled once."""
