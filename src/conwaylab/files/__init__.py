"""Reading and writing users' files as bytes and text, with errors that name the file and the cause.

This layer knows nothing about pattern formats or rules, so both can use it. Start with `access.py`,
which checks paths and writes files atomically. `decompression.py` and `zips.py` unpack data,
`text.py` decodes it, and `lines.py` helps parsers to report a line. `names.py` classifies files by
their names, `size_errors.py` words the errors for files that are too large, and `checkpoints.py`
locks a long job's checkpoint and decides when to save it.
"""
