"""Golly's Python scripts in the editor, for `life web --scripts`.

`panel.py` lists a folder's scripts and takes the pages' messages about them. `run.py` follows one
run of a script, with `dialogs.py` for its questions and `events.py` for its keys and clicks. The
page's side is `static/scripts.js`.

A page starts a script only by its name in our listing of the folder. It never sends code, and never
a path: a file for a script to open is uploaded, and we choose where a script saves one. While a
script runs, it alone may change the world, and all that it does is one undo step.
"""
