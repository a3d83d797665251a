"""Tests of reading and writing pattern files."""
