"""What the plugin's plain C++ writes, as the real command and the real service take it."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest

from surefoot_export.body_numbers import level_body_number
from surefoot_export.geometry import Transform
from surefoot_export.level import Body, Collision, Level, Solid
from surefoot_export.report import Report
from surefoot_export.shapes import Box

REPOSITORY = Path(__file__).parents[4]
DECLARATION = re.compile(
    r"^    (\w+): (f32|u8|bool|DVec3) = [^,;]+(?:, in (\S+)\.\.=(\S+))?;", re.M
)


def model_game(*arguments) -> str:
    command = [os.environ["MODEL_GAME"], *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=30, check=True).stdout


@pytest.fixture
def level(tmp_path):
    level = Level(Report())
    floor = Collision("floor", [Box((9000, 3500, 50), centre=(0, 0, -50))])
    level.add_solid(Solid("floor", floor, [Transform()]))
    frame = Transform((0, 4000, 0))
    platform = Collision("platform", [Box((200, 200, 10), centre=(0, 0, -10))])
    body = Body(level_body_number("Lift_2", "Platform"), frame)
    level.add_solid(Solid("lift", platform, [frame], body=body))
    level.write(tmp_path / "Arena.json")
    return tmp_path / "Arena.json"


def judge(surefoot, level, scene, effects):
    recording = level.with_name("match.sfrec")
    model_game("play", scene, effects, recording)
    found = surefoot.run("check", "--level", level, "--json", recording, statuses=(0, 1))
    [player] = json.loads(found)["players"]
    return player


@pytest.mark.parametrize(
    ("scene", "untold_rules"),
    [
        ("set_location", ["teleport"]),
        ("portal", ["teleport"]),
        # The server's own velocity shows these, so its outcomes speak for the player.
        ("buff", []),
        ("jump_pad", []),
        ("dash", []),
    ],
)
def test_a_reported_effect_is_clean_and_an_unreported_leap_is_not(
    surefoot, level, scene, untold_rules
):
    told = judge(surefoot, level, scene, "told")
    untold = judge(surefoot, level, scene, "untold")

    assert told["incidents"] == []
    assert told["verdicts"]["clean"] >= told["moves"] - 1
    assert [incident["rule"] for incident in untold["incidents"]] == untold_rules


def test_the_plugin_and_the_exporter_mean_the_same_lift(surefoot, level):
    rider = judge(surefoot, level, "lift", "told")

    assert rider["verdicts"]["clean"] == rider["moves"] == 256


def test_a_floor_that_is_destroyed_under_a_player_is_no_teleport(surefoot, level):
    faller = judge(surefoot, level, "trapdoor", "told")

    assert faller["incidents"] == []
    assert faller["verdicts"]["unverified"] == 16


def test_no_setting_gets_a_batch_refused(surefoot, level):
    assert judge(surefoot, level, "extremes", "told")["moves"] == 2


def test_the_plugin_has_every_key_and_range_of_the_simulation():
    source = (REPOSITORY / "sim/src/settings/movement.rs").read_text(encoding="utf-8")
    declared = DECLARATION.findall(source)
    least, most = (tomllib.loads(model_game("profile", it))["movement"] for it in ("least", "most"))

    assert sorted(most) == sorted(name for name, *_ in declared)
    for name, _, low, high in declared:
        if low:
            assert (least[name], most[name]) == (float(low), float(high)), name
    assert most["plane_constraint_origin"] == [0, 1234567.125, 0]


def test_a_profile_says_where_it_is_not_the_classes_or_the_games():
    assert "#" not in model_game("profile", "stock").partition("[movement]")[2].partition("[")[0]
    assert "mass = 0.001  # Changed during play. The class has 100.\n" in model_game(
        "profile", "least"
    )
    assert "capsule_half_height = 50  # The game's 20 is out of" in model_game("profile", "absurd")


def test_the_service_takes_the_level_and_every_profile(surefoot, service, level):
    def upload(kind, file):
        return json.loads(surefoot.run(kind, "upload", file, "--json", **service))["hash"]

    def upload_profile(text):
        level.with_name("hero.toml").write_text(text)
        return upload("profile", level.with_name("hero.toml"))

    kinds = ("stock", "least", "most", "absurd")
    hashes = {kind: upload_profile(model_game("profile", kind)) for kind in kinds}

    assert upload("level", level) == surefoot.inspect(level)["hash"]
    assert len(set(hashes.values())) == len(kinds)
    # A hash covers only what differs from the service's defaults.
    assert hashes["stock"] == upload_profile('[rules]\nstate = "shadow"\n')
