from __future__ import annotations

import csv
import json
import os
import subprocess
from pathlib import Path

import pytest


class Surefoot:
    """The real command."""

    def __init__(self, binary: str, directory: Path) -> None:
        self.binary = binary
        self.directory = directory

    def run(self, *arguments, **variables) -> str:
        clean = {key: value for key, value in os.environ.items() if "SUREFOOT_" not in key}
        command = [self.binary, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=30, env={**clean, **variables}
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def inspect(self, level: Path) -> dict:
        return json.loads(self.run("level", "inspect", level, "--json"))

    def play(self, level: Path, start, *, mode="falling", input_x=0, seconds=2) -> dict:
        """The last row of a stock character's path."""
        moves = self.directory / "moves.csv"
        rows = [f"{frame / 60},{input_x}\n" for frame in range(1, 60 * seconds + 1)]
        moves.write_text("timestamp,accel_x\n" + "".join(rows))
        start = "--start={},{},{}".format(*start)
        path = self.run("simulate", "--level", level, start, "--mode", mode, moves)
        *_, last = csv.DictReader(path.splitlines())
        return {key: value if key == "mode" else float(value) for key, value in last.items()}

    def floor_under(self, level: Path, x: float, y: float) -> float | None:
        """The height of the feet of a character dropped from 10 m, less its hover of 2.15 cm."""
        last = self.play(level, (x, y, 1000))
        return last["z"] - 88 - 2.15 if last["mode"] == "walking" else None


@pytest.fixture
def surefoot(tmp_path) -> Surefoot:
    return Surefoot(os.environ["SUREFOOT_BINARY"], tmp_path)
