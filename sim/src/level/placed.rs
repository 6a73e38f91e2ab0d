//! An instance, checked and measured.

use glam::{DAffine3, DVec3};

use super::{Bounds, Instance, LevelError, Obstacle, Prepared, SlopeOverride, is_in_world};

/// A transform whose determinant is below this share of its axes' lengths has no usable inverse.
const SINGULAR: f64 = 1e-9;

/// Slack on a region taken into a shape's frame, in cm, for the rounding of the inverse.
const INVERSE_SLACK: f64 = 0.01;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Placed {
    pub(crate) shape: usize,
    pub(crate) transform: DAffine3,
    pub(crate) bounds: Bounds,
    pub(crate) obstacle: Obstacle,
}

/// All points within `radius` of a segment: a capsule, or a sphere if the ends coincide.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Rod {
    pub(crate) ends: [DVec3; 2],
    pub(crate) radius: f64,
}

impl Placed {
    /// `None` for an instance of a mesh with no triangles.
    pub(crate) fn new(
        index: usize,
        instance: &Instance,
        shapes: &[Prepared],
    ) -> Result<Option<Self>, LevelError> {
        let &Instance { shape, transform, rules, body } = instance;
        if let Some(SlopeOverride::Increase(angle) | SlopeOverride::Decrease(angle)) = rules.slope
            && !(0.0..=90.0).contains(&angle)
        {
            return Err(LevelError::Slope { instance: index });
        }
        let unknown = LevelError::UnknownShape { instance: index, shape, shapes: shapes.len() };
        let prepared = shapes.get(shape).ok_or(unknown)?;
        if !transform.is_finite() {
            return Err(LevelError::OutOfWorld { instance: index });
        }
        let obstacle = Obstacle { rules, body, is_pawn: false };
        let mut placed = Self { shape, transform, bounds: Bounds::EMPTY, obstacle };
        if placed.is_flattened() && !matches!(prepared, Prepared::Mesh { .. }) {
            return Err(LevelError::Flattened { instance: index });
        }
        placed.bounds = match *prepared {
            Prepared::Mesh { ref surface, .. } if surface.triangles.is_empty() => return Ok(None),
            Prepared::Mesh { ref surface, .. } | Prepared::Hull { ref surface, .. } => {
                Bounds::around(surface.vertices.iter().map(|&at| transform.transform_point3(at)))
            }
            Prepared::Heightfield(ref field) => field.bounds.transformed(&transform),
            Prepared::Sphere { radius } => placed.sphere(radius).bounds(),
            Prepared::Capsule { radius, half_height } => {
                placed.capsule(radius, half_height).bounds()
            }
        };
        if !is_in_world(placed.bounds.min) || !is_in_world(placed.bounds.max) {
            return Err(LevelError::OutOfWorld { instance: index });
        }
        Ok(Some(placed))
    }

    pub(crate) fn sphere(&self, radius: f64) -> Rod {
        Rod { ends: [self.transform.translation; 2], radius: radius * self.scale().min_element() }
    }

    pub(crate) fn capsule(&self, radius: f64, half_height: f64) -> Rod {
        let scale = self.scale();
        let half_height = half_height * scale.z;
        let radius = (radius * scale.x.max(scale.y)).min(half_height);
        let half_axis = self.transform.matrix3.z_axis * ((half_height - radius) / scale.z);
        let centre = self.transform.translation;
        Rod { ends: [centre - half_axis, centre + half_axis], radius }
    }

    /// The same instance after the rigid motion `by`. Its bounds are no longer the tightest.
    pub(crate) fn moved(&self, by: &DAffine3) -> Self {
        Self { transform: *by * self.transform, bounds: self.bounds.transformed(by), ..*self }
    }

    /// A triangle of the shape in world space, with the same side in front.
    pub(crate) fn corners(&self, local: [DVec3; 3]) -> [DVec3; 3] {
        let [a, b, c] = local.map(|at| self.transform.transform_point3(at));
        if self.transform.matrix3.determinant() < 0.0 { [a, c, b] } else { [a, b, c] }
    }

    /// A box in the shape's frame that holds everything of the shape within `region`.
    pub(crate) fn local_region(&self, region: Bounds) -> Bounds {
        if self.is_flattened() {
            return Bounds { min: DVec3::MIN, max: DVec3::MAX };
        }
        region.grown(DVec3::splat(INVERSE_SLACK)).transformed(&self.transform.inverse())
    }

    fn scale(&self) -> DVec3 {
        let axes = &self.transform.matrix3;
        DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length())
    }

    fn is_flattened(&self) -> bool {
        let volume = self.transform.matrix3.determinant().abs();
        !volume.is_normal() || volume <= SINGULAR * self.scale().element_product()
    }
}

impl Rod {
    fn bounds(&self) -> Bounds {
        Bounds::around(self.ends).grown(DVec3::splat(self.radius))
    }
}
