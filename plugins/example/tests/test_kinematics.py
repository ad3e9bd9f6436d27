import numpy as np
from artmi_kinematics import Kinematics

import artmi_engine as artmi
from artmi_engine.testing import assert_conforms


def test_it_keeps_its_contract():
    assert_conforms(Kinematics())


def test_steady_motion_on_a_circle_anywhere():
    radius, turning, times = 5.0, 2 * np.pi, np.array([0.5, 0.75])
    angles = turning * np.arange(1000) / 500
    circle = [40, -7] + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    speed, *heading, along, across = Kinematics().extract(artmi.Signal(circle, 500), times).T
    np.testing.assert_allclose(speed, radius * turning, rtol=0.01)
    np.testing.assert_allclose(np.transpose(heading), [[0, -1], [1, 0]], atol=1e-6)
    np.testing.assert_allclose(along, 0, atol=1e-4)
    np.testing.assert_allclose(across, radius * turning**2, rtol=0.01)
