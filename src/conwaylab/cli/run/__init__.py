"""The `life run` command, which steps a pattern and then draws it, reports on it or saves it.

Read `command` first, for the flags, and then `runner`, which does the stepping and printing.
`files` saves the results, even after Ctrl-C or a failure, and `checkpoint` lets a run be resumed.
`pages` has what differs when the output is a web page.
"""
