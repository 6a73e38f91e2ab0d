//! Compiles Jolt and the shim round it, from the sources that the `joltc-sys` crate ships.

#[cfg(not(feature = "peers"))]
fn main() {}

#[cfg(feature = "peers")]
fn main() -> anyhow::Result<()> {
    use anyhow::Context;
    use std::fmt::Write;
    use std::path::PathBuf;

    let metadata = cargo_metadata::MetadataCommand::new().exec()?;
    let package = metadata.packages.iter().find(|it| it.name == "joltc-sys");
    let manifest = &package.context("joltc-sys is not among the dependencies")?.manifest_path;
    let jolt = manifest.with_file_name("JoltC/JoltPhysics");

    // One translation unit inlines across files, as Jolt's own release build does when it links.
    // One file repeats another's private name, and so stays apart.
    let (mut whole, apart) = (String::new(), jolt.join("Jolt/Physics/Ragdoll/Ragdoll.cpp"));
    for source in glob::glob(&format!("{}/Jolt/**/*.cpp", glob::Pattern::escape(jolt.as_str())))? {
        let source = source?;
        if source != apart {
            writeln!(whole, "#include \"{}\"", source.display())?;
        }
    }
    whole.push_str("#include \"jolt.cpp\"\n");
    let unit = PathBuf::from(std::env::var("OUT_DIR")?).join("whole.cpp");
    std::fs::write(&unit, whole)?;

    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(3).warnings(false).define("NDEBUG", None);
    if std::env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        build.flags(["-mavx2", "-mbmi", "-mpopcnt", "-mlzcnt", "-mf16c", "-mfma"]);
    }
    build.flags(["-fno-rtti", "-fno-exceptions"]).include(&jolt).include("src/sim");
    build.file(unit).file(apart).try_compile("jolt")?;
    println!("cargo::rerun-if-changed=src/sim/jolt.cpp");
    Ok(())
}
