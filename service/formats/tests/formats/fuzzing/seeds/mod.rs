//! Valid inputs that between them use every part of each format.

mod events;
pub(super) mod gltf;
mod matches;

use std::sync::{Arc, LazyLock};

use prost::Message;
use surefoot_formats::{ImportOptions, LevelFormat, encode_level, parse_level, parse_profile};
use surefoot_judge::Profile;
use surefoot_sim::{Level, LevelSource};

pub(super) use self::matches::short_match;

const YARD_JSON: &str = include_str!("yard.json");
const ATHLETE_TOML: &str = include_str!("athlete.toml");

/// The level that matches are played on: lanes along X, each with something else in the way.
pub(super) static YARD: LazyLock<Arc<Level>> =
    LazyLock::new(|| Arc::new(Level::new(&yard()).unwrap()));
/// The profile that they are played with. It has every ability, switches and an envelope.
pub(super) static ATHLETE: LazyLock<Arc<Profile>> =
    LazyLock::new(|| Arc::new(parse_profile(ATHLETE_TOML).unwrap()));

fn yard() -> LevelSource {
    let options = ImportOptions::default();
    parse_level(YARD_JSON.as_bytes(), LevelFormat::NativeJson, &options).unwrap().source
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

pub(super) fn obj() -> Vec<Vec<u8>> {
    let room = "# room\nmtllib room.mtl\no floor\nv 0 0 0\nv 4 0 0\nv 4 0 2\nv 2 0 2\nv 2 0 4\n\
        v 0 0 4\nvt 0 1\nvn 0 1 0\nf 1 2 3 4 5 6\ng wall\nv 0 2,5 0\nv 4 2.5 0 1\n\
        f 1/1/1 2//1 \\\n -1/1 -2\nf 1 6 7\nsurf 0 1\n";
    let colliders = ["UCX_floor_01", "USP_floor", "UCP_wall.001"]
        .map(|name| format!("o {name}\nf 1 2 6\nf 1 2 7\nf 3 6 8\n"));
    vec![room.into(), (room.to_owned() + &colliders.concat()).into(), utf16(room)]
}

pub(super) fn level_json() -> Vec<Vec<u8>> {
    let fixtures = [include_str!("../../every-shape.json"), include_str!("../../harbour.json")];
    fixtures.into_iter().chain([YARD_JSON]).map(Vec::from).collect()
}

pub(super) fn level_binary() -> Vec<Vec<u8>> {
    vec![
        include_bytes!("../../every-shape-v1.sflevel").into(),
        include_bytes!("../../harbour-v1.sflevel").into(),
        encode_level(&yard()).unwrap(),
    ]
}

/// The athlete as a person wrote it, and with every key spelt out.
pub(super) fn profiles() -> Vec<Vec<u8>> {
    vec![ATHLETE_TOML.into(), toml::to_string(ATHLETE.settings()).unwrap().into()]
}

pub(super) fn csv() -> Vec<Vec<u8>> {
    let log = "timestamp,player,server_time,dt,kind,accel_x,accel_y,accel_z,flags,yaw,pitch,x,y,z,\
        mode,custom.stance,custom.wall_normal_x,custom.wall_normal_y,custom.wall_normal_z\n\
        0.05,zoë,100.05,0.05,new,0,0,0,0,90,-10,0,0,90.15,walking,0,,,\n\
        0.1,\"a \"\"b\"\"\",100.1,0.05,pending,2048,0,0,0x80,90,0,,,,,2,,,\n\
        0.15,zoë,100.15,,new,2048,0,0,0x11,0,0,15.36,0,109.9,3,true,0,-1,0\n\
        0.2,zoë,100.2,,new,2048,0,0,16,0,0,900,0,120,custom:1,0,0,-1,0\n";
    vec![
        log.into(),
        log.replace(',', ";").replace('.', ",").replace("custom,", "custom.").into(),
        format!("Second half\r\n\r\n{}", log.replace(',', "\t").replace('\n', "\r\n")).into(),
        "timestamp\tyaw\tnote\n1\t-1,234.5\t\"a\nb\"\n2\t-nan(ind)\t\n".into(),
        "timestamp,x,y,z,outcome_x,outcome_y,outcome_z,outcome_vx,outcome_vy,outcome_vz,\
         outcome_mode,outcome_corrected,outcome_adopted\n\
         0.05,0,0,90.15,0,0,90.15,0,0,0,walking,0,1\n0.05,0,0,90.15,,,,,,,,,\n\
         0.1,40,0,90.15,5.12,0,90.15,102.4,0,0,1,true,\n"
            .into(),
        utf16(log),
    ]
}

pub(super) fn json_lines() -> Vec<Vec<u8>> {
    let log = r#"{"timestamp": 0.05, "player": "zo\u00eb", "server_time": 9.05, "x": 0, "y": 0, "z": 90.15, "mode": 1}
{"timestamp": 0.1, "dt": 0.05, "kind": "pending", "accel_x": 2048, "flags": "0x11", "yaw": 90, "x": null}

{"Timestamp": "0.15", "x": 9, "y": 0, "z": 128, "mode": "falling", "custom.stance": 2, "ping": {"ms": [30]}}
{"timestamp": 0.2, "player": "\"NaN,", "x": NaN, "y": -Infinity, "z": 1e999}
"#;
    vec![log.into(), utf16(log)]
}

pub(super) fn recordings() -> Vec<Vec<u8>> {
    let fixture = include_bytes!("../../final-v1.sfrec").as_slice();
    let batch = surefoot_proto::v1::MoveBatch {
        match_id: "final".into(),
        sequence: 3,
        events: events::of_every_kind(),
        ..Default::default()
    };
    let batch = batch.encode_to_vec();
    let record = [b"BTCH".as_slice(), &(batch.len() as u32).to_le_bytes(), &batch].concat();
    vec![fixture.into(), [fixture, fixture, &record].concat(), [fixture, &[0; 64]].concat()]
}

pub(super) fn batches() -> Vec<Vec<u8>> {
    matches::all().iter().map(Message::encode_to_vec).collect()
}
