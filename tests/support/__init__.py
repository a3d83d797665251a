"""Helpers that the tests share. Start with `oracle.py`, which most results are checked by."""
