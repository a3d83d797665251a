"""Rule tables that are written in the same text as their pattern.

In RLE the table follows the `!`, as it does in forum posts and in Golly:

    x = 2, y = 1, rule = MyRule
    AB!
    @RULE MyRule
    @TABLE
    ...

Macrocell has no such convention, so there we write each line of the table as a `#T` comment.

A `.table` or `.tree` file has no `@RULE` line, and is recognised only if it is the whole text.
"""

import re

from conwaylab.files.lines import line_number_at
from conwaylab.formats.run_length.rle import SIZE_REGEX

# These two match a plain table's first line and a whole `#T` table. Each captures the rule's name.
_RULE_LINE = re.compile(rb"(?m)^[ \t]*+@RULE[ \t]++(\S++)")
_COMMENTED_TABLE = re.compile(rb"(?m)^#T @RULE (\S++).*+(?:\n#T .*+)*+")
# This matches the first line of another table, of a macrocell file or of an RLE pattern.
_NEXT_SECTION = re.compile(rb"(?m)^[ \t]*+(?:@RULE[ \t]|\[M2\]|" + SIZE_REGEX + rb")")
# This matches a blank line or an RLE comment, which starts with #C, #N, #O, #D or #CXRLE.
_PATTERN_COMMENT = re.compile(rb"[ \t]*+(?:#[CNOD](?:XRLE)?\b.*)?")
# This matches the start of a `.table` or `.tree` file, where a setting follows any comments.
_OLD_RULE_FILE = re.compile(
    rb"(?i)(?:\s++|#.*+)*+(?:n_states *:|neighbou?rhood *:|num_(?:states|neighbors|nodes) *=)"
)
_MAX_TABLES = 100


def split_rule_tables(text: bytes) -> tuple[bytes, dict[str, bytes]]:
    """Return the text without its rule tables, and a dictionary of those tables by name.

    Both are padded with blank lines, so that errors give the line numbers of the original text.
    A `.table` or `.tree` file does not hold its name, so its key is "".
    """
    if _OLD_RULE_FILE.match(text) and not _NEXT_SECTION.search(text):
        return b"", {"": text}
    tables: dict[str, bytes] = {}
    if b"@RULE" not in text:
        return text, tables
    for _ in range(_MAX_TABLES):
        if match := _COMMENTED_TABLE.search(text):
            end = match.end()
            table = re.sub(rb"(?m)^#T ", b"", match[0])
        elif match := _RULE_LINE.search(text):
            end = _end_of_table(text, match.end())
            table = text[match.start() : end]
        else:
            break
        padding = b"\n" * (line_number_at(text, match.start()) - 1)
        tables.setdefault(match[1].decode(errors="replace"), padding + table)
        text = text[: match.start()] + b"\n" * table.count(b"\n") + text[end:]
    return text, tables


def _end_of_table(text: bytes, start: int) -> int:
    """Return where a table ends: at the next table or pattern, or at the comments above that."""
    if not (following := _NEXT_SECTION.search(text, start)):
        return len(text)
    end = following.start()
    while above := text.rfind(b"\n", start, end - 1) + 1:
        if not _PATTERN_COMMENT.fullmatch(text, above, end - 1):
            break
        end = above
    return end
