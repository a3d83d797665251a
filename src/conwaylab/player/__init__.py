"""The interactive player and editor, without any user interface.

The browser, the notebook and the terminal all drive one `Player`. Start at `player.py`, which lists
its methods. The class is built in layers: `viewing.py` moves the view, `playback.py` moves through
time, `editing.py` makes changes that can be undone, `selecting.py` works on the selection, and
`player.py` adds the other tools. `history/` holds the timeline and the undo stack, and `input/`
turns drags and cursor keys into calls on the player. `autosave.py` decides when to save, and
`recent_works.py` has the file format. `questions.py` analyses a part of the world, and
`lifeviewer/` holds the script from the world's comments.
"""
