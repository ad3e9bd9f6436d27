"""Options, declared once: how they are checked, and what the command line and the docs say."""

import itertools
import os
from annotationlib import Format, get_annotations
from collections.abc import Callable, Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from artmi_engine.errors import PluginError, UsageError, unknown_name
from artmi_engine.methods.annotations import parse_option_type

FINDING, FRAMES, RUNNING = "Finding the corpus", "Choosing frames", "Running and output"
IN_WORDS = {bool: "true or false", float: "a number", int: "a whole number", str: "text in quotes"}


class Usage(NamedTuple):
    """How an option of an analysis is given. Each field is a keyword of `option`."""

    metavar: str | None = None
    """Stands for the value in `--help`."""

    panel: str | None = None
    """The heading above it there."""

    opposite: str | None = None
    """The name of the flag that turns it off, instead of `no_NAME`."""

    positional: bool = False
    """True for a choice of words, or a file, that follows the command's name."""

    output: bool = False
    """True for a file to write. Repeating the result does not write it again."""

    commas: bool = False
    """True if the command line may give a list as `a,b`. Lists of numbers always may."""

    read: Callable[[Any, Path], Any] | None = None
    """Turns the value as given into that to use and record, with paths starting at a folder."""


def option(default: Any, meaning: str, **more: Any) -> Any:
    """Declare an option of a method or an analysis, with `...` for one that has no default.

    `more` holds pydantic's limits, such as `gt=0` or `le=1000`, and any fields of `Usage`.

    >>> class Smooth(artmi.Preprocessor):
    ...     window_ms: float = artmi.option(40.0, "Length of the window", gt=0)
    >>> Smooth.declared()["window_ms"].default
    40.0
    """
    usage = Usage(**{key: more.pop(key) for key in Usage._fields if key in more})
    declared = Field(default, description=meaning, **more)
    declared.metadata.append(usage)
    return declared


def whole_path(written: Any, folder: Path) -> Any:
    """A file by a path that holds wherever a result is saved or repeated."""
    if not isinstance(written, str | PathLike):
        return written
    if "\0" in os.fspath(written):
        raise UsageError(f"it cannot be {written!r}; give a path")
    try:
        return folder.absolute() / Path(written).expanduser()
    except RuntimeError as error:
        user = Path(written).parts[0]
        raise UsageError(f"{user} is nobody's home folder; give the whole path") from error


