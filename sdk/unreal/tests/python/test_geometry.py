import math

import pytest

from surefoot_export.geometry import Transform, compose, from_rotator, rotate

X, Y, Z = (1, 0, 0), (0, 1, 0), (0, 0, 1)


@pytest.mark.parametrize(
    ("angles", "before", "after"),
    [({"yaw": 90}, X, Y), ({"pitch": 90}, X, Z), ({"roll": 90}, Z, Y)],
)
def test_each_angle_turns_the_way_that_unreal_does(angles, before, after):
    assert rotate(from_rotator(**angles), before) == pytest.approx(after)


def test_forward_follows_from_pitch_and_yaw_whatever_the_roll():
    pitch, yaw = math.radians(25), math.radians(130)
    forward = (math.cos(pitch) * math.cos(yaw), math.cos(pitch) * math.sin(yaw), math.sin(pitch))

    assert rotate(from_rotator(pitch=25, yaw=130, roll=70), X) == pytest.approx(forward)


def test_composing_turns_by_the_inner_rotation_first():
    both = compose(from_rotator(yaw=90), from_rotator(pitch=90))

    assert rotate(both, X) == pytest.approx(Z)
    assert rotate(both, Z) == pytest.approx((0, -1, 0))


def test_a_transform_scales_then_turns_then_moves():
    transform = Transform((100, 0, 0), from_rotator(yaw=90), (2, -3, 4))

    assert transform.apply((1, 1, 1)) == pytest.approx((103, 2, 4))
