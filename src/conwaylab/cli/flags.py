"""Commands from annotated functions. A dataclass parameter stands for the flags in its fields."""

import inspect
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from typing import Annotated, Any, NamedTuple, get_args

import click


class Flag(NamedTuple):
    """An option, or an argument if `name` has no dashes. Without a `metavar` it is a switch."""

    name: str
    metavar: str | None
    help: str
    short: str | None = None


Json = Annotated[bool, Flag("--json", None, "Print JSON instead of text.")]


def as_command(function: Callable[..., None]) -> click.Command:
    parameters: list[inspect.Parameter] = []
    groups: dict[str, Any] = {}
    for parameter in inspect.signature(function).parameters.values():
        if is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(groups[parameter.name]).parameters.values()
        else:
            parameters.append(parameter)

    def call(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        function(**values)

    flags = [get_args(parameter.annotation)[1] for parameter in parameters]
    summary = function.__doc__ or ""
    arguments = [f"{flag.metavar}: {flag.help}" for flag in flags if flag.name[0] != "-"]
    return click.Command(
        function.__name__,
        callback=call,
        params=[_as_parameter(parameter) for parameter in parameters],
        help="\n\n".join([summary, *arguments]),
        short_help=summary.partition(". ")[0].rstrip("."),
    )


def _as_parameter(parameter: inspect.Parameter) -> click.Parameter:
    annotation, flag = get_args(parameter.annotation)
    kind = (get_args(annotation) or (annotation,))[0]
    if flag.name[0] != "-":
        many = -1 if Ellipsis in get_args(annotation) else 1
        return click.Argument([parameter.name], required=False, nargs=many)
    names = [*filter(None, (flag.short, flag.name)), parameter.name]
    if flag.metavar is None:
        return click.Option(names, is_flag=True, help=flag.help)
    if parameter.default is parameter.empty:
        return click.Option(names, type=kind, metavar=flag.metavar, help=flag.help, required=True)
    default = parameter.default
    return click.Option(names, type=kind, metavar=flag.metavar, help=flag.help, default=default)
