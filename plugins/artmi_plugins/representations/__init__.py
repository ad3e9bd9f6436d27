"""Representations of movement and sound."""

from artmi_engine import Register, hookimpl
from artmi_plugins.representations.cepstra import Cepstra
from artmi_plugins.representations.envelope import Envelope
from artmi_plugins.representations.mel import Mel
from artmi_plugins.representations.mfcc import Mfcc
from artmi_plugins.representations.pitch import Pitch
from artmi_plugins.representations.position import Position
from artmi_plugins.representations.time import Time
from artmi_plugins.representations.wavelet import Wavelet
from artmi_plugins.representations.window import Window


@hookimpl
def register_representations(register: Register) -> None:
    for method in (Cepstra, Envelope, Mel, Mfcc, Pitch, Position, Time, Wavelet, Window):
        register(method)
