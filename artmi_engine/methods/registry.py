"""Finding plugins, and making their methods by name."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from typing import cast

import pluggy

from artmi_engine.errors import PluginError, UsageError, unknown_name
from artmi_engine.methods import hookspecs
from artmi_engine.methods.options import configure, parse_spec
from artmi_engine.methods.protocols import KINDS, Method, Model, Spec, Use, plural
from artmi_engine.methods.scikit import borrowed

GROUP = "artmi"
UNPACKAGED = "(unpackaged)"
SEPARATE = {("representation", "pretrained"): "speech_models"}


@dataclass(frozen=True)
class Registered:
    method: type[Method]
    package: str
    version: str


class Engine:
    """The methods that analyses can use: those installed, and any that a host program adds.

    A plugin that fails to load is skipped, and named in `failures`.
    """

    def __init__(self) -> None:
        self._registered: list[Registered] = []
        self.broken: dict[tuple[str, str], str] = {}
        """Why a plugin was skipped, by its entry point and package."""
        for entry in entry_points(group=GROUP):
            package, version = (entry.dist.name, entry.dist.version) if entry.dist else ("?", "")
            try:
                self.add_plugin(entry.load(), package, version)
            except (Exception, SystemExit) as error:
                cause = f"{type(error).__name__}: {error}"
                self.broken[entry.name, package] = (
                    f"plugin {entry.name!r} of {package} was skipped ({cause})"
                )

    @property
    def failures(self) -> list[str]:
        return list(self.broken.values())

    def add_plugin(self, plugin: object, package: str = UNPACKAGED, version: str = "") -> None:
        """Call the hooks of a module or object. If any fails, none of its methods is added."""
        # A manager per plugin keeps a failure, and each method's origin, with that plugin.
        manager = pluggy.PluginManager(GROUP)
        manager.add_hookspecs(hookspecs)
        manager.register(plugin, name=package)
        manager.check_pending()
        methods: list[type[Method]] = []
        for kind in KINDS:
            offered: list[type[Method]] = []
            getattr(manager.hook, f"register_{plural(kind)}")(register=offered.append)
            methods += [_checked(method, (kind,)) for method in offered]
        self._registered += [Registered(method, package, version) for method in methods]

    def register[M: Method](self, method: type[M]) -> type[M]:
        """Add one method without packaging it. Works as a class decorator."""
        _checked(method, KINDS)
        self._registered.append(Registered(method, UNPACKAGED, ""))
        return method

    def methods(self, base: type[Method] = Method) -> list[Registered]:
        """The methods of one hook, or of all, by hook and name."""
        found = [entry for entry in self._registered if issubclass(entry.method, base)]
        return sorted(found, key=lambda e: (KINDS.index(e.method.kind), e.method.name, e.package))

    def classes[M: Method](self, base: type[M]) -> list[type[M]]:
        return [cast(type[M], entry.method) for entry in self.methods(base)]

    def create[M: Method](self, base: type[M], spec: Spec | M | Model) -> M:
        """Make a method from `name`, `name:key=value,...`, `package/name`, a mapping with a
        `name` and options, or a scikit-learn model."""
        if isinstance(spec, base):
            return spec
        if not isinstance(spec, str | Mapping):
            return borrowed(base, spec)
        name, options = parse_spec(spec)
        return configure(self.find(base, name), options)

    def find[M: Method](self, base: type[M], name: str) -> type[M]:
        """The class that goes by `name` or `package/name`."""
        package, _, bare = name.casefold().rpartition("/")
        available = self.methods(base)
        matches = [
            entry
            for entry in available
            if entry.method.name.casefold() == bare and package in ("", entry.package.casefold())
        ]
        if not matches:
            error = unknown_name(base.kind, name, (entry.method.name for entry in available))
            if folder := SEPARATE.get((base.kind, bare)):
                error = UsageError(
                    f"the {base.kind} {bare!r} is a separate package; in artmi's repository, "
                    f"run `pip install ./plugins/{folder}`"
                )
            raise UsageError("; ".join([str(error), *self.failures]))
        if len(matches) > 1:
            choices = " or ".join(f"{entry.package}/{bare}" for entry in matches)
            raise UsageError(f"{len(matches)} plugins offer a {base.kind} {name!r}; use {choices}")
        return cast(type[M], matches[0].method)

    def origin(self, path: str) -> dict[str, str]:
        """The package and version of the method with this `Use.path`."""
        found = ((e.package, e.version) for e in self._registered if Use.path_of(e.method) == path)
        return dict(zip(("package", "version"), next(found, (UNPACKAGED, "")), strict=True))

    def describe(self, use: Use) -> dict[str, object]:
        """A method's origin and every option, for a result's provenance."""
        return use.description | self.origin(use.path)


def _checked[M: Method](method: type[M], kinds: tuple[str, ...]) -> type[M]:
    is_method = inspect.isclass(method) and issubclass(method, Method)
    if not (is_method and getattr(method, "kind", None) in kinds):
        raise PluginError(f"{method!r} is not a subclass of {'/'.join(map(str.title, kinds))}")
    needed = ("name", "role") if method.kind == "reader" else ("name",)
    lacking = [name for name in needed if not hasattr(method, name)]
    if lacking := lacking + sorted(method.__abstractmethods__):
        raise PluginError(f"{method.__name__} must define {', '.join(lacking)}")
    method.require_resolved_types()
    return method
