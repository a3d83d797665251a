"""The public names, flags and JSON keys stay as they were released.

After adding one, `python -m tests.promises.test_public_surface` adds it to the list.
"""

import dataclasses
import inspect
import pkgutil
import re

import conwaylab as life
from conwaylab.analysis.census import Census
from conwaylab.analysis.identify import Identity
from conwaylab.analysis.search import SearchResult
from conwaylab.cli.main import life as commands
from conwaylab.searches.sweep import COLUMNS
from tests.support.commands import records
from tests.support.environment import TESTS

SURFACE = TESTS / "public_surface.txt"


def parameters(name, function):
    yield name
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = place if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.description
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name}({position}: {each.name}{default})"


def surface():
    for name in life.__all__:
        value = getattr(life, name)
        if inspect.isclass(value) and issubclass(value, Exception):
            yield f"{name}({value.__base__.__name__})"
            continue
        yield from parameters(name, value)
        for member, part in vars(value).items() if inspect.isclass(value) else ():
            is_operator = re.fullmatch(r"__(?!init__)\w+__", member) and inspect.isfunction(part)
            if is_operator or (member[0] != "_" and not callable(part)):
                yield f"{name}.{member}"
            elif member[0] != "_":
                yield from parameters(f"{name}.{member}", getattr(value, member))
    for name, each in commands.commands.items():
        yield from (f"life {name} {flag}" for parameter in each.params for flag in parameter.opts)
    for name, result in (("identify", Identity), ("census", Census), ("search", SearchResult)):
        yield from (f"{name} key {field.name}" for field in dataclasses.fields(result))
    yield from (f"sweep key {key}" for key in COLUMNS)
    yield from (f"run key {key}" for key in records("run", "block")[0])


def test_the_public_surface():
    assert sorted(surface()) == SURFACE.read_text().splitlines()


def test_importing_a_module_cannot_hide_a_public_name():
    assert not {module.name for module in pkgutil.iter_modules(life.__path__)} & set(life.__all__)


if __name__ == "__main__":
    old = SURFACE.read_text().splitlines() if SURFACE.exists() else []
    SURFACE.write_text("\n".join(sorted({*old, *surface()})) + "\n")
