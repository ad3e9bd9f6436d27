"""Quantizers."""

from artmi_engine import Register, hookimpl
from artmi_plugins.quantizers.bins import Bins
from artmi_plugins.quantizers.bisecting import Bisecting
from artmi_plugins.quantizers.gmm import Gmm
from artmi_plugins.quantizers.kmeans import KMeans


@hookimpl
def register_quantizers(register: Register) -> None:
    for method in (Bins, Bisecting, Gmm, KMeans):
        register(method)
