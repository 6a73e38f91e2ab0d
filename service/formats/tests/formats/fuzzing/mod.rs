//! What must hold for any bytes at all. The seeded tests and the fuzzer in `tests/fuzz` share it.

mod checks;
mod judging;
mod mutation;
mod seeds;

use surefoot_formats::LevelFormat::{Gltf, NativeBinary, NativeJson, Obj};

pub(crate) use self::mutation::{Dice, Syntax};

/// One way in for bytes from outside.
pub(crate) struct Target {
    pub(crate) name: &'static str,
    pub(crate) syntax: Syntax,
    /// Valid inputs, for mutation to start from.
    pub(crate) seeds: fn() -> Vec<Vec<u8>>,
    /// Panics if a promise is broken. Says whether the input was accepted.
    pub(crate) check: fn(&[u8]) -> bool,
}

pub(crate) const TARGETS: [Target; 10] = [
    Target {
        name: "gltf",
        syntax: Syntax::Text,
        seeds: seeds::gltf::texts,
        check: |bytes| checks::level(bytes, Gltf),
    },
    Target {
        name: "glb",
        syntax: Syntax::Glb,
        seeds: seeds::gltf::binaries,
        check: |bytes| checks::level(bytes, Gltf),
    },
    Target {
        name: "obj",
        syntax: Syntax::Text,
        seeds: seeds::obj,
        check: |bytes| checks::level(bytes, Obj),
    },
    Target {
        name: "level_json",
        syntax: Syntax::Text,
        seeds: seeds::level_json,
        check: |bytes| checks::level(bytes, NativeJson),
    },
    Target {
        name: "level_binary",
        syntax: Syntax::Binary,
        seeds: seeds::level_binary,
        check: |bytes| checks::level(bytes, NativeBinary),
    },
    Target {
        name: "profile",
        syntax: Syntax::Text,
        seeds: seeds::profiles,
        check: checks::profile,
    },
    Target { name: "csv", syntax: Syntax::Text, seeds: seeds::csv, check: checks::move_log },
    Target {
        name: "json_lines",
        syntax: Syntax::Text,
        seeds: seeds::json_lines,
        check: checks::move_log,
    },
    Target {
        name: "recording",
        syntax: Syntax::Binary,
        seeds: seeds::recordings,
        check: checks::recording,
    },
    Target { name: "batch", syntax: Syntax::Protobuf, seeds: seeds::batches, check: checks::batch },
];

pub(crate) fn target(name: &str) -> &'static Target {
    let target = TARGETS.iter().find(|target| target.name == name);
    target.unwrap_or_else(|| panic!("{name:?} is none of {:?}", TARGETS.map(|it| it.name)))
}
