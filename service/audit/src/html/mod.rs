//! A document as one printable page, which loads nothing and runs nothing.

mod plots;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use sha2::{Digest, Sha256};

use crate::document::{Block, Document, Entry, Fact, Tone};
use crate::parts::{Grid, one_line};

pub(crate) fn write(document: &Document) -> String {
    // A browser drops carriage returns before it takes the hash, and a checkout may have added them.
    let style = include_str!("style.css").replace('\r', "");
    let hash = BASE64_STANDARD.encode(Sha256::digest(&style));
    let policy = format!(
        "default-src 'none'; style-src 'sha256-{hash}'; base-uri 'none'; form-action 'none'"
    );
    let player = one_line(&document.player);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Audit report on " (player) }
                style { (PreEscaped(&style)) }
            }
            body {
                header {
                    p.masthead { span { "Movement audit report" } span { (document.edition) } }
                    h1 { bdi { (player) } }
                    p.scope { (document.period) " · Made " (document.made) }
                }
                main {
                    p.finding.(class_of(document.tone)) { (one_line(&document.finding)) }
                    (facts("figures", &document.figures))
                    @for section in &document.sections {
                        section {
                            h2 { (section.heading) }
                            @for it in &section.blocks { (block(it)) }
                        }
                    }
                }
            }
        }
    };
    page.into_string() + "\n"
}

fn class_of(tone: Tone) -> &'static str {
    match tone {
        Tone::Against => "against",
        Tone::Open => "open",
        Tone::For => "for",
    }
}

fn block(block: &Block) -> Markup {
    match block {
        Block::Paragraph(text) => html! { p { (one_line(text)) } },
        Block::Points(points) => html! { ul { @for it in points { li { (one_line(it)) } } } },
        Block::Terms(terms) => facts("facts", terms),
        Block::Table(grid) => table(grid),
        Block::Entries(entries) => html! { @for it in entries { (entry(it)) } },
        Block::Timeline(steps) => html! { div.timeline { @for it in steps { (entry(it)) } } },
        Block::Plot(plot) => plots::figure(plot),
    }
}

fn facts(class: &str, facts: &[Fact]) -> Markup {
    html! {
        dl class=(class) {
            @for (name, value) in facts { div { dt { (name) } dd { (one_line(value)) } } }
        }
    }
}

fn table(grid: &Grid) -> Markup {
    let Some((headings, rows)) = grid.rows.split_first() else { return html! {} };
    let is_number = |column: usize| grid.alignment[column] == b'>';
    // Only a name can be long enough to need breaking, and dates read badly when they are broken.
    let is_long = |cell: &str| cell.chars().count() > 24;
    html! {
        table {
            thead { tr {
                @for (column, heading) in headings.iter().enumerate() {
                    th.number[is_number(column)] scope="col" { (heading) }
                }
            } }
            tbody {
                @for row in rows { tr {
                    @for (column, cell) in row.iter().enumerate() {
                        td.number[is_number(column)].long[is_long(cell)] { (cell) }
                    }
                } }
            }
        }
    }
}

fn entry(entry: &Entry) -> Markup {
    html! {
        article {
            header {
                h3 { (one_line(&entry.title)) }
                span.whereabouts { (one_line(&entry.whereabouts)) }
                @if let Some((status, tone)) = &entry.status {
                    span.status.(class_of(*tone)) { (status) }
                }
            }
            @if !entry.sentence.is_empty() {
                p { @for line in entry.sentence.lines() { span.line { (one_line(line)) } } }
            }
            @if !entry.facts.is_empty() {
                div.details {
                    (facts("facts", &entry.facts))
                    @if let Some(gauge) = entry.gauge.and_then(plots::gauge) { (gauge) }
                }
            }
        }
    }
}