class Declared(NamedTuple):
    name: str
    field: FieldInfo
    usage: Usage

    item: Any
    """The type of its value, or of each of its values."""

    many: bool

    @property
    def default(self) -> Any:
        return None if self.field.is_required() else self.field.default

    @property
    def meaning(self) -> str:
        return self.field.description or ""

    @property
    def type_name(self) -> str:
        return " or ".join(map(str, self.choices)) or str(getattr(self.item, "__name__", self.item))

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.item) if get_origin(self.item) is Literal else ()

    @property
    def is_word(self) -> bool:
        """Whether it is part of the analysis's name, as in `sweep lag`."""
        return self.usage.positional and bool(self.choices)

    @property
    def help(self) -> str:
        choices = f" One of {', '.join(map(str, self.choices))}." * bool(self.choices)
        shown = self.default not in (None, [], ()) and self.item is not bool
        return self.meaning + choices + f" Default: {self.default}.".replace(".0.", ".") * shown

    def refusal(self, value: Any, fault: Mapping[str, Any]) -> UsageError:
        if fault["type"] == "literal_error":
            return unknown_name(self.name, str(fault["input"]), self.choices)
        if fault["type"].startswith(("greater", "less", "too_")):
            return UsageError(f"{self.name} {value} is out of range: {fault['msg'].lower()}")
        words = IN_WORDS.get(self.item, IN_WORDS[str]) + ", or a list of such" * self.many
        return UsageError(f"{self.name} cannot be {value!r}; give {words}")


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    omitted: ClassVar[Collection[str]] = ()
    """Inherited options that users cannot give."""

    @classmethod
    def declared(cls) -> dict[str, Declared]:
        """The options by the names that users give, the class's own first."""
        if not cls.__pydantic_fields_complete__:  # An annotation refers to a later definition.
            cls.model_rebuild(raise_errors=False)
        # FORWARDREF tolerates names that are imported only under TYPE_CHECKING. A class that
        # cloudpickle sent to this process has fields, but no annotations.
        annotated = (get_annotations(base, format=Format.FORWARDREF) for base in cls.__mro__)
        options = {}
        for name in dict.fromkeys(itertools.chain(*annotated, cls.model_fields)):
            if (field := cls.model_fields.get(name)) and name not in cls.omitted:
                key = field.alias or name
                usage = next((item for item in field.metadata if isinstance(item, Usage)), Usage())
                if field.default is True and not usage.opposite:
                    usage = usage._replace(opposite=f"no_{key}")
                options[key] = Declared(key, field, usage, *parse_option_type(field.annotation))
        return options

    @classmethod
    def require_resolved_types(cls) -> None:
        """Raise `PluginError` if an option's type is undefined at run time."""
        try:
            if not cls.__pydantic_fields_complete__:
                cls.model_rebuild()
            cls.declared()
        except NameError as error:
            raise PluginError(
                f"an option of {cls.__name__} has the type {error.name}, which is needed to "
                "validate its value; import it outside `if TYPE_CHECKING`"
            ) from error

    @classmethod
    def option_names(cls) -> list[str]:
        """Every name that `of` takes."""
        opposites = (each.usage.opposite for each in cls.declared().values())
        return [*cls.declared(), *filter(None, opposites)]

    @classmethod
    def written(cls, given: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
        """Values as a study file holds them: by their own names, with whole paths, none None."""
        declared, written = cls.declared(), {}
        opposites = {each.usage.opposite: name for name, each in declared.items()}
        for name, value in given.items():
            if name not in declared and name not in opposites:
                raise unknown_name("argument", name, cls.option_names())
            if (value := _built_in(value)) is None:
                continue
            if name in opposites:
                name, value = opposites[name], not value if isinstance(value, bool) else value
            read = declared[name].usage.read or (declared[name].item is Path and whole_path)
            written[name] = read(value, folder) if read else value
        return written

    @classmethod
    def of(cls, given: Mapping[str, Any], create: Callable[..., Any] | None = None) -> Self:
        """From values as Python, a study or the command line gives them. None means the default.

        A repeatable option takes one value or several, and `create` makes a method from its name.
        """
        declared, written, values = cls.declared(), cls.written(given), {}
        for name, each in declared.items():
            is_method = hasattr(each.item, "kind")
            if (value := written.get(name, each.default if is_method else None)) is not None:
                items = value if each.many and isinstance(value, list) else [value]
                if is_method and create:
                    items = [create(each.item, item) for item in items]
                values[name] = items if each.many else items[0]
        try:
            return cls.model_validate(values, strict=True)
        except ValidationError as error:
            fault = error.errors()[0]
            if not fault["loc"] or fault["type"] in ("missing", "value_error"):
                raise UsageError(": ".join([*map(str, fault["loc"]), fault["msg"]])) from error
            name = str(fault["loc"][0])
            raise declared[name].refusal(written[name], fault) from error

    @classmethod
    def taken_from(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Remove its options from among others."""
        return {key: given.pop(key) for key in cls.option_names() if key in given}


def _built_in(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return list(map(_built_in, value)) if isinstance(value, list | tuple | set | range) else value


def parse_spec(spec: str | Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """Split `wavelet:window_ms=40,bands=8`, or a mapping, into the name and its options."""
    if not isinstance(spec, str):
        if not isinstance(spec.get("name"), str):
            raise UsageError(f"{dict(spec)} names no method; add a name")
        return spec["name"], {key: value for key, value in spec.items() if key != "name"}
    name, _, listed = spec.partition(":")
    options: dict[str, str] = {}
    for pair in filter(None, listed.split(",")):
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not equals:
            raise UsageError(f"{pair!r} in {spec!r} has no value; write NAME:key=value,key=value")
        if key in options:
            raise UsageError(f"{spec!r} sets {key} twice; keep one")
        options[key] = value
    return name.strip(), options


def configure[M: Options](method: type[M], options: Mapping[str, Any]) -> M:
    """A method from options that may all be text, as on the command line."""
    name = getattr(method, "name", "")
    for key in options:
        if key not in method.model_fields:
            raise unknown_name(f"{name} option", key, method.model_fields)
    try:
        return method(**options)
    except ValidationError as error:
        fault = error.errors()[0]
        given = f"{fault['loc'][0]}={fault['input']}" if fault["loc"] else "its options"
        raise UsageError(f"{name} cannot take {given}: {fault['msg']}") from error
