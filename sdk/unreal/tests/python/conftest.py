from __future__ import annotations

import csv
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("SUREFOOT_", "OTEL_", "DATABASE_URL"))
}
"""Without what could lead the command to a service or a database that is not the test's."""


class Surefoot:
    """The real command."""

    def __init__(self, binary: str, directory: Path) -> None:
        self.binary = binary
        self.directory = directory

    def run(self, *arguments, statuses=(0,), **variables) -> str:
        command = [self.binary, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=30, env={**ENVIRONMENT, **variables}
        )
        assert done.returncode in statuses, done.stdout + done.stderr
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


@pytest.fixture
def service(surefoot):
    """A service with a private Postgres, as the variables that lead a command to it."""
    # Not under pytest's directory, which Postgres's own user cannot enter.
    with tempfile.TemporaryDirectory() as parent:
        Path(parent).chmod(0o755)
        data, log = Path(parent, "data"), Path(parent, "log")
        ports = ["--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0"]
        command = [surefoot.binary, "serve", *ports, "--data-dir", data]
        with log.open("w") as output:
            process = subprocess.Popen(command, stdout=output, stderr=output, env=ENVIRONMENT)
        try:
            deadline = time.monotonic() + 60
            while not (ready := re.search(r" ready listen=(\S+) ", log.read_text())):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            token = (data / "admin-token").read_text().strip()
            yield {"SUREFOOT_SERVER": f"http://{ready[1]}", "SUREFOOT_TOKEN": token}
        finally:
            process.terminate()
            process.wait(timeout=30)
