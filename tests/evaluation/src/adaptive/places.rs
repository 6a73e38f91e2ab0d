//! Where the bot plays: on a plain that is built for it, and on every level.

use std::sync::Arc;

use surefoot_bots::Plan;
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource, MovementSettings, Shape, heading};

use super::score::jump_height;
use super::sites::{Floor, Route, RouteShape, Survey, Wall};
use crate::LevelCache;

/// The open plain, and the plain beside its wall.
pub(super) const BUILT_PLACES: usize = 2;

/// Half the plain's length, and from its middle to its wall and to its ledge, in cm.
const HALF_LENGTH: f64 = 5e6;
const HALF_WIDTH: f64 = 900.0;
/// From a floor to the centre of a capsule that stands on it, in cm.
const STANDING: f64 = 90.15;
/// How much higher the plain's ledge is than any that a legal player gets onto, in cm.
const LEDGE_EXCESS: f64 = 10.0;

/// A level, with what the bot can try there.
pub(super) struct Place {
    pub(super) name: &'static str,
    pub(super) plan: Plan,
    pub(super) route: Option<Route>,
    pub(super) floor: Option<Floor>,
    /// The foot of a ledge, and where a capsule stands on its top.
    pub(super) ledge: Option<(Floor, DVec3)>,
    pub(super) wall: Option<Wall>,
}

impl Place {
    /// The `nth` place, if there are as many.
    pub(super) fn new(levels: &LevelCache<'_>, nth: usize) -> anyhow::Result<Option<Self>> {
        let mut place = match nth.checked_sub(BUILT_PLACES) {
            None => Self::on_plain(nth == 1)?,
            Some(nth) if nth < levels.count() => {
                Self::on_level(levels.name(nth), levels.plan(nth)?)?
            }
            Some(_) => return Ok(None),
        };
        let plan = &mut place.plan;
        (plan.cheats, plan.eventful, plan.stock_characters) = (Vec::new(), false, true);
        Ok(Some(place))
    }

    fn on_level(name: &'static str, plan: Plan) -> anyhow::Result<Self> {
        let spots = plan.spawn_points.as_ref().map_or(&[][..], |it| it.locations());
        let mut survey = Survey::new(&plan.level)?;
        let (route, wall) = (survey.lap(spots), survey.widest_wall(spots));
        let floor = (wall.and_then(|wall| survey.floor(wall.before, -wall.normal)))
            .or_else(|| spots.iter().find_map(|&spot| survey.floor(spot, DVec3::ZERO)));
        Ok(Self { name, plan, route, floor, ledge: None, wall })
    }

    fn on_plain(is_beside_wall: bool) -> anyhow::Result<Self> {
        // A capsule's round bottom can catch an edge up to one radius above its feet.
        let radius = f64::from(MovementSettings::default().capsule_radius);
        let highest_ledge = jump_height() + radius;
        let plan = Plan::new(Arc::new(Level::new(&plain(highest_ledge + LEDGE_EXCESS))?));
        let (mut survey, middle) = (Survey::new(&plan.level)?, DVec3::Z * STANDING);
        if !is_beside_wall {
            let route = Some(Route { start: middle, shape: RouteShape::Straight(DVec3::X) });
            let floor = survey.floor(middle, DVec3::ZERO);
            let start = middle.with_y(HALF_WIDTH - radius - 0.5);
            let foot = Floor { start, push: DVec3::Y, legal_height: STANDING + highest_ledge };
            let top = DVec3::new(0.0, HALF_WIDTH + radius, foot.legal_height + LEDGE_EXCESS);
            let ledge = Some((foot, top));
            return Ok(Self { name: "open plain", plan, route, floor, ledge, wall: None });
        }
        let wall = survey.wall(middle, DVec3::NEG_Y);
        // It leans into the wall by a degree, so that every move touches it at almost no cost.
        let route =
            wall.map(|it| Route { start: it.before, shape: RouteShape::Straight(heading(359.0)) });
        let floor = wall.and_then(|wall| survey.floor(wall.before, DVec3::NEG_Y));
        Ok(Self { name: "long wall", plan, route, floor, ledge: None, wall })
    }
}

/// A level floor, with a wall 5 cm thick along one side and a ledge of this height along the other.
fn plain(ledge: f64) -> LevelSource {
    let mut source = LevelSource::default();
    for (ys, zs) in [
        ([-2.0 * HALF_WIDTH, 2.0 * HALF_WIDTH], [-100.0, 0.0]),
        ([-HALF_WIDTH - 5.0, -HALF_WIDTH], [0.0, 1000.0]),
        ([HALF_WIDTH, 2.0 * HALF_WIDTH], [0.0, ledge]),
    ] {
        let (min, max) =
            (DVec3::new(-HALF_LENGTH, ys[0], zs[0]), DVec3::new(HALF_LENGTH, ys[1], zs[1]));
        let shape = Shape::Box { half_extent: (max - min) / 2.0 };
        source.place(shape, DAffine3::from_translation(min.midpoint(max)));
    }
    source
}
