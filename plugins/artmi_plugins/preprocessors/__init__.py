"""Preprocessors of tracks."""

from artmi_engine import Register, hookimpl
from artmi_plugins.preprocessors.bite_plane import BitePlane
from artmi_plugins.preprocessors.distance import Aperture, Distance
from artmi_plugins.preprocessors.fill import Fill
from artmi_plugins.preprocessors.head import Head
from artmi_plugins.preprocessors.lowpass import Lowpass
from artmi_plugins.preprocessors.normalise import Normalise
from artmi_plugins.preprocessors.procrustes import Procrustes
from artmi_plugins.preprocessors.resample import Resample
from artmi_plugins.preprocessors.speed import Speed


@hookimpl
def register_preprocessors(register: Register) -> None:
    for method in (
        *(Aperture, BitePlane, Distance, Fill, Head),
        *(Lowpass, Normalise, Procrustes, Resample, Speed),
    ):
        register(method)
