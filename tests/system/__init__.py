"""Tests of what depends on the operating system: limits, folders, threads and forks."""
