"""`python -m conwaylab` is the `life` command."""

from conwaylab.cli.main import main

main()
