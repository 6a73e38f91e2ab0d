//! The commands, through the real binary.
#![cfg(test)]

mod check;
mod demo;
mod desk;
mod inspect;
mod simulate;
