"""Uploads a level, plays a match in which one of two players teleports, and prints their reports.

usage: SUREFOOT_TOKEN=... python quickstart.py HOST:PORT LEVEL

The level needs a floor at a height of 0, as sdk/cpp/example/arena.json has.
"""

import os
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

import grpc
from surefoot.v1.common_pb2 import Vector
from surefoot.v1.moves_pb2 import Event, Join, MatchStart, Move, Spawn

from surefoot_client import Client

PLAYERS = ("honest", "teleporter")
FRAMES_PER_SECOND = 60
STANDING_HEIGHT = 90.15  # Of a stock capsule's centre, in cm.
WALKING = 1


def batches() -> Iterator[list[Event]]:
    """Both stand still for four seconds, but half way one claims to be 30 m away."""
    for slot, player in enumerate(PLAYERS):
        spawn = Spawn(location=Vector(z=STANDING_HEIGHT))
        yield [Event(slot=slot, join=Join(player=player)), Event(slot=slot, spawn=spawn)]
    for frame in range(1, 4 * FRAMES_PER_SECOND + 1):
        time = frame / FRAMES_PER_SECOND
        events = []
        for slot, player in enumerate(PLAYERS):
            x = 3000 if player == "teleporter" and time > 2 else 0
            move = Move(
                timestamp=time, location=Vector(x=x, z=STANDING_HEIGHT), packed_mode=WALKING
            )
            events.append(Event(slot=slot, server_time=time, move=move))
        yield events


def main(address: str, level: Path, token: str) -> None:
    with grpc.insecure_channel(address) as channel:
        client = Client(channel, token)
        client.upload_level("quickstart", level)
        start = MatchStart(level="quickstart", reports_all_effects=True)
        for result in client.stream_match(str(uuid.uuid4()), start, batches()):
            for warning in result.warnings:
                print(f"warning: {warning}")
        for player in PLAYERS:
            report = client.player_report(player)
            rules = sorted({incident.rule for incident in report.incidents})
            print(f"{player}: {report.moves} moves, {report.verdicts.clean} clean, broke {rules}")


if __name__ == "__main__":
    if len(sys.argv) != 3 or "SUREFOOT_TOKEN" not in os.environ:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]), os.environ["SUREFOOT_TOKEN"])
