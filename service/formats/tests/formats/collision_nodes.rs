//! `UCX_`, `UBX_`, `USP_` and `UCP_` nodes.

use std::f64::consts::TAU;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_formats::{Axes, ImportOptions, ImportedLevel, LevelFormat, parse_level};
use surefoot_sim::{DQuat, DVec3, Level, Shape};

/// An object whose faces use each of its points, and which must have at least three.
fn object(statement: &str, points: impl IntoIterator<Item = DVec3>) -> String {
    let vertices =
        Vec::from_iter(points.into_iter().map(|it| format!("v {} {} {}\n", it.x, it.y, it.z)));
    let faces = (3..=vertices.len()).map(|back| format!("f -1 -2 -{back}\n"));
    format!("{statement}\n{}{}", vertices.concat(), String::from_iter(faces))
}

fn cube(centre: DVec3, half: f64) -> impl Iterator<Item = DVec3> {
    let sign = |corner: u8, bit: u8| if corner & bit == 0 { -1.0 } else { 1.0 };
    (0..8).map(move |it| centre + DVec3::new(sign(it, 1), sign(it, 2), sign(it, 4)) * half)
}

/// The poles and the two rings of a capsule along Z, or of a sphere if they are `apart` by 0.
fn capsule(radius: f64, apart: f64) -> impl Iterator<Item = DVec3> {
    let end = move |side: f64| {
        let ring = (0..8)
            .map(|nth| f64::from(nth) * TAU / 8.0)
            .map(|it| DVec3::new(it.cos(), it.sin(), 0.0));
        ring.chain([DVec3::Z * side]).map(move |it| it * radius + DVec3::Z * side * apart / 2.0)
    };
    end(1.0).chain(end(-1.0))
}

fn obj(objects: &[String], axes: Axes) -> ImportedLevel {
    parse_level(objects.concat().as_bytes(), LevelFormat::Obj, &ImportOptions::new(Some(axes), 1.0))
        .unwrap()
}

#[track_caller]
fn assert_bounds(read: &ImportedLevel, [min, max]: [[f64; 3]; 2]) {
    let bounds = Level::new(&read.source).unwrap().bounds();
    let is_right =
        bounds.min.abs_diff_eq(min.into(), 0.01) && bounds.max.abs_diff_eq(max.into(), 0.01);
    assert!(is_right, "{bounds:?}");
}

#[test]
fn colliders_replace_the_mesh_that_they_name_whether_as_objects_or_as_groups() {
    for statement in ["o", "g"] {
        let part = |name: &str, x: f64, half| {
            object(&format!("{statement} {name}"), cube(DVec3::X * x, half))
        };
        let mut parts = vec![
            part("UCX_My Crate_01", -50.0, 50.0),
            part("My Crate", 0.0, 900.0),
            part("ubx_My Crate_02", 450.0, 50.0),
        ];

        let read = obj(&parts, Axes::Unreal);
        assert!(matches!(read.source.shapes[..], [Shape::Convex { .. }, Shape::Convex { .. }]));
        assert_bounds(&read, [[-100.0, -50.0, -50.0], [500.0, 50.0, 50.0]]);
        assert!(!read.is_approximate && read.warnings.is_empty());

        parts[1] = part("My Crate 2", 0.0, 900.0);
        let read = obj(&parts, Axes::Unreal);
        assert_bounds(&read, [[-900.0; 3], [900.0; 3]]);
        assert!(
            read.is_approximate
                && read.warnings[0].starts_with("2 of the collision nodes name no mesh")
        );
    }
}

#[test]
fn a_sphere_and_a_capsule_get_their_true_size_and_direction_in_any_axes() {
    let centre = DVec3::new(1.0, 2.0, 3.0);
    let ball =
        obj(&[object("o USP_Ball", capsule(0.5, 0.0).map(|it| it + centre))], Axes::YUpMetres);
    assert!(matches!(ball.source.shapes[..], [Shape::Sphere { .. }]));
    assert_bounds(&ball, [[50.0, 250.0, 150.0], [150.0, 350.0, 250.0]]);

    // Its axis goes 3 along the file's X for every 4 along its Y, which is up.
    let turn = DQuat::from_rotation_arc(DVec3::Z, DVec3::new(0.6, 0.8, 0.0));
    let pole =
        obj(&[object("o UCP_Pole", capsule(0.5, 10.0).map(|it| turn * it))], Axes::YUpMetres);
    assert!(matches!(pole.source.shapes[..], [Shape::Capsule { .. }]));
    assert_bounds(&pole, [[-350.0, -50.0, -450.0], [350.0, 50.0, 450.0]]);
}

#[test]
fn a_flat_collider_stays_a_mesh_and_only_render_meshes_are_approximate() {
    let flat = |name| [object(name, cube(DVec3::ZERO, 500.0).take(4))];

    let read = obj(&flat("o UCX_Floor"), Axes::Unreal);

    assert!(matches!(read.source.shapes[..], [Shape::Mesh { .. }]) && !read.is_approximate);
    assert!(obj(&flat("o Floor"), Axes::UnrealObj).is_approximate);
    assert!(!obj(&flat("o Floor"), Axes::UnrealNavmesh).is_approximate);
}

/// Its two meshes are the same cube, 2 m across.
fn gltf(nodes: Value) -> ImportedLevel {
    let corners = cube(DVec3::ZERO, 1.0).flat_map(|it| it.as_vec3().to_array());
    let bytes = BASE64_STANDARD.encode(Vec::from_iter(corners.flat_map(f32::to_le_bytes)));
    let strip = json!([{"attributes": {"POSITION": 0}, "mode": 5}]);
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 96, "uri": format!("data:application/octet-stream;base64,{bytes}")}],
        "bufferViews": [{"buffer": 0, "byteLength": 96}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"}],
        "meshes": [{"name": "SM_Crate", "primitives": strip}, {"name": null, "primitives": strip}],
        "nodes": nodes,
    });
    parse_level(file.to_string().as_bytes(), LevelFormat::Gltf, &ImportOptions::default()).unwrap()
}

#[test]
fn every_copy_of_a_mesh_gets_its_collider_unless_it_has_one_of_its_own() {
    for name in ["UCX_Crate", "UCX_SM_Crate_00"] {
        let read = gltf(json!([
            {"name": "Crate", "mesh": 0, "translation": [10, 0, 0], "children": [1]},
            {"name": name, "mesh": 1, "translation": [0, 0.5, 0], "scale": [0.5, 0.5, 0.5]},
            {"name": "Other", "mesh": 0, "translation": [-10, 0, 0], "scale": [4, 4, 4]},
            {"name": "Crate.001", "mesh": 0, "translation": [0, 0, 20], "scale": [9, 9, 9]},
            {"name": "UCX_Crate_01.001", "mesh": 1, "translation": [0, 1, 20]},
        ]));

        assert!(read.source.instances.len() == 3 && !read.is_approximate);
        assert_bounds(&read, [[-1200.0, -200.0, 0.0], [1050.0, 2100.0, 400.0]]);
    }
}
