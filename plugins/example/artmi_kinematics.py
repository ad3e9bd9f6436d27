"""An example of a plugin, as a third party would write one."""

import numpy as np

import artmi_engine as artmi


class Kinematics(artmi.Representation):
    """Speed, heading, and acceleration along and across the path, without position.

    They come from the mean positions in the three thirds of a window, in the file's unit and
    seconds. The heading is a vector of length one, or zero where the sensor stands still.
    """

    name = "kinematics"
    phrase = "speed, heading, and tangential and normal acceleration over {window_ms:g} ms"

    window_ms: float = artmi.option(60.0, "Length of the window", gt=0, le=1000)

    def extract(self, signal: artmi.Signal, times: artmi.Floats) -> artmi.Floats:
        step = self.window_ms / 1000 / 3
        before, now, after = signal.windows(times, 3 * step, points=3).transpose(2, 0, 1)
        velocity, acceleration = (after - before) / (2 * step), (after - 2 * now + before) / step**2
        speed = np.linalg.norm(velocity, axis=1, keepdims=True)
        heading = velocity / np.maximum(speed, 1e-6)
        along = (acceleration * heading).sum(axis=1, keepdims=True)
        across = np.linalg.norm(acceleration - along * heading, axis=1, keepdims=True)
        return np.hstack([speed, heading, along, across])


@artmi.hookimpl
def register_representations(register: artmi.Register) -> None:
    register(Kinematics)
