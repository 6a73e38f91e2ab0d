//! Reads the manual's Markdown.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub(super) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize().unwrap()
}

#[derive(Default)]
pub(super) struct Page {
    /// Its path from the repository's root.
    pub(super) name: String,
    pub(super) path: PathBuf,
    /// The language and the text of each block of code.
    pub(super) blocks: Vec<(String, String)>,
    /// The code within sentences and tables.
    pub(super) spans: Vec<String>,
    pub(super) links: Vec<String>,
    pub(super) anchors: Vec<String>,
}

impl Page {
    /// The README first.
    pub(super) fn all() -> Vec<Self> {
        let files = fs::read_dir(root().join("docs")).unwrap().map(|it| it.unwrap().file_name());
        let mut names = Vec::from_iter(files.map(|file| format!("docs/{}", file.display())));
        names.retain(|name| name.ends_with(".md"));
        names.extend(["README.md".into(), "examples/README.md".into()]);
        names.sort();
        names.into_iter().map(Self::read).collect()
    }

    fn read(name: String) -> Self {
        let mut page = Self { path: root().join(&name), name, ..Self::default() };
        let markdown = fs::read_to_string(&page.path).unwrap();
        let (mut language, mut text) = (String::new(), String::new());

        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(kind)) => {
                    language = match kind {
                        CodeBlockKind::Fenced(language) => language.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                    text.clear();
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(words) => text += &words,
                Event::Code(code) => {
                    text += &code;
                    page.spans.push(code.into_string());
                }
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => page.blocks.push((language.clone(), text.clone())),
                _ => {}
            }
        }
        page
    }

    pub(super) fn blocks_of(&self, language: &str) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter(move |block| block.0 == language).map(|block| block.1.as_str())
    }
}

/// As GitHub makes it from a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&it| it.is_alphanumeric() || " -_".contains(it));
    String::from_iter(kept).to_lowercase().replace(' ', "-")
}
