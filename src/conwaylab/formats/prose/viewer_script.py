"""Reads a LifeViewer script, which is the commands between `[[` and `]]` in a pattern's comments.

    #C [[ AUTOSTART ZOOM 8 GPS 10 TRACK -1/4 1/4 ]]

LifeViewer is the player on the ConwayLife forums and on LifeWiki. Our players obey these commands:

AUTOSTART
    Start playing as soon as the world is shown.
X n, Y n
    Put the middle of the view n cells to the right of, or below, the origin that `script_centre`
    describes. XOFFSET and YOFFSET move the pattern instead, so they are subtracted.
ZOOM n, or Z n
    Make a cell n pixels wide, from 1/32 to 64. From -1 to -32, a pixel is -n cells wide. Whichever
    of X, Y and ZOOM are not given are as they would be after fitting the pattern. A script may
    look at empty space, to wait for something to arrive. But if the pattern has been placed with
    its corner elsewhere than (0, 0), and the view would miss its bounding box, it is only fitted.
AUTOFIT
    Follow the pattern. This replaces X, Y, ZOOM and TRACK, which are then None in a ViewerScript.
GPS n, STEP n
    Play `gps or 60` steps a second, each of `step or 1` generations. If both are None, the player
    keeps its own speed. As in LifeViewer, a STEP above 1 cancels GPS, and a GPS above 60 becomes
    60 steps of n // 60 generations. So `gps` is from 1 to 60, and `step` is from 1 to 96.
STOP n
    Pause when playing reaches the n-th generation after the one at which the world was opened. A
    step that would pass it is shortened. Playing again carries on from there, and it pauses again
    whenever playing next arrives from an earlier generation. Stepping by hand ignores it.
LOOP n
    Count n as STOP does. When playing, a step that would reach or pass that generation, or that
    starts from it, goes to the opening generation instead, and playing continues. A STOP at or
    before it comes first. Stepping by hand ignores it, and playing from beyond it does not loop.
    It does not apply once the user has edited the world.
TRACK x y
    Move the view x cells right and y cells down for each generation, each from -8 to 8. That holds
    for every change of generation, including stepping back, resetting and looping. Tracking ends
    when the user pans, draws or turns following on, but not on zooming or fitting. It is
    ignored on a finite board. `TRACKLOOP period x y` counts as `TRACK x y`.

`AUTOSTART OFF`, `AUTOFIT OFF`, `STOP OFF` and `LOOP OFF` cancel those commands. A number is an
integer, a decimal, or a fraction such as -1/4. GPS, STEP, STOP and LOOP drop any fractional part. A
later command replaces an earlier one. A command with a bad argument is ignored, except that too
large a GPS or STEP is reduced.

Commands are in upper case, and brackets count only with white space round them. A block may span
lines, and several blocks make one script. Text in double quotes is a caption, and has no commands.

`T n` and `PAUSE n` start a *waypoint*, which is a later position of the camera, and `POI` starts a
*point of interest*, which is a bookmarked view. We show neither, so the view and the speed come
only from the commands before the first of them. STOP and LOOP count anywhere but in a point of
interest, and AUTOSTART and TRACK count anywhere.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from conwaylab.core.bitmap import Rect
from conwaylab.core.board import board_extent
from conwaylab.core.comments import Comment
from conwaylab.core.document import Document

MAX_GPS = 60
_MAX_STEP = 96
_MAX_ZOOM = 64
_MAX_CELLS_PER_PIXEL = 32
_MAX_TRACK_SPEED = 8
_MAX_NUMBER = (1 << 31) - 1

# This matches a caption, which may span lines. One that is never closed takes all the rest.
_CAPTION = r'"(?:.*?")??(?!\S)|".*'
_WORD = re.compile(rf"{_CAPTION}|\S+", re.DOTALL)
_BLOCK_START = re.compile(r"(?<!\S)\[\[(?!\S)")
_DECIMAL = r"[-+]?(?:[0-9]{1,20}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})"
_NUMBER = re.compile(rf"({_DECIMAL})(?:/({_DECIMAL}))?")
# The word after one of these is a name or a mode, even if it is spelled like a command.
_COMMANDS_WITH_NAME = "RLE", "RECIPE", "PASTE", "PASTEMODE", "RANDSEED", "LINEAR", "BEZIER"
_MAX_ARGUMENTS = 3


@dataclass(frozen=True)
class ViewerScript:
    """A ViewerScript has the commands that we obey. The module's docstring gives their meanings."""

    autostart: bool = False
    autofit: bool = False
    x: Fraction | None = None  # `script_centre` turns this and `y` into a point of our plane.
    y: Fraction | None = None
    zoom: Fraction | None = None  # This is in pixels to a cell, so ZOOM -4 gives 1/4.
    gps: int | None = None  # This is in steps a second.
    step: int | None = None  # This, `stop` and `loop` are in generations.
    stop: int | None = None
    loop: int | None = None
    track: tuple[Fraction, Fraction] | None = None  # These are cells a generation, right and down.


