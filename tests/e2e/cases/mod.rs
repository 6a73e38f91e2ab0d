//! Cases and the review queue.

mod desk;
mod queue;
mod speed;
mod steps;
