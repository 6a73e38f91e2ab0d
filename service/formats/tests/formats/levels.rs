//! OBJ, the two native forms, axes and units.

use surefoot_formats::{
    Axes, FormatError, ImportOptions, ImportedLevel, LevelFormat, decode_level, encode_level,
    level_hash, parse_level,
};
use surefoot_sim::{DAffine3, DVec3, Instance, LevelSource, Shape};

use crate::{assert_says, utf16, world_triangles};

const EVERY_SHAPE: &str = include_str!("every-shape.json");
/// Written by the first release. Databases hold levels like it, so it must never be made again.
const EVERY_SHAPE_V1: &[u8] = include_bytes!("every-shape-v1.sflevel");

fn obj(text: impl AsRef<[u8]>, axes: Axes) -> Result<ImportedLevel, FormatError> {
    parse_level(text.as_ref(), LevelFormat::Obj, &ImportOptions::new(Some(axes), 1.0))
}

fn json(text: impl AsRef<[u8]>) -> Result<ImportedLevel, FormatError> {
    parse_level(text.as_ref(), LevelFormat::NativeJson, &ImportOptions::default())
}

fn hash(level: &LevelSource) -> String {
    level_hash(&encode_level(level).unwrap())
}

#[test]
fn a_level_has_one_identity_in_all_axes() {
    let triangle = |corner: &str, axes| {
        obj(format!("v 0 0 0\nv {corner}\nv 0 0 0\nf 1 2 3"), axes).unwrap().source
    };
    let in_unreal = triangle("100 200 300", Axes::Unreal);
    assert_eq!(world_triangles(&in_unreal)[0][1], DVec3::new(100.0, 200.0, 300.0));
    for (corner, axes) in
        [("1 3 2", "y-up-m"), ("100 300 200", "unreal-obj"), ("-100 300 -200", "unreal-navmesh")]
    {
        assert_eq!(hash(&triangle(corner, axes.parse().unwrap())), hash(&in_unreal), "{axes}");
    }
}

#[test]
fn mirroring_axes_keep_radii_and_the_front_of_a_triangle() {
    let options = ImportOptions::new(Some(Axes::YUpMetres), 0.5);
    let level =
        parse_level(EVERY_SHAPE.as_bytes(), LevelFormat::NativeJson, &options).unwrap().source;

    assert_eq!(level.shapes[2], Shape::Capsule { radius: 1000.0, half_height: 7500.0 });
    // The file's Z, along which the post stands and the roof faces, is Unreal's Y.
    assert_eq!(level.instances[2].transform.transform_vector3(DVec3::Z), DVec3::Y);
    let [a, b, c] = world_triangles(&level)[1];
    assert_eq!((b - a).cross(c - a).normalize(), DVec3::Y);
}

#[test]
fn a_concave_face_is_covered_exactly() {
    // An L of three 100 cm squares, starting where a fan would spill over, with a corner in mid-edge.
    let corners = [(200, 100), (100, 100), (100, 200), (0, 200), (0, 100), (0, 0), (200, 0)];
    let vertices = corners.map(|(x, z)| format!("v {x} 7 {z}\n")).concat();
    let level = obj(vertices + "f 1 2 3 4 5 6 7", Axes::Unreal).unwrap().source;

    let triangles = world_triangles(&level);
    let area: f64 = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert_eq!((triangles.len(), area), (5, 30_000.0));
}

#[test]
fn an_obj_reads_the_same_however_it_was_saved() {
    let plain = "v 0 0 0\nv 9.5 0 0\nv 0 0 9.5\nf 1 2 3\n";
    let expected = obj(plain, Axes::YUpMetres).unwrap();
    for form in [
        utf16(&format!("\u{feff}{plain}")),
        format!("\u{feff}{}", plain.replace('\n', "\r")).into(),
        plain.to_uppercase().replace('.', ",").replace(' ', "\t ").into(),
        format!("# from C:\\maps\\\nmtllib C:\\maps\\\n{plain}v 1e9 0 0 # unused").into(),
        plain.replace("f 1 2 3", "f -3/1 \\\n -2//1 -1/1/1").into(),
    ] {
        assert_eq!(obj(&form, Axes::YUpMetres).as_ref(), Ok(&expected), "{}", form.escape_ascii());
    }
}

#[test]
fn a_fault_in_an_obj_is_named_with_its_line() {
    for (text, message) in [
        ("v 0 0 0\n\nf 1 1 2", "line 3: the face uses vertex 2, but the file has only 1"),
        ("v 0 0 0\nf 1 1 -2", "line 2: \"-2\" names no vertex"),
        ("v 0 0 0\nf 0 1 1", "\"0\" names no vertex"),
        ("v 0 nan 0", "line 1: \"nan\" is not a coordinate"),
        ("v 0 0", "three numbers"),
        ("v 0 0 0", "nothing solid"),
    ] {
        assert_says(obj(text, Axes::Unreal), message);
    }
    assert_says(parse_level(b"v", LevelFormat::Obj, &ImportOptions::default()), "give --axes");
}

#[test]
fn an_implausible_size_earns_a_warning() {
    let warnings = |width: u32, axes| {
        obj(format!("v 0 0 0\nv {width} 0 0\nv 0 1 1\nf 1 2 3"), axes).unwrap().warnings.concat()
    };
    assert!(warnings(90, Axes::UnrealObj).contains("only 90 cm across"));
    assert!(warnings(50_000, Axes::YUpMetres).contains("50 km across"));
    assert_eq!(warnings(90, Axes::YUpMetres), "");

    // A hall of 40 m by 5 m in centimetres, and a plain of 4 km in metres.
    let hall = |height: u32| {
        obj(format!("v 0 0 0\nv 4000 0 0\nv 0 {height} 9\nf 1 2 3"), Axes::YUpMetres).unwrap()
    };
    assert!(hall(500).warnings.concat().contains("4 km across; if the file is in centimetres"));
    assert_eq!(hall(50).warnings.concat(), "");
}

