//! The match's level, with its bodies and pawns where the server has them.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Bodies, Body, BodyId, BodyShape, Level};

use crate::pawn::BodyChange;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct DynamicBodies {
    /// Lent to one player at a time, so that changing it never copies it.
    pub(crate) bodies: Arc<Bodies>,
    /// Whether a body could not be placed, so that players may stand on something unseen.
    pub(crate) is_incomplete: bool,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
}

impl DynamicBodies {
    pub(crate) fn lend(&self) -> Option<Arc<Bodies>> {
        (!self.bodies.is_empty()).then(|| self.bodies.clone())
    }

    /// Places a body, or removes it. It gives where it was and is, unless nothing has changed.
    pub(crate) fn change(
        &mut self,
        level: &Level,
        id: BodyId,
        body: Option<Body>,
    ) -> Option<BodyChange> {
        let was = self.bodies.get(level, id);
        if was == body {
            return None;
        }
        let bodies = Arc::make_mut(&mut self.bodies);
        let before = bodies.bounds_of(level, id);
        let problem = match body {
            None => {
                bodies.remove(level, id);
                None
            }
            Some(body) => match (bodies.place(level, id, body), body.shape) {
                (Err(full), _) => Some(full.to_string()),
                (_, BodyShape::Like(model)) if level.body(model).is_none() => {
                    Some(format!("the level has no shape for body {}", model.component))
                }
                _ => None,
            },
        };
        let after = bodies.bounds_of(level, id);
        if let Some(problem) = problem.filter(|_| !self.is_incomplete) {
            self.is_incomplete = true;
            self.warnings
                .push(format!("{problem}, so the match now counts as not reporting all effects"));
        }
        Some(BodyChange([was.zip(before), body.zip(after)]))
    }
}
