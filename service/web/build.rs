//! Builds the dashboard with npm, in a copy of its sources, and lists the result for `lib.rs`.
//!
//! `SUREFOOT_DASHBOARD=skip` leaves it out, and `require` makes a failure an error.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use prost::Message;

const SETTING: &str = "SUREFOOT_DASHBOARD";

/// What `npm run build` reads, apart from the API's descriptors.
const SOURCES: [&str; 7] = [
    "generate.js",
    "index.html",
    "package-lock.json",
    "package.json",
    "src",
    "tsconfig.json",
    "vite.config.js",
];

/// Left in the source tree by work on the dashboard. The build makes its own.
const GENERATED: &str = "src/gen";

type Failure = Box<dyn Error>;

fn main() -> Result<(), Failure> {
    println!("cargo::rerun-if-env-changed={SETTING}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let setting = env::var(SETTING).unwrap_or_default();
    let built = match setting.as_str() {
        "skip" => Err(format!("{SETTING} was set to skip").into()),
        "" | "require" => check_tools().and_then(|()| build(&out.join("web"))),
        _ => return Err(format!("{SETTING} must be skip or require, and is {setting:?}").into()),
    };
    let (files, absence) = match built {
        Ok(files) => (files, String::new()),
        Err(failure) => (String::new(), report(&failure.to_string(), &setting)),
    };
    fs::write(out.join("files.rs"), format!("&[{files}]"))?;
    fs::write(out.join("absence.txt"), absence)?;
    Ok(())
}

/// Tells whoever is building, and gives the line that the page will show.
fn report(failure: &str, setting: &str) -> String {
    let (level, remedy) = match setting {
        "skip" => return failure.to_owned(),
        "require" => ("error", format!("set {SETTING}=skip to do without it")),
        _ => ("warning", format!("to try again, set {SETTING}=require")),
    };
    for line in format!("the dashboard was not built: {failure}\n{remedy}").lines() {
        println!("cargo::{level}={line}");
    }
    failure.lines().next().unwrap_or_default().to_owned()
}

fn check_tools() -> Result<(), Failure> {
    let version = |program| {
        let output = Command::new(program).arg("--version").output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    };
    let node = version("node").ok_or("Node.js was not found")?;
    let mut numbers = node.trim_start_matches('v').split('.').map(|part| part.parse().unwrap_or(0));
    // As `engines` in package.json, which follows Vite.
    if !matches!(
        (numbers.next(), numbers.next()),
        (Some(20), Some(19..)) | (Some(22), Some(12..)) | (Some(23u32..), _)
    ) {
        return Err(format!("Node.js {node} is too old").into());
    }
    version("npm").map(drop).ok_or("npm was not found".into())
}

/// Gives the elements of an array of `File`s, as Rust.
fn build(work: &Path) -> Result<String, Failure> {
    if work.join("src").exists() {
        fs::remove_dir_all(work.join("src"))?;
    }
    for source in SOURCES {
        for file in files_in(Path::new(source))?.iter().filter(|it| !it.starts_with(GENERATED)) {
            println!("cargo::rerun-if-changed={}", file.display());
            let copy = work.join(file);
            fs::create_dir_all(copy.parent().unwrap_or(work))?;
            // Unlike `fs::copy`, this does not pass on a read-only source's permissions.
            fs::write(copy, fs::read(file)?)?;
        }
    }

    // A link to the proto crate's files, which `cargo package` turns into copies. Depending on that
    // crate here would compile it, with tonic and tokio, a second time.
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(files_in(Path::new("proto"))?, ["proto"])?;
    fs::write(work.join("descriptors.binpb"), descriptors.encode_to_vec())?;

    let (lock, installed) = (fs::read("package-lock.json")?, work.join("node_modules/.installed"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(work, &["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(work, &["run", "generate", "--", "descriptors.binpb"])?;
    npm(work, &["run", "bundle"])?;
    list(&work.join("dist"))
}

fn npm(directory: &Path, arguments: &[&str]) -> Result<(), Failure> {
    let output = Command::new("npm")
        .args(arguments)
        .current_dir(directory)
        .envs([("NO_COLOR", "1"), ("NODE_ENV", "production")])
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(format!("`npm {}` failed\n{}", arguments.join(" "), said.trim_end()).into())
}

fn list(dist: &Path) -> Result<String, Failure> {
    let mut rust = String::new();
    for file in files_in(dist)? {
        let extension = file.extension().unwrap_or_default().to_string_lossy();
        let media_type = match &*extension {
            "gz" => continue,
            "css" => "text/css; charset=utf-8",
            "html" => "text/html; charset=utf-8",
            "js" => "text/javascript; charset=utf-8",
            "svg" => "image/svg+xml",
            "txt" => "text/plain; charset=utf-8",
            "woff2" => "font/woff2",
            _ => return Err(format!("no media type is known for .{extension} files").into()),
        };
        let gzip = match file.with_added_extension("gz") {
            packed if packed.exists() => format!("Some(include_bytes!({packed:?}))"),
            _ => "None".to_owned(),
        };
        let path = Path::new("/").join(file.strip_prefix(dist)?);
        rust += &format!(
            "File {{ path: {path:?}, media_type: {media_type:?}, bytes: include_bytes!({file:?}), gzip: {gzip} }},\n"
        );
    }
    Ok(rust)
}

/// The file at `path`, or all those below it, in order.
fn files_in(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            files.extend(files_in(&entry.path())?);
        }
    }
    files.sort();
    Ok(files)
}
