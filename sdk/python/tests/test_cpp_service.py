"""The C++ core and its example server, against the service."""

import json
import re
import struct
import time
from contextlib import ExitStack
from pathlib import Path

from harness import ARENA, EXAMPLE, PATIENCE, PROBE, Background, Service, binary, run

HONEST = ("honest-1", "honest-2", "honest-3")
PLAYERS = (*HONEST, "cheat")


def totals(game: Background) -> dict[str, int]:
    line = game.wait_for(r"finished (.*)")[1]
    return {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", line)}


def accused(game: Background) -> set[str]:
    return set(re.findall(r"incident \S+/(\S+) ", game.log.read_text()))


def test_matches_outlive_a_crash_of_the_service(service: Service, tmp_path: Path) -> None:
    """One has room for everything. The other's buffer is full when honest-1 gets their buff."""
    token = service.ingest_token("fleet")
    with ExitStack() as stack:

        def play(name: str, *buffer: str) -> Background:
            arguments = (service.url, name, "120", *buffer)
            game = Background(tmp_path / f"{name}.log", EXAMPLE, *arguments, SUREFOOT_TOKEN=token)
            stack.callback(game.stop)
            return game

        roomy, cramped = play("roomy"), play("cramped", "65536")
        # By then some batches are durable, and later ones only judged.
        cramped.wait_for(r"recording again(.*\n)+playing.*\nplaying")
        roomy.wait_for(r"durable=[1-9].*\n(.*\n)*playing")
        service.kill()
        try:
            roomy.wait_for("problem no answer")
        finally:
            service.start()
        assert (roomy.stop(), cramped.stop()) == (0, 0)

    assert totals(roomy)["dropped"] == 0
    assert totals(cramped)["dropped"] > 0
    with service.client() as client:
        for name, game in (("roomy", roomy), ("cramped", cramped)):
            counts = totals(game)
            reports = {player: client.player_report(f"{name}/{player}") for player in PLAYERS}
            assert sum(report.moves for report in reports.values()) == counts["durable"]
            assert counts["durable"] + counts["dropped"] == counts["recorded"]
            assert accused(game) == {"cheat"}
            assert "speed" in {incident.rule for incident in reports["cheat"].incidents}
            for player in HONEST:
                report = reports[player]
                assert (report.incident_count, report.held_incident_count) == (0, 0)
                assert report.verdicts.clean > report.moves * (0.95 if game is roomy else 0.5)


def test_the_service_accepts_whatever_the_sdk_lets_through(service: Service) -> None:
    printed = run(PROBE, "extremes", service.url, service.admin_token).decode()
    assert "is out of range" in printed
    assert printed.endswith("end|1800|0|0|\n"), printed


def test_refusals_cost_only_what_was_wrong(service: Service) -> None:
    printed = run(PROBE, "mistakes", service.url, service.admin_token).decode()
    assert re.search(r'\|invalid\|the service refused an event.*"mana"', printed)
    assert re.search(r'\|not_found\|a player is not checked.*"never-uploaded"', printed)
    assert "end|300|300|" in printed
    with service.client() as client:
        report = client.player_report("buffed")
    assert (report.moves, report.incident_count) == (300, 0)
    assert report.verdicts.clean > 150


def test_check_finds_the_cheat_in_a_recording(tmp_path: Path) -> None:
    recording = tmp_path / "match.sfrec"
    run(EXAMPLE, recording, "taped", "2")
    printed = run(binary(), "check", "--json", "--level", ARENA, recording, status=1)
    *honest, cheat = json.loads(printed)["players"]
    assert [player["verdicts"]["clean"] for player in honest] == [120, 120, 120]
    assert "speed" in {incident["rule"] for incident in cheat["incidents"]}


def recorded_level(service: Service, match_id: str) -> bytes:
    """The first record of the service's own recording, which it writes in the background."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        for path in service.recordings.glob(f"*{match_id}*"):
            if b"BTCH" in (recording := path.read_bytes()):
                tag, length = struct.unpack_from("<4sI", recording, 12)
                assert tag == b"LEVL"
                return recording[20 : 20 + length]
        time.sleep(0.05)
    raise AssertionError(f"the service did not record {match_id}")


def test_a_recording_carries_its_level_and_profiles(service: Service, tmp_path: Path) -> None:
    # The service's own recording provides the level's binary form.
    run(EXAMPLE, service.url, "brief", "0.1", SUREFOOT_TOKEN=service.admin_token)
    ours = tmp_path / "match.sfrec"
    run(PROBE, "record", ours, given=recorded_level(service, "brief"))
    (player,) = json.loads(run(binary(), "check", "--json", ours))["players"]
    assert player["verdicts"]["clean"] > 290
