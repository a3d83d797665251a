"""The player's record of the past: the timeline, the undo stack and the population graph.

Start at `timeline.py`, whose immutable `Timeline` can reproduce every generation of a world, and
holds the populations that are plotted. `graph_filler.py` computes the ones that a jump has skipped.
`undo.py` keeps earlier timelines, and `animation.py` records one as a GIF.
"""
