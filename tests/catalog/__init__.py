"""Tests of the built-in patterns and of users' collections."""
