//! The shapes of a JSON level.

use surefoot_sim::{DVec2, Shape};

use super::fields::{Field, Reader};
use crate::error::Result;

const SHAPE_KINDS: [&str; 6] = ["box", "sphere", "capsule", "convex", "mesh", "heightfield"];

impl Reader {
    pub(super) fn shape(&mut self, shape: &Field<'_>) -> Result<Shape> {
        let kinds = self.members(shape, SHAPE_KINDS)?;
        let mut given = SHAPE_KINDS.into_iter().zip(kinds).filter(|(_, body)| body.raw.is_some());
        let (Some((kind, body)), None) = (given.next(), given.next()) else {
            return Err(shape.error(format!("give exactly one of {}", SHAPE_KINDS.join(", "))));
        };
        Ok(match kind {
            "box" => {
                let [size] = self.members(&body, ["half_extent"])?;
                let half_extent = size.vector()?.filter(|size| size.min_element() >= 0.0);
                let wrong = || size.error("it must be three lengths, none negative");
                Shape::Box { half_extent: half_extent.ok_or_else(wrong)? }
            }
            "sphere" => {
                let [radius] = self.members(&body, ["radius"])?;
                Shape::Sphere { radius: radius.length()? }
            }
            "capsule" => {
                let [radius, half_height] = self.members(&body, ["radius", "half_height"])?;
                if half_height.length()? < radius.length()? {
                    return Err(
                        half_height.error("it includes a cap, so must be at least the radius")
                    );
                }
                Shape::Capsule { radius: radius.length()?, half_height: half_height.length()? }
            }
            "convex" => {
                let [vertices] = self.members(&body, ["vertices"])?;
                Shape::Convex { vertices: vertices.points()? }
            }
            "mesh" => self.mesh(&body)?,
            _ => self.heightfield(&body)?,
        })
    }

    fn heightfield(&mut self, field: &Field<'_>) -> Result<Shape> {
        let [spacing, heights, holes] = self.members(field, ["spacing", "heights", "holes"])?;
        let steps = spacing.numbers("[x, y]")?.map(DVec2::from).filter(|it| it.min_element() > 0.0);
        let spacing =
            steps.ok_or_else(|| spacing.error("it must be two lengths above 0: [x, y]"))?;
        let rows: Vec<Vec<f32>> = heights.required()?;
        let columns = rows.first().map_or(0, Vec::len);
        if columns < 2 || rows.len() < 2 || rows.iter().any(|row| row.len() != columns) {
            return Err(heights.error("it must be 2 or more rows of the same length, 2 or more"));
        }
        let cells = [columns - 1, rows.len() - 1];
        let hole = |hole: Field<'_>| {
            let is_cell = |(&index, count): (&f64, usize)| {
                index.fract() == 0.0 && (0.0..count as f64).contains(&index)
            };
            let cell =
                hole.numbers::<2>("[column, row]")?.filter(|it| it.iter().zip(cells).all(is_cell));
            let wrong =
                || hole.error(format!("it must be one of the {cells:?} cells, counted from 0"));
            Ok(cell.ok_or_else(wrong)?.map(|index| index as u32))
        };
        let holes = holes.items()?.map(hole).collect::<Result<_>>()?;
        Ok(Shape::Heightfield {
            columns: columns as u32,
            spacing,
            heights: rows.concat().into(),
            holes,
        })
    }

    fn mesh(&mut self, mesh: &Field<'_>) -> Result<Shape> {
        let [vertices, corners, double_sided] =
            self.members(mesh, ["vertices", "triangles", "double_sided"])?;
        let vertices = vertices.points()?;
        // As numbers, because a script that keeps everything in floats writes 2.0 for 2.
        let numbers: Vec<[f64; 3]> = corners.required()?;
        let count = vertices.len();
        let is_vertex = |index: f64| f64::from(index as u32) == index && (index as usize) < count;
        if let Some(index) = numbers.iter().flatten().find(|&&index| !is_vertex(index)) {
            let message =
                format!("there is no vertex {index}; the mesh has {count}, counted from 0");
            return Err(corners.error(message));
        }
        let triangles = numbers.iter().map(|triangle| triangle.map(|index| index as u32)).collect();
        Ok(Shape::Mesh {
            vertices,
            triangles,
            double_sided: double_sided.optional()?.unwrap_or(true),
        })
    }
}
