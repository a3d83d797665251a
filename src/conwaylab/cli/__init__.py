"""The `life` command line, which is built with Click.

Read `main` first: it lists the subcommands, and turns each error into a message and an exit status.
The subcommands are in `run/`, `analysis/`, `script/` and the `*_command*` modules, and their
docstrings are their `--help` texts. `options` and `source_flags` declare the flags that they share,
`opening` turns those flags into a World, `console` prints, and `outputs` writes files. `filming/`
chooses the area and the generations that a picture or an animation shows.

A subcommand imports what it needs inside its function. That keeps `life --help` quick, and spares
each subcommand the start-up time of the others.
"""
