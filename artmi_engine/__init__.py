"""artmi's engine. The public names are listed in `__init__.pyi` and imported on first use.

Every installed analysis is a function here too: `pipeline`, `sweep`, and those of plugins.
Nothing is imported at the top, since the command cannot handle Ctrl-C until this file has run.
"""


def __dir__() -> list[str]:
    return __getattr__("__all__")


def __getattr__(name: str) -> object:
    from importlib.util import find_spec
    from pathlib import Path

    import lazy_loader

    if "_get_listed" not in globals():
        get_listed, _, names = lazy_loader.attach_stub(__name__, __file__)
        names += [path.parent.name for path in Path(__file__).parent.glob("analyses/*/__init__.py")]
        globals().update(__all__=names, _get_listed=get_listed)
    if name == "__all__":
        return globals()[name]
    get_listed = globals()["_get_listed"]
    try:
        return get_listed(name)
    except AttributeError:
        if not (name[0].islower() and name.isidentifier()) or find_spec(f"{__name__}.{name}"):
            raise
        base, engine = get_listed("Analysis"), get_listed("Engine")()
        for kind in engine.classes(base):
            if kind.name.replace("-", "_") == name:
                from artmi_engine.analysis.calling import function_of

                globals()[name] = function_of(engine.find(base, kind.name))
                return globals()[name]
        raise
