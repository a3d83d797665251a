"""The two terminal front ends: the full-screen player and the line-by-line prompt.

`life play` is a Textual application that drives a `Player`. Start at `app.py`, which receives the
terminal's events. `controls.py` says what each key does, `view.py` maps the viewport onto
characters, `glyphs.py` draws the cells, `list_screens.py` has the full-screen lists, and
`screen.py` puts the screen together. `life prompt` is all in `prompt.py`, and does not use Textual.
"""
