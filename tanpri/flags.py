"""Turns a command's settings parameters into flags, so that each setting is declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer
from pydantic import SecretStr, ValidationError
from pydantic.fields import FieldInfo

from model.errors import TanpriError
from stream.settings import Settings


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    parameters = inspect.signature(command).parameters.values()
    groups: dict[str, type[Settings]] = {
        parameter.name: parameter.annotation
        for parameter in parameters
        if inspect.isclass(parameter.annotation) and issubclass(parameter.annotation, Settings)
    }
    fields = {
        name: field for group in groups.values() for name, field in group.model_fields.items()
    }

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        flags = {name: arguments.pop(name) for name in fields}
        command(**arguments, **{name: _build(group, flags) for name, group in groups.items()})

    own = [parameter for parameter in parameters if parameter.name not in groups]
    flags = [_flag(name, field) for name, field in fields.items()]
    run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *flags]}
    return run


def flag_name(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def _flag(name: str, field: FieldInfo) -> inspect.Parameter:
    default = field.get_default(call_default_factory=True)
    shown = "" if default is None else f" Default: {default}."
    described = field.description or ""
    option = typer.Option(help=described if "Default:" in described else described + shown)
    optional: Any = str if field.annotation in (SecretStr, SecretStr | None) else field.annotation
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None,
        annotation=Annotated[optional | None, option],
    )


def _build(group: type[Settings], flags: dict[str, Any]) -> Settings:
    try:
        return group(
            **{name: flags[name] for name in group.model_fields if flags[name] is not None}
        )
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        hint = group.model_fields[name].description
        reason = (
            f"is not valid. {hint}"
            if "pattern" in fault["type"]
            else f"is not valid: {fault['msg']}"
        )
        raise TanpriError(f"{flag_name(name)} (TANPRI_{name.upper()}) {reason}") from error
