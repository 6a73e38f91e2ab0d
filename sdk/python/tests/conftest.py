import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import ARENA, Service


@pytest.fixture(scope="session")
def service() -> Iterator[Service]:
    """It has the level "arena"."""
    with tempfile.TemporaryDirectory(prefix="surefoot-sdk-") as directory:
        Path(directory).chmod(0o755)  # Started by root, Postgres runs as another user.
        running = Service(Path(directory))
        try:
            with running.client() as client:
                client.upload_level("arena", ARENA)
            yield running
        finally:
            running.stop()
