"""Tests of Pattern and the other values."""
