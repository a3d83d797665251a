"""Pointer and keyboard input, in a form that every front end shares.

Start at `gestures.py`, which has a class for each kind of drag. `cursor.py` makes the same gestures
with a cursor that is moved by keys.
"""
