//! The simulation, held against physics, engine recordings and an independent geometry library.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod abilities;
mod crouching;
mod falling;
mod levels;
mod obstacles;
mod oracle;
mod recordings;
mod scene;
mod sweeps;
mod walkers;
mod walking;
