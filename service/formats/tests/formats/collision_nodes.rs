//! `UCX_`, `UBX_`, `USP_` and `UCP_` nodes.

use std::f64::consts::TAU;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_formats::{Axes, ImportOptions, ImportedLevel, LevelFormat, parse_level};
use surefoot_sim::{DQuat, DVec3, Instance, Level, Shape};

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

/// Its meshes are all the same cube, 2 m across.
fn gltf(nodes: Value) -> ImportedLevel {
    let corners = cube(DVec3::ZERO, 1.0).flat_map(|it| it.as_vec3().to_array());
    let bytes = BASE64_STANDARD.encode(Vec::from_iter(corners.flat_map(f32::to_le_bytes)));
    let strip = json!([{"attributes": {"POSITION": 0}, "mode": 5}]);
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 96, "uri": format!("data:application/octet-stream;base64,{bytes}")}],
        "bufferViews": [{"buffer": 0, "byteLength": 96}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3"}],
        "meshes": [
            {"name": "SM_Crate", "primitives": strip},
            {"name": null, "primitives": strip},
            {"name": "SM_Crate", "primitives": strip},
        ],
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

/// The middle along X of each placed shape, in order, in cm.
fn places(read: &ImportedLevel) -> Vec<i64> {
    let middle = |instance: &Instance| {
        let mut alone = read.source.clone();
        alone.instances = vec![*instance];
        let bounds = Level::new(&alone).unwrap().bounds();
        bounds.min.midpoint(bounds.max).x.round() as i64
    };
    let mut places = Vec::from_iter(read.source.instances.iter().map(middle));
    places.sort_unstable();
    places
}

#[test]
fn a_collider_named_after_a_mesh_belongs_to_the_node_that_it_stands_at() {
    let node = |name: &str, mesh: u8, x: f64| json!({"name": name, "mesh": mesh, "translation": [x, 0, 0]});
    let crates = [node("A", 0, 0.0), node("B", 0, 10.0), node("C", 0, 20.0)];
    for colliders_at in [&[10.5][..], &[20.5, 0.5], &[0.5, 10.5, 20.5]] {
        let colliders = colliders_at.iter().map(|&x| node("UCX_SM_Crate", 1, x));

        let read = gltf(crates.iter().cloned().chain(colliders).collect());

        assert_eq!(places(&read), [50, 1050, 2050], "{colliders_at:?}");
        assert!(!read.is_approximate);
    }

    // An exporter writes a mesh again for each set of materials that it is drawn with.
    let read = gltf(json!([node("A", 0, 0.0), node("B", 2, 10.0), node("UCX_SM_Crate", 1, 0.5)]));
    assert_eq!((places(&read), read.is_approximate), (vec![50, 1050], false));
}

#[test]
fn a_number_is_a_part_or_belongs_to_the_name_by_where_the_collider_stands() {
    let part = |name: &str, x: f64, half| object(&format!("o {name}"), cube(DVec3::X * x, half));
    for (x, left) in [(10.0, 1000), (1010.0, 0)] {
        let walls = [part("Wall", 0.0, 100.0), part("Wall_01", 1000.0, 100.0)];

        let read = obj(&[walls.concat(), part("UCX_Wall_01", x, 90.0)], Axes::Unreal);

        let mut expected = [x as i64, left];
        expected.sort_unstable();
        assert_eq!(places(&read), expected);
    }

    // Within both, it goes to the one that it fills.
    let nested = [part("Wall", 0.0, 900.0), part("Wall_01", 500.0, 100.0)].concat();
    let snug = obj(&[nested.clone(), part("UCX_Wall_01", 510.0, 90.0)], Axes::Unreal);
    let wide = obj(&[nested, part("UCX_Wall_01", 10.0, 800.0)], Axes::Unreal);
    assert_eq!((places(&snug), places(&wide)), (vec![0, 510], vec![10, 500]));
}

/// A closed cube 1 m across. Its faces have corners of their own unless it `is_welded`.
fn block(centre: DVec3, is_welded: bool) -> String {
    let faces =
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
    let points =
        Vec::from_iter(cube(centre, 50.0).map(|it| format!("v {} {} {}\n", it.x, it.y, it.z)));
    let face = |corners: [usize; 4]| match corners.map(|it| 8 - it) {
        [a, b, c, d] if is_welded => format!("f -{a} -{b} -{c} -{d}\n"),
        _ => corners.map(|it| points[it].as_str()).concat() + "f -4 -3 -2 -1\n",
    };
    points.concat() + &faces.map(face).concat()
}

#[test]
fn the_posts_of_a_doorway_stay_apart_in_one_collider_or_under_one_name() {
    for is_welded in [true, false] {
        let [left, right] = [-200.0, 200.0].map(|x| block(DVec3::X * x, is_welded));
        for (first, second) in
            [("o UCX_Door", ""), ("o UCX_Door", "o UCX_Door"), ("g UBX_Door", "g UBX_Door")]
        {
            let read = obj(&[format!("{first}\n{left}f 1 1 1\n{second}\n{right}")], Axes::Unreal);

            assert_eq!(places(&read), [-200, 200], "{first}, {second}, {is_welded}");
            assert!(matches!(read.source.shapes[..], [Shape::Convex { .. }, Shape::Convex { .. }]));
        }
    }
}

#[test]
fn steps_that_touch_stay_apart_and_a_hull_in_two_materials_stays_whole() {
    let steps =
        |is_welded| [DVec3::ZERO, DVec3::new(100.0, 0.0, 100.0)].map(|it| block(it, is_welded));
    let as_objects = steps(false).map(|it| format!("o UCX_Stairs\n{it}"));
    assert_eq!(places(&obj(&as_objects, Axes::Unreal)), [0, 100]);
    let in_one = format!("o UCX_Stairs\n{}", steps(true).concat());
    assert_eq!(places(&obj(&[in_one], Axes::Unreal)), [0, 100]);

    for (is_welded, first, again) in
        [(true, "g UCX_Box", "g UCX_Box"), (false, "o UCX_Box", "g red")]
    {
        let whole = block(DVec3::ZERO, is_welded);
        let (most, last_face) = whole.split_at(whole.rfind("f ").unwrap());
        let read = obj(&[format!("{first}\n{most}{again}\n{last_face}")], Axes::Unreal);
        assert!(matches!(read.source.shapes[..], [Shape::Convex { .. }]), "{first}");
    }
}

#[test]
fn colliders_are_found_among_mayas_groups_and_namespaces() {
    for (drawn, collider) in [
        ("g Crate", "g Collision UCX_Crate"),
        ("g Props Crate", "g Collision UCX_Crate"),
        ("g Crate Props", "g UCX_Crate_01 Props"),
        ("g Crate", "g UCX_Crate_01 Props"),
        ("g Props kit:Crate", "g kit:UCX_Crate_01 Collision"),
        ("o kit:Crate", "o kit:UCX_Crate"),
        ("o Crate", "o city:kit:UCX_Crate"),
        ("o kit:Crate", "o UCX_Crate"),
        ("o |Props|Crate", "o |Props|UCX_Crate"),
    ] {
        let parts = [
            object(drawn, cube(DVec3::ZERO, 900.0)),
            object(collider, cube(DVec3::X * 10.0, 500.0)),
        ];

        let read = obj(&parts, Axes::Unreal);

        assert_eq!((places(&read), read.is_approximate), (vec![10], false), "{collider}");
    }

    let read = gltf(json!([
        {"name": "old:Crate", "mesh": 0},
        {"name": "kit:UCX_Crate", "mesh": 1, "translation": [0.5, 0, 0]},
    ]));
    assert!(read.warnings[0].starts_with("1 of the collision nodes name no mesh"));
}

#[test]
fn a_cylinder_that_is_named_as_a_capsule_keeps_its_size() {
    for (sides, half_height) in [(8, 300.0), (32, 300.0), (32, 100.0), (16, 20.0), (33, 100.0)] {
        let rim = |z: f64| {
            let angles = (0..sides).map(move |nth| f64::from(nth) * TAU / f64::from(sides));
            angles.map(move |it| DVec3::new(100.0 * it.cos(), 100.0 * it.sin(), z))
        };

        let read =
            obj(&[object("o UCP_Pillar", rim(half_height).chain(rim(-half_height)))], Axes::Unreal);

        let bounds = Level::new(&read.source).unwrap().bounds();
        let corner = DVec3::new(100.0, 100.0, half_height);
        assert!(
            bounds.max.abs_diff_eq(corner, 0.5) && bounds.min.abs_diff_eq(-corner, 0.5),
            "{bounds:?}"
        );
    }
}
