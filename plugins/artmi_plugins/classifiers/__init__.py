"""Classifiers."""

from artmi_engine import Register, hookimpl
from artmi_plugins.classifiers.hmm import Hmm
from artmi_plugins.classifiers.network import Network


@hookimpl
def register_classifiers(register: Register) -> None:
    for method in (Hmm, Network):
        register(method)
