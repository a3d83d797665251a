"""Tests of standalone pages, which are the HTML files that play a world."""
