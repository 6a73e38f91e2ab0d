//! The commands, through the real binary.
#![cfg(test)]

mod calibrate;
mod check;
mod demo;
mod desk;
mod inspect;
mod matches;
mod recordings;
mod shell;
mod simulate;
