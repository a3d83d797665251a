"""The text of a file that is neither its cells nor one of its format's settings.

This *prose* is the file's comments, and any titles, sentences or code around the pattern. No reader
may skip it. A reader hands each such line to its `Header`, which does three things with them:

1. `misplaced.py` refuses a line that looks like cells, or like a directive that nobody has obeyed.
2. `rules.py` finds the rule that a line gives, such as `Rule: B36/S23`.
3. `comments.py` keeps every line as a comment. It also marks comments again for writing.

Start at `comments.py`. `code.py` picks out the prose around an array or a list in source code.
`viewer_script.py` reads the LifeViewer commands that comments may hold.
"""
