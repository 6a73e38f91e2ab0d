//! Vectors and triangles as the API gives them.

use surefoot_proto::v1::{Triangles, Vector};
use surefoot_sim::{DVec3, simplify};

pub(super) fn to_wire(DVec3 { x, y, z }: DVec3) -> Vector {
    Vector { x, y, z }
}

/// At most `most` triangles in the likeness of `triangles`.
pub(super) fn pack(triangles: &[[DVec3; 3]], most: usize) -> Triangles {
    let kept = simplify(triangles.iter().copied(), most);
    let corners = || kept.as_flattened().iter().copied();
    let ends = corners().reduce(DVec3::min).zip(corners().reduce(DVec3::max));
    let origin = ends.map_or(DVec3::ZERO, |(min, max)| min.midpoint(max).round());
    let numbers = corners().flat_map(|corner| (corner - origin).to_array());
    Triangles {
        origin: Some(to_wire(origin)),
        corners: numbers.flat_map(|number| (number as f32).to_le_bytes()).collect(),
        simplified: triangles.len() > most,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unpack(packed: &Triangles) -> Vec<DVec3> {
        let Vector { x, y, z } = packed.origin.unwrap();
        let corner =
            |bytes: &[[u8; 4]; 3]| DVec3::from(bytes.map(f32::from_le_bytes).map(f64::from));
        let corners = packed.corners.as_chunks().0.as_chunks().0.iter().map(corner);
        corners.map(|corner| corner + DVec3::new(x, y, z)).collect()
    }

    #[test]
    fn triangles_far_from_the_origin_stay_exact_until_there_are_too_many() {
        let far = DVec3::splat(5e9 + 0.25);
        let grid = (0..900).map(|at| far + DVec3::new((at % 30).into(), (at / 30).into(), 0.0));
        let triangles = Vec::from_iter(grid.map(|at| [at, at + DVec3::X, at + DVec3::Y]));

        let (whole, few) = (pack(&triangles, 900), pack(&triangles, 899));

        assert_eq!((&*unpack(&whole), whole.simplified), (triangles.as_flattened(), false));
        assert!(few.simplified && (300..900).contains(&(unpack(&few).len() / 3)));
        assert!(pack(&[], 0).corners.is_empty());
    }
}
