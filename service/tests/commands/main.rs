//! The commands, through the real binary.
#![cfg(test)]

mod check;
mod desk;
mod inspect;
mod simulate;
