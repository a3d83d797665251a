"""Loops that are written in Python, know no rule, and are compiled once by Numba."""
