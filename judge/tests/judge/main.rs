//! The judge, shown clients written from closed-form physics, and whole matches of bots.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bad_input;
mod bounds;
mod cases;
mod cheats;
mod checkpoints;
mod clock;
mod corrections;
mod creep;
mod crowds;
mod delays;
mod envelopes;
mod false_accusations;
mod feigned_causes;
mod forgeries;
mod game;
mod handling;
mod hidden_cheats;
mod honest;
mod late_starts;
mod log;
mod matches;
mod near_misses;
mod one_cause;
mod one_sided;
mod outcomes;
mod own_movement;
mod recorded;
mod released_checkpoint;
mod rights;
mod situations;
mod small_gains;
mod strictness;
mod thinned;
mod wall_runs;
mod wedges;
