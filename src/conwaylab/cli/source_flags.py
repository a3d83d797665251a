"""The flags that say where a world comes from, shared by every command that takes a SOURCE."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Annotated, Any

from typer import Argument, Option


def flag(name: str, metavar: str, text: str, *short: str) -> Any:
    return Option(*short, name, metavar=metavar, help=text, show_default=False)


Json = Annotated[bool, Option("--json", help="Print JSON instead of text.")]


@dataclass(frozen=True)
class Source:
    source: Annotated[
        str | None,
        Argument(
            metavar="SOURCE",
            help="A file, - for standard input, a built-in name, an apgcode or a soup's id.",
            show_default=False,
        ),
    ] = None
    rule: Annotated[str | None, flag("--rule", "RULE", "Such as B36/S23, /2/3 or HighLife.")] = None
    size: Annotated[str | None, flag("--size", "WxH", "A board of this width and height.")] = None
    edges: Annotated[
        str | None, flag("--edges", "EDGES", "dead, torus, klein, cross, sphere or open.")
    ] = None
    at: Annotated[str | None, flag("--at", "X,Y", "Where the top left corner goes.")] = None
    transform: Annotated[
        str | None,
        flag(
            "--transform",
            "NAME",
            "identity, rotate-90, rotate-180, rotate-270, flip-x, flip-y, transpose or "
            "anti-transpose.",
        ),
    ] = None
    random: Annotated[
        str | None, flag("--random", "DENSITY", "Random cells instead: 1/3, 0.37 or 37%.")
    ] = None
    region: Annotated[str | None, flag("--region", "WxH", "The area of the random cells.")] = None
    seed: Annotated[str | None, flag("--seed", "N", "The seed of the random cells.")] = None

    @property
    def has_cells(self) -> bool:
        return self.source is not None or self.random is not None


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter of a command as the flags that are its fields."""
    parameters, groups = [], {}
    for parameter in inspect.signature(command).parameters.values():
        if hasattr(parameter.annotation, "__dataclass_fields__"):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def flat(**flags: Any) -> None:
        for name, group in groups.items():
            flags[name] = group(**{field.name: flags.pop(field.name) for field in fields(group)})
        command(**flags)

    vars(flat)["__signature__"] = inspect.Signature(parameters)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
