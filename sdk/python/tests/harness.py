"""Runs the service and the C++ programs, which scripts/check-sdk builds."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import grpc

from surefoot_client import Client

ROOT = Path(__file__).resolve().parents[3]
ARENA = ROOT / "sdk/cpp/example/arena.json"
EXAMPLE = ROOT / "target/sdk/cpp/surefoot_example"
PROBE = ROOT / "target/sdk/cpp/tests/probe"
PATIENCE = 90  # In seconds. Only a failing test waits that long.


def binary() -> str:
    return os.environ["SUREFOOT_TEST_BINARY"]


def environment(**more: str) -> dict[str, str]:
    """Has nothing that could lead to a real service or database, or through a proxy."""
    unwanted = re.compile(r"SUREFOOT_.*|DATABASE_URL|OTEL_.*|.*_proxy", re.IGNORECASE)
    return {
        name: value for name, value in os.environ.items() if not unwanted.fullmatch(name)
    } | more


def run(*command: str | Path, given: bytes = b"", status: int = 0, **variables: str) -> bytes:
    done = subprocess.run(
        command, input=given, capture_output=True, timeout=PATIENCE, env=environment(**variables)
    )
    assert done.returncode == status, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


class Background:
    """A program whose output goes to a log."""

    def __init__(self, log: Path, *command: str | Path, **variables: str) -> None:
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command, stdout=file, stderr=file, env=environment(**variables)
            )

    def wait_for(self, pattern: str) -> re.Match[str]:
        deadline = time.monotonic() + PATIENCE
        while True:
            is_running = self.process.poll() is None
            text = self.log.read_text()
            if found := re.search(pattern, text):
                return found
            assert is_running, f"it ended with no {pattern!r} in:\n{text}"
            assert time.monotonic() < deadline, f"no {pattern!r} in:\n{text}"
            time.sleep(0.05)

    def stop(self) -> int:
        self.process.terminate()
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()


class Service:
    """The real service on a free port of the loopback, with a private database."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.recordings = directory / "recordings"
        self.address = "127.0.0.1:0"
        self.start()
        self.url = f"http://{self.address}"
        self.admin_token = (directory / "data/admin-token").read_text().strip()

    def start(self) -> None:
        self._program = Background(
            self.directory / "service.log",
            *(binary(), "serve", "--listen", self.address, "--ops-listen", "127.0.0.1:0"),
            *("--data-dir", self.directory / "data", "--record", self.recordings),
        )
        try:
            self.address = self._program.wait_for(r" ready listen=(\S+) ")[1]
        except AssertionError:
            self.stop()
            raise

    def kill(self) -> None:
        self._program.process.kill()
        self._program.process.wait()

    def stop(self) -> None:
        self._program.stop()

    def ingest_token(self, name: str) -> str:
        command = ("token", "create", name, "--role", "ingest", "--server", self.url)
        return run(binary(), *command, SUREFOOT_TOKEN=self.admin_token).decode().strip()

    @contextmanager
    def client(self, token: str | None = None) -> Iterator[Client]:
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(self.address, options) as channel:
            yield Client(channel, token or self.admin_token, timeout=PATIENCE)
