//! glTF files that are unusual, broken or greedy.

use base64::Engine;
use serde_json::{Value, json};
use surefoot_formats::{
    FormatError, ImportOptions, ImportedLevel, LevelFormat, parse_level, read_level,
};
use surefoot_sim::DVec3;

use crate::{assert_says, world_triangles};

fn corner_bytes() -> Vec<u8> {
    [0_f32, 0., 0., 1., 0., 0., 0., 0., 2.].into_iter().flat_map(f32::to_le_bytes).collect()
}

/// A glTF of one triangle, with some of its top-level members replaced.
fn triangle(changes: Value) -> String {
    let data = base64::prelude::BASE64_STANDARD.encode(corner_bytes());
    let mut document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": format!("data:application/gltf-buffer;base64,{data}")}],
    });
    document.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    document.to_string()
}

fn upload(changes: Value) -> Result<ImportedLevel, FormatError> {
    parse_level(triangle(changes).as_bytes(), LevelFormat::Gltf, &ImportOptions::default())
}

#[test]
fn a_mesh_in_two_nodes_is_one_shape_and_keeps_its_precision_far_away() {
    let nodes =
        json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "translation": [9000.0001, 3, 0]}]);
    let level = upload(json!({"nodes": nodes})).unwrap().source;

    assert_eq!((level.shapes.len(), level.instances.len()), (1, 2));
    assert!(world_triangles(&level)[1][2].abs_diff_eq(DVec3::new(900_000.01, 200.0, 300.0), 1e-9));
}

#[test]
fn a_mirrored_and_stretched_parent_carries_its_child() {
    let nodes =
        json!([{"scale": [-2, 1, 3], "children": [1]}, {"mesh": 0, "translation": [5, 1, 0]}]);
    let level = upload(json!({"nodes": nodes})).unwrap().source;

    let corners = [[-1000.0, 0.0, 100.0], [-1200.0, 0.0, 100.0], [-1000.0, 600.0, 100.0]];
    let [placed] = world_triangles(&level)[..] else { panic!("{level:?}") };
    assert!(corners.iter().all(|&corner| placed.contains(&corner.into())), "{placed:?}");
}

#[test]
fn counts_and_indices_may_have_a_decimal_point() {
    let in_floats = json!({
        "scenes": [{"nodes": [0.0]}],
        "nodes": [{"mesh": 0.0}],
        "accessors": [{"bufferView": 0.0, "componentType": 5126.0, "count": 3.0, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0.0, "byteLength": 36.0}],
    });
    assert_eq!(upload(in_floats).unwrap(), upload(json!({})).unwrap());
    assert_says(upload(json!({"nodes": [{"mesh": 0.5}]})), "found 0.5, but it must be a whole");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let depth = 50_000;
    let links = (1..=depth).map(|next| json!({"children": [next], "translation": [1, 0, 0]}));
    let nodes: Value = links.chain([json!({"mesh": 0})]).collect();
    let level = upload(json!({"nodes": nodes})).unwrap().source;
    assert_eq!(level.instances[0].transform.translation.x, 100.0 * f64::from(depth));

    let brackets = "[".repeat(100_000) + &"]".repeat(100_000);
    let with = |changes| {
        let text = triangle(changes).replace("\"deep\"", &brackets);
        parse_level(text.as_bytes(), LevelFormat::Gltf, &ImportOptions::default())
    };
    assert_eq!(with(json!({"extras": "deep"})).unwrap(), upload(json!({})).unwrap());
    assert_says(with(json!({"nodes": [{"mesh": 0, "name": "deep"}]})), "recursion limit");
}

#[test]
fn only_a_local_file_may_read_the_buffer_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let (buffer, path) = (folder.path().join("my data.bin"), folder.path().join("level.gltf"));
    std::fs::write(&buffer, corner_bytes()).unwrap();
    let with_uri = |uri: &str| json!({"buffers": [{"byteLength": 36, "uri": uri}]});
    let local = |uri: &str| {
        std::fs::write(&path, triangle(with_uri(uri))).unwrap();
        read_level(&path, &ImportOptions::default())
    };

    assert_eq!(local("my%20data.bin"), upload(json!({})));
    assert_says(local("lost.bin"), "put it beside the glTF");
    assert_says(local(&format!("file://{}", buffer.display())), "only a relative path");
    assert_says(upload(with_uri(buffer.to_str().unwrap())), "an upload must hold all its data");
}

#[test]
fn what_only_affects_looks_is_no_obstacle() {
    let looks = json!({
        "extensionsRequired": ["KHR_texture_basisu", "KHR_materials_unlit"],
        "images": [{"uri": "lost.png"}],
        "materials": "broken",
    });
    assert_eq!(upload(looks).unwrap(), upload(json!({})).unwrap());
}

#[test]
fn a_broken_or_greedy_file_is_refused_by_its_cause() {
    let accessor = |view: Value, count: u64| json!({"accessors": [{"bufferView": view, "componentType": 5126, "count": count, "type": "VEC3"}]});
    for (changes, message) in [
        (json!({"nodes": [{"children": [1]}, {"children": [0]}]}), "nodes[0] is its own ancestor"),
        (json!({"nodes": [{"mesh": 7}]}), "meshes[7] is used but does not exist"),
        (json!({"nodes": [{"mesh": 0, "rotation": [0, 0, 0, 0]}]}), "transform is not finite"),
        (json!({"nodes": [{}]}), "nothing solid"),
        (accessor(json!(0), u64::MAX), "has room for 3"),
        (accessor(json!(0), 2), "do not make whole triangles"),
        (accessor(Value::Null, 3_000_000_000), "would unpack to more than 64 MiB"),
        (json!({"bufferViews": [{"buffer": 0, "byteLength": 40}]}), "has 36 bytes"),
        (json!({"asset": {"version": "1.0"}}), "export it as glTF 2.0"),
        (json!({"extensionsRequired": ["ACME_voxels"]}), "ACME_voxels"),
        (json!({"extensionsRequired": ["KHR_draco_mesh_compression"]}), "gltf-transform"),
    ] {
        assert_says(upload(changes), message);
    }
}
