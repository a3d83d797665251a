"""The GPU engine. `engine.py` says how it works."""