def read_script(comments: Sequence[str]) -> ViewerScript:
    """Return the script in a world's comments, which is empty if they have none."""
    words = [word for block in _blocks("\n".join(comments)) for word in block.words]
    script = ViewerScript()
    offsets = {"XOFFSET": Fraction(0), "YOFFSET": Fraction(0)}
    is_opening, is_point_of_interest = True, False
    for command, arguments in _commands(words):
        number = _parse_number(arguments[0])
        if command == "POI":
            is_opening, is_point_of_interest = False, True
        elif command in ("T", "PAUSE"):
            if number is not None and number >= (1 if command == "T" else 0):
                is_opening = is_point_of_interest = False
        elif command in offsets:
            offsets[command] = number or Fraction(0)
        elif command == "AUTOSTART":
            script = replace(script, autostart=arguments[0] != "OFF")
        elif command in ("TRACK", "TRACKLOOP"):
            script = _with_track(script, arguments if command == "TRACK" else arguments[1:])
        elif command in ("STOP", "LOOP") and not is_point_of_interest:
            script = _with_limit(script, command, arguments[0])
        elif is_opening and command == "AUTOFIT":
            script = replace(script, autofit=arguments[0] != "OFF")
        elif is_opening and number is not None:
            script = _with_view_or_speed(script, command, number)
    return _reconciled(script, *offsets.values())


def script_for(document: Document) -> ViewerScript:
    """Return the script in a document's comments, less any command that its board rules out."""
    script = read_script(document.comments)
    if document.board and document.board.is_finite:
        return replace(script, track=None)  # The view would drift off the board.
    return script


def without_script(comments: Sequence[str]) -> list[str]:
    """Return the comments without their `[[ ]]` blocks, and without the lines that this empties.

    A block that is never closed, or that starts with a number, may be other text and is left in.
    """
    remaining = []
    for comment, flags in zip(comments, _script_flags(comments), strict=True):
        if not any(flags):
            remaining.append(comment)
            continue
        parts = (comment[slice(*run.span())].strip() for run in re.finditer(b"\0+", flags))
        if rest := " ".join(filter(None, parts)):
            # A comment keeps its prefix, which may mark it as the pattern's name.
            prefix = comment.prefix if isinstance(comment, Comment) else ""
            remaining.append(Comment(rest, prefix) if prefix else rest)
    return remaining


def are_in_script(lines: Sequence[str]) -> list[bool]:
    """Return for each line whether any of it is in a closed `[[ ]]` block."""
    return [any(flags) for flags in _script_flags(lines)]


def script_centre(script: ViewerScript, document: Document) -> tuple[Fraction, Fraction] | None:
    """Return the point that X and Y put in the middle of the view, or None if neither is given.

    Cell (x, y) covers the square from that point to (x + 1, y + 1). Along an axis that the script
    does not give, the point is in the middle of the board, or else of the pattern.

    X and Y count from the middle of a board. On the open plane, LifeViewer centres the pattern and
    then moves it by any `#CXRLE Pos`, so they count from half of the pattern's size, rounded down.
    A world past generation 0 may have travelled since its script was written, so there they count
    from the middle of the pattern, wherever that is.
    """
    if script.x is None and script.y is None:
        return None
    board, bounds = document.board, document.pattern.bounds or Rect(0, 0, 0, 0)
    if board:
        origin_x, origin_y = board.width // 2, board.height // 2
    else:
        left, top = (bounds.x, bounds.y) if document.generation else (0, 0)
        origin_x, origin_y = left + bounds.width // 2, top + bounds.height // 2
    area = board_extent(bounds, board)
    return (
        area.x + Fraction(area.width, 2) if script.x is None else origin_x + script.x,
        area.y + Fraction(area.height, 2) if script.y is None else origin_y + script.y,
    )


