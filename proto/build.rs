//! Generates the messages and services from the `.proto` files, with no `protoc` needed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use prost::Message;

const PACKAGE_DIRECTORY: &str = "surefoot/v1";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={PACKAGE_DIRECTORY}");
    let mut files = fs::read_dir(PACKAGE_DIRECTORY)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>, std::io::Error>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();

    let descriptors = protox::compile(files, ["."])?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    tonic_prost_build::configure()
        .codec_path("crate::codec::SliceCodec")
        // These are large, and would make every event as large.
        .boxed(".surefoot.v1.Event.kind.add_root_motion")
        .boxed(".surefoot.v1.Event.kind.place_body")
        .boxed(".surefoot.v1.Move.outcome")
        .compile_fds(descriptors)?;
    Ok(())
}
