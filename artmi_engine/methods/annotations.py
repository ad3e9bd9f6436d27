"""Reading an option's type from its annotation."""

from typing import Annotated, Any, Literal, NamedTuple, TypeAliasType, Union, get_args, get_origin


class OptionType(NamedTuple):
    item: Any
    """The type of the option's value, or of each element if `is_list`."""

    is_list: bool


def parse_option_type(annotation: Any) -> OptionType:
    """Return the type in which the command line gives an option with this `annotation`."""
    primary_type = _get_primary_type(annotation)
    if get_origin(primary_type) is list:
        return OptionType(_get_primary_type(get_args(primary_type)[0]), is_list=True)
    return OptionType(primary_type, is_list=False)


def _get_primary_type(annotation: Any) -> Any:
    """Return the first member of a union that is not None, or one `Literal` of all its choices."""
    members = [member for member in _flatten_union(annotation) if member is not type(None)]
    if all(get_origin(member) is Literal for member in members):
        choices = (choice for member in members for choice in get_args(member))
        return Literal[*(choice for choice in choices if choice is not None)]
    return members[0]


def _flatten_union(annotation: Any) -> list[Any]:
    """Return the members of `annotation`, with `type` aliases and `Annotated` unwrapped."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return _flatten_union(annotation.__value__)
    if isinstance(origin, TypeAliasType):
        return _flatten_union(origin.__value__[arguments])
    if origin is Annotated:
        return _flatten_union(arguments[0])
    if origin is Union:
        return [member for argument in arguments for member in _flatten_union(argument)]
    if origin is Literal and any(isinstance(choice, TypeAliasType) for choice in arguments):
        parts = (c if isinstance(c, TypeAliasType) else Literal[c] for c in arguments)
        return [member for part in parts for member in _flatten_union(part)]
    return [annotation]
