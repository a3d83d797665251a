"""Tests of what all engines do, and of how `auto` chooses among them."""
