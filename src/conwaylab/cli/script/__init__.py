"""The `life script` command.

`command.py` has its flags, `runner.py` runs the script and saves the result, and `terminal_host.py`
shows the script's messages and answers its questions.
"""
