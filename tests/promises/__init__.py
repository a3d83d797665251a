"""Tests of the whole product: the manual, the public names, saved files and plug-ins."""
