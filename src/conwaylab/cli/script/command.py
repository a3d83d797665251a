"""The flags and the help text of `life script`."""

import click

from conwaylab.cli.options import option, parse_window
from conwaylab.cli.source_flags import SourceFlags, source_command


@source_command
@option(
    "--select X,Y,W,H",
    "Start with this area selected. As in Golly, (0, 0) is the centre of a board.",
    parse_window,
)
@option(
    "--answer TEXT",
    "Answer the script's next question. Give it once for each question, in order.",
    multiple=True,
)
@option(
    "-o, --output FILE",
    "Save the current layer at the end, as a pattern, a picture or a web page. With -, print it.",
)
def script(
    source: SourceFlags,
    file: str,
    select: tuple[int, int, int, int] | None,
    answer: tuple[str, ...],
    output: str | None,
) -> int:
    """Run a Python script that was written for Golly.

    FILE is a script that begins with `import golly`. It is ordinary Python, and can do whatever you
    can, so run only one that you trust. With no SOURCE, it starts on an empty plane. If it reads
    the clipboard, it gets standard input.
    """
    from conwaylab.cli.script.runner import run_command

    return run_command(file, source, select, answer, output)


script.params.insert(0, click.Argument(["file"]))