@dataclass
class _ScriptBlock:
    """A _ScriptBlock is the words between two brackets. `end` is None if it is never closed."""

    start: int
    end: int | None
    words: list[str]


def _blocks(text: str) -> Iterator[_ScriptBlock]:
    """Yield each block of a text. Its offsets include the brackets, and a caption is one word."""
    position = 0
    while opening := _BLOCK_START.search(text, position):
        block = _ScriptBlock(opening.start(), None, [])
        for word in _WORD.finditer(text, opening.end()):
            if word[0] == "]]":
                block.end = word.end()
                break
            block.words.append(word[0])
        yield block
        position = block.end or len(text)


def _script_flags(lines: Sequence[str]) -> Iterator[bytearray]:
    """Yield for each line a byte for each character and for its end: 1 in a closed block, or 0."""
    text = "\n".join(lines)
    flags = bytearray(len(text) + 1)
    for block in _blocks(text):
        # An array of numbers may be printed between the same brackets.
        if block.end and not (block.words and _NUMBER.match(block.words[0])):
            flags[block.start : block.end] = b"\1" * (block.end - block.start)
    start = 0
    for line in lines:
        yield flags[start : start + len(line) + 1]
        start += len(line) + 1


def _commands(words: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each word that may be a command, with the next few words. Missing ones are empty."""
    padded = words + [""] * _MAX_ARGUMENTS
    is_name = False
    for index, word in enumerate(words):
        if word.isalpha() and not is_name:
            yield word, padded[index + 1 : index + 1 + _MAX_ARGUMENTS]
        is_name = not is_name and word in _COMMANDS_WITH_NAME


def _parse_number(word: str) -> Fraction | None:
    """Return the value of a decimal or a fraction, or None if it is anything else or is huge."""
    if not (match := _NUMBER.fullmatch(word)) or not (divisor := Fraction(match[2] or 1)):
        return None
    number = Fraction(match[1]) / divisor
    return number if abs(number) <= _MAX_NUMBER else None


def _with_track(script: ViewerScript, arguments: list[str]) -> ViewerScript:
    """Return the script with the velocity that the first two arguments give, if it is valid."""
    x, y = map(_parse_number, arguments[:2])
    if x is None or y is None or max(abs(x), abs(y)) > _MAX_TRACK_SPEED:
        return script
    return replace(script, track=(x, y))


def _with_limit(script: ViewerScript, command: str, argument: str) -> ViewerScript:
    """Return the script after a STOP or a LOOP."""
    number = _parse_number(argument)
    generations = int(number) if number and number >= 1 else None
    if not generations and argument != "OFF":
        return script
    if command == "STOP":
        return replace(script, stop=generations)
    return replace(script, loop=generations)


def _with_view_or_speed(script: ViewerScript, command: str, number: Fraction) -> ViewerScript:
    """Return the script after X, Y, ZOOM, GPS or STEP. Any other command changes nothing."""
    match command:
        case "X":
            return replace(script, x=number)
        case "Y":
            return replace(script, y=number)
        case "ZOOM" | "Z" if Fraction(1, _MAX_CELLS_PER_PIXEL) <= number <= _MAX_ZOOM:
            return replace(script, zoom=number)
        case "ZOOM" | "Z" if 1 <= -number <= _MAX_CELLS_PER_PIXEL:
            return replace(script, zoom=-1 / number)
        case "GPS" if number >= 2 * MAX_GPS:
            return replace(script, step=min(number // MAX_GPS, _MAX_STEP))
        case "GPS" if number >= 1:
            return replace(script, gps=min(int(number), MAX_GPS))
        case "STEP" if number >= 1:
            return replace(script, step=min(int(number), _MAX_STEP))
    return script


def _reconciled(script: ViewerScript, x_offset: Fraction, y_offset: Fraction) -> ViewerScript:
    """Return the script with the offsets applied, and without the commands that others cancel."""
    if script.step and script.step > 1:
        script = replace(script, gps=None)
    if script.autofit:
        return replace(script, x=None, y=None, zoom=None, track=None)
    x = None if script.x is None else script.x - x_offset
    y = None if script.y is None else script.y - y_offset
    return replace(script, x=x, y=y)
