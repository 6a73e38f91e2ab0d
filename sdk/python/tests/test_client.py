"""The Python client against the service."""

import sys
from pathlib import Path

import grpc
import pytest
from surefoot.v1.moves_pb2 import Event, Join, MatchStart, Move

from harness import ARENA, ROOT, Service, run
from surefoot_client import CHUNK_BYTES, RefusedError


def test_the_quickstart_catches_the_teleporter_only(service: Service) -> None:
    printed = run(
        *(sys.executable, ROOT / "sdk/python/quickstart.py", service.address, ARENA),
        SUREFOOT_TOKEN=service.admin_token,
        PYTHONPATH=str(ROOT / "target/sdk/stubs"),
    )
    honest, teleporter = printed.decode().splitlines()
    assert honest == "honest: 240 moves, 240 clean, broke []"
    assert "'teleport'" in teleporter


def test_a_level_may_take_several_chunks(service: Service, tmp_path: Path) -> None:
    padded = tmp_path / "padded.json"
    padded.write_text(" " * (5 * CHUNK_BYTES) + ARENA.read_text())
    with service.client() as client:
        assert client.upload_level("padded", padded).hash == client.upload_level("a", ARENA).hash


def test_a_match_that_is_sent_twice_counts_once(service: Service) -> None:
    batches = [[Event(join=Join(player="twice"))], [Event(move=Move(timestamp=1))]]
    with service.client() as client:
        first = list(client.stream_match("twice", MatchStart(), batches))
        second = list(client.stream_match("twice", MatchStart(), batches))
        assert first[-1].durable_sequence == 3
        assert [result.duplicate for result in first + second] == [False] * 3 + [True] * 3
        assert client.player_report("twice").moves == 1


def test_a_refused_batch_raises(service: Service) -> None:
    with service.client() as client, pytest.raises(RefusedError, match="send a join"):
        list(client.stream_match("unjoined", MatchStart(), [[Event(move=Move())]]))


def test_an_ingest_token_cannot_upload(service: Service) -> None:
    with service.client(service.ingest_token("uploader")) as client:
        with pytest.raises(grpc.RpcError) as refusal:
            client.upload_level("arena", ARENA)
        assert refusal.value.code() == grpc.StatusCode.PERMISSION_DENIED
