"""The flags that several commands for analysis share."""

import math

from conwaylab.cli.options import option
from conwaylab.core.validation.numbers import parse_count

generations_option = option(
    "-g, --generations N", "Give up after N generations.", parse_count, default="100000"
)
# The default is infinite rather than None, because an analysis that has a timeout never waits for
# the soup search's fast loops to compile. For a single pattern, that wait would not pay off.
timeout_option = option("--timeout SECONDS", "Give up after this long.", default=math.inf)
workers_option = option("--workers N", "Use N threads. The default is one per core.", type=int)
