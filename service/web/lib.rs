//! The dashboard's files, as `build.rs` made them.

/// One file that the browser loads.
#[derive(Debug)]
#[non_exhaustive]
pub struct File {
    /// From the root, such as `/index.html`. Names under `/assets/` change with their contents.
    pub path: &'static str,
    /// For `Content-Type`.
    pub media_type: &'static str,
    /// Its contents.
    pub bytes: &'static [u8],
    /// The same, compressed. `None` if its format is compressed already.
    pub gzip: Option<&'static [u8]>,
}

/// Empty if the dashboard was not built.
pub static FILES: &[File] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Why [`FILES`] is empty, if it is: a phrase such as "npm was not found".
pub static ABSENCE: &str = include_str!(concat!(env!("OUT_DIR"), "/absence.txt"));