#[test]
fn json_keys_may_be_in_any_case_and_extra_ones_are_reported() {
    let shouted = EVERY_SHAPE.replace("half_extent", "HalfExtent").replace("location", "LOCATION");
    let shouted = shouted.replace("[[0, 1, 2]]", "[[0.0, 1.0, 2.0]]");
    let read = json(utf16(&shouted.replace("{\"shape\"", "{\"label\": 1, \"shape\""))).unwrap();
    assert_eq!(read.source, json(EVERY_SHAPE).unwrap().source);
    assert_eq!(read.warnings, [r#"ignored the unknown key "label", at instances[0]."label""#]);
}

#[test]
fn a_json_level_reads_the_same_however_it_was_saved() {
    let expected = json(EVERY_SHAPE).unwrap().source;
    for form in [
        format!("\u{feff}{EVERY_SHAPE}"),
        format!("Harbour {{v2}}\n{EVERY_SHAPE}"),
        EVERY_SHAPE.replace('\n', "\r\n\r\n").replace(' ', "\t "),
        EVERY_SHAPE.replace("\"shape\": \"rock\"", "\" Shape \": \" ROCK \""),
        format!("// Harbour, exported on Monday\n\n{EVERY_SHAPE}"),
    ] {
        assert_eq!(json(&form).unwrap().source, expected, "{form}");
    }
    let titled = format!("Harbour\n{}", EVERY_SHAPE.replace("100.1", "-1"));
    assert_says(json(titled), "line 6: ");
    let two_alike = EVERY_SHAPE.replace("\"ball\":", "\"Slab\":").replace("\"ball\"", "\"SLAB\"");
    assert_says(json(two_alike), "no shape is named \"SLAB\"");
}

#[test]
fn a_fault_in_a_json_level_is_named_with_its_place() {
    for (from, to, message) in [
        (
            "\"version\": 1",
            "\"version\": 2",
            "line 2: version: this Surefoot reads version 1, not 2",
        ),
        ("100.1", "-1", "line 5: shapes.\"ball\".sphere.radius: it must be above 0"),
        ("100.1", "\"big\"", "found string \"big\", but it must be a number"),
        ("\"ball\":", "\"slab\":", "two shapes have this name"),
        ("\"sphere\"", "\"cone\"", "exactly one of box, sphere"),
        ("[[0, 1, 2]]}", "[[0, 1, 3]]}", "there is no vertex 3"),
        ("\"shape\": \"rock\"", "\"shape\": \"rok\"", "did you mean \"rock\""),
        ("rotation", "rotaton", "line 15: instances[3].\"rotaton\": unknown key; did you mean"),
        ("[0, 0, 1, 0]", "[0, 90, 0]", "it must be 4 numbers"),
        ("[0, 0, 1, 0]", "[0, 0, 1, 90]", "of length 1"),
        ("400.2]}", "400.2]},", "line 18: column 3: not valid JSON: a comma follows the last"),
        ("100.1", "100,1", "a number has a decimal comma"),
        ("100.1", "100.1 // cm", "cannot hold comments"),
        ("100.1", "True", "in lower case"),
        ("[[0, 1, 2]]}", "[[0, 1, 2,0]]}", "each item must be 3 numbers"),
        ("100.1", &("[".repeat(100_000) + &"]".repeat(100_000)), "but it must be a number"),
    ] {
        assert_says(json(EVERY_SHAPE.replace(from, to)), message);
    }
}

#[test]
fn the_first_binary_form_still_opens_and_keeps_its_hash() {
    let level = json(EVERY_SHAPE).unwrap().source;
    assert_eq!(decode_level(EVERY_SHAPE_V1).as_ref(), Ok(&level));
    assert_eq!(hash(&level), "f71f43dfad91dbe1b5df76699f7138d461c23ea20255248c73b41b13477deb4b");
    assert_eq!(hash(&level), level_hash(EVERY_SHAPE_V1));
}

#[test]
fn a_damaged_or_newer_binary_level_is_refused() {
    for length in 0..EVERY_SHAPE_V1.len() {
        assert!(decode_level(&EVERY_SHAPE_V1[..length]).is_err(), "cut to {length} bytes");
    }
    let patched = |at: usize, bytes: &[u8]| {
        let mut file = EVERY_SHAPE_V1.to_vec();
        file[at..at + bytes.len()].copy_from_slice(bytes);
        decode_level(&file)
    };
    assert_says(patched(8, &[2]), "version 1, not 2");
    assert_says(patched(16, b"WIND"), "section WIND that needs a newer Surefoot");
    assert_says(patched(28, &[0xff; 4]), "cut short");
}

#[test]
fn a_small_file_cannot_ask_for_hours_of_indexing() {
    let mut level = LevelSource::default();
    let shape = level.add_shape(Shape::Convex { vertices: vec![DVec3::ZERO; 200_000] });
    level.instances = vec![Instance::new(shape, DAffine3::IDENTITY); 25_000];
    let file = encode_level(&level).unwrap();
    let read = parse_level(&file, LevelFormat::NativeBinary, &ImportOptions::default());
    assert_says(read, "5000000000 vertices in all");
}
