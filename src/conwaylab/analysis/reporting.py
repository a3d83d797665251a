"""The phrases and tables that the results of several analyses share."""

LIMITS = {
    "generations": "the limit on generations",
    "timeout": "the timeout",
    "cells": "the limit on cells followed",
}


def not_settled(generations: int | None, ran_out: str | None) -> str:
    """Return the verdict on a pattern that was followed until one of the limits was reached."""
    reason = f": {LIMITS[ran_out]} was reached" if ran_out else ""
    return f"not settled after {generations} generations{reason}"
