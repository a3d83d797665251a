"""Tests of each family of rules."""
