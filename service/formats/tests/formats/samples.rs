//! Third-party files, held against the counts and bounds that other readers give.

use surefoot_formats::{
    Axes, ImportOptions, LevelFormat, decode_level, encode_level, parse_level, read_level,
};
use surefoot_samples::sample;
use surefoot_sim::{Bounds, DVec3, Level};

#[test]
fn every_sample_has_its_expected_triangles_and_bounds() {
    for folder in ["levels", "formats"].into_iter().filter_map(sample) {
        let table = std::fs::read_to_string(folder.join("expected.csv")).unwrap();
        for row in table.lines().skip(1) {
            let cells: Vec<_> = row.split(',').collect();
            let name = cells[0];
            let read =
                read_level(&folder.join(name), &ImportOptions::new(Some(Axes::YUpMetres), 1.0));
            if name.contains("Draco") {
                assert!(read.unwrap_err().to_string().contains("compressed with Draco"));
                continue;
            }

            let level = read.unwrap().source;
            let indexed = Level::new(&level).unwrap();
            assert_eq!(indexed.triangle_count().to_string(), cells[1], "{name}");
            let in_cm = |at: usize| {
                DVec3::from([0, 2, 1].map(|axis| cells[at + axis].parse().unwrap())) * 100.0
            };
            let Bounds { min, max, .. } = indexed.bounds();
            // The table has five decimals of a metre, from readers that work in f32.
            let slack = 0.002 + 2e-7 * min.abs().max(max.abs()).max_element();
            assert!(min.abs_diff_eq(in_cm(2), slack), "{name}: min is {min}");
            assert!(max.abs_diff_eq(in_cm(5), slack), "{name}: max is {max}");
            assert_eq!(decode_level(&encode_level(&level).unwrap()).unwrap(), level, "{name}");
        }
    }
}

#[test]
fn damage_to_a_compressed_file_is_an_error_or_a_level_but_no_panic() {
    let Some(folder) = sample("formats") else { return };
    let whole =
        std::fs::read(folder.join("gltf/BoxTextured_meshopt/BoxTextured_meshopt.glb")).unwrap();
    let refused = (0..whole.len()).filter(|&at| {
        let mut damaged = whole.clone();
        damaged[at] ^= [0x01, 0x08, 0xff][at % 3];
        parse_level(&damaged, LevelFormat::Gltf, &ImportOptions::default()).is_err()
    });
    assert!((1..whole.len()).contains(&refused.count()));
}

#[test]
fn a_concave_face_of_66_corners_keeps_its_area() {
    let Some(folder) = sample("formats") else { return };
    let path = folder.join("obj/assimp/concave_polygon.obj");
    let text = std::fs::read_to_string(&path).unwrap();
    let statements = |start| text.lines().filter_map(move |line| line.strip_prefix(start));
    let point = |line: &str| {
        DVec3::from_slice(&Vec::from_iter(line.split_whitespace().map(|it| it.parse().unwrap())))
    };
    let points: Vec<_> = statements("v ").map(point).collect();
    let corner = |word: &str| points[word.split('/').next().unwrap().parse::<usize>().unwrap() - 1];
    let outline: Vec<_> = statements("f ").flat_map(str::split_whitespace).map(corner).collect();
    // The shoelace formula needs no triangles.
    let edges = outline.iter().zip(outline.iter().cycle().skip(1));
    let expected = edges.map(|(from, to)| from.cross(*to)).sum::<DVec3>().length() / 2.0;

    let level = read_level(&path, &ImportOptions::new(Some(Axes::Unreal), 1.0)).unwrap().source;
    let triangles = crate::world_triangles(&level).into_iter();
    let area: f64 = triangles.map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert!((area - expected).abs() < 1e-9, "{area} against {expected}");
}
