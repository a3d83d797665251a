"""Tests of text drawings, pictures, animations and plots."""
