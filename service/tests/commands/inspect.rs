//! `surefoot level inspect`.

use serde_json::json;

use crate::desk::Desk;

#[test]
fn it_gives_triangles_and_bounds_in_unreal_space() {
    let desk = Desk::new();
    desk.write("ramp.obj", "v 0 0 0\nv 10 0 0\nv 10 2 -5\nv 0 2 -5\nf 1 2 3 4\n");

    let facts = desk.run("level inspect ramp.obj --axes y-up-m --scale 2 --json").exits(0).json();

    assert_eq!(facts["triangles"], 2);
    assert_eq!(facts["bounds"], json!({"min": [0.0, -1000.0, 0.0], "max": [2000.0, 0.0, 400.0]}));
    desk.run("level inspect ramp.obj --axes y-up-m").prints("10.0 m by 5.0 m, and 2.0 m high");
    desk.run("level inspect ramp.obj --axes unreal-obj").exits(0).tells("only 10 cm across");
    desk.run("level inspect ramp.obj").exits(2).tells("ramp.obj: OBJ does not record its axes");
}

#[test]
fn a_saved_level_is_the_same_level() {
    let desk = Desk::new();
    let original = desk.run("level inspect floor.json --save floor.sflevel").exits(0);
    assert_eq!(desk.run("level inspect floor.sflevel").exits(0).stdout, original.stdout);
}

#[test]
fn bad_input_is_status_2_with_nothing_on_standard_output() {
    let desk = Desk::new();
    desk.write("map.fbx", "Kaydara FBX Binary");
    for (arguments, message) in [
        ("lost.glb", "lost.glb: there is no such file"),
        ("map.fbx", "export it as .gltf"),
        ("floor.json --scale -1", "must be a positive number"),
        ("floor.json --scale 1e300", "floor.json: "),
        ("floor.json --axes z-up", "y-up-m, unreal, unreal-obj, unreal-navmesh"),
    ] {
        let ran = desk.run(&format!("level inspect {arguments}")).exits(2).tells(message);
        assert_eq!(ran.stdout, "");
    }
}
