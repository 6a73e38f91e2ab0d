import pytest

from surefoot_export.hull_text import parse_hull
from surefoot_export.shapes import UnusableShapeError

POINTS = "VertexData=((X=1.000000,Y=-2.500000,Z=0.000000),(Z=3e1),())"
REST = "IndexData=(0,1,2),ElemBox=(Min=(X=-9.0,Y=-9.0,Z=-9.0),Max=(X=9.0,Y=9.0,Z=9.0),IsValid=True)"


def test_only_the_vertices_are_read_and_absent_parts_are_zero():
    assert parse_hull(f"({POINTS},{REST})").vertices == [(1, -2.5, 0), (0, 0, 30), (0, 0, 0)]


def test_the_elements_own_transform_is_applied():
    half_turn = "Rotation=(X=0.0,Y=0.0,Z=1.0,W=0.0)"
    text = f"({POINTS},{REST},Transform=({half_turn},Translation=(X=10.0),Scale3D=(Y=2.0)))"

    assert parse_hull(text).vertices == [(9, 5, 0), (10, 0, 30), (10, 0, 0)]


def test_a_name_is_not_taken_for_members():
    name = r'Name="a \" Transform=(Translation=(X=5)) VertexData=((X=7"'

    assert parse_hull(f"({name},{POINTS})") == parse_hull(f"({POINTS})")


@pytest.mark.parametrize("text", ["", f"({REST})", "(VertexData=((X=1)", "(VertexData=((X=one)))"])
def test_text_that_cannot_be_read_is_refused(text):
    with pytest.raises(UnusableShapeError):
        parse_hull(text)
