"""Tests of soup searches and sweeps, on one computer and on a cluster."""
