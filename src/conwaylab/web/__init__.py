"""The editor in a browser or a notebook, as a thin front end over the player.

The page, whose files are in `static/`, sends messages about what the user does, and paints the
frames that it gets back. Start at `editor.py`, whose thread owns the player and serves every open
page. `messages.py` has the format of the messages, `commands.py` carries them out, and `frames.py`
and `reports.py` build the replies, with `period_overlay.py` for an oscillator's map.
`saved_works.py` and `preferences.py` deal with what is kept on disk. The messages travel either
over a WebSocket (`server.py`) or over a notebook's own channel (`notebook.py`, `widget.py` and
`reply_queue.py`).

`scripts/` runs Golly's Python scripts for the page. `static/standalone/` is the code of the
pages that the `standalone` package writes.
"""
