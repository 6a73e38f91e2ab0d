//! The simulation, held against physics, engine recordings and an independent geometry library.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod abilities;
mod bodies;
mod crouching;
mod effects;
mod excerpts;
mod falling;
mod golden;
mod levels;
mod modes;
mod obstacles;
mod one_sided;
mod oracle;
mod proxies;
mod recordings;
mod root_motion;
mod scene;
mod server;
mod surfaces;
mod sweeps;
mod switches;
mod triangles;
mod walkers;
mod walking;
mod wall_runs;
