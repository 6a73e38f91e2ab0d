from pathlib import Path

from surefoot_export.body_numbers import level_body_number


def test_the_numbers_are_those_that_the_plugin_is_held_to():
    table = Path(__file__).parents[1] / "body_numbers.txt"
    rows = [line.split() for line in table.read_text(encoding="utf-8").splitlines()]

    assert len(rows) > 3
    assert [[a, c, str(level_body_number(a, c))] for a, c, _ in rows] == rows
