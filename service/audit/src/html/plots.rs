//! Plots in SVG. Their colours come from the style sheet, since the policy forbids inline styles.

use maud::{Markup, html};

use crate::document::{Bar, Column, Plot};
use crate::parts::{Verdicts, one_line};
use crate::wording::{count, duration, percent};

/// Of a figure, in its own units, which are about a CSS pixel on paper.
const WIDTH: f64 = 680.0;
/// A single violation among a million moves must still show.
const THINNEST: f64 = 1.5;

pub(super) fn figure(plot: &Plot) -> Markup {
    match plot {
        Plot::Verdicts(verdicts) => shares(*verdicts),
        Plot::Matches(columns) => matches(columns),
        Plot::Bars { caption, bars } => rows(caption, bars),
    }
}

fn svg(width: f64, height: f64, label: &str, content: Markup) -> Markup {
    html! { svg viewBox={ "0 0 " (width) " " (height) } role="img" aria-label=(label) { (content) } }
}

fn tenths(value: f64) -> String {
    format!("{value:.1}")
}

fn rect(class: &str, [x, y, width, height]: [f64; 4]) -> Markup {
    html! {
        rect class=(class) x=(tenths(x)) y=(tenths(y)) width=(tenths(width)) height=(tenths(height)) {}
    }
}

fn text(anchor: &str, [x, y]: [f64; 2], words: &str) -> Markup {
    html! { text x=(tenths(x)) y=(tenths(y)) text-anchor=(anchor) { (one_line(words)) } }
}

fn by_name(verdicts: Verdicts) -> [(&'static str, u64); 4] {
    let Verdicts { clean, desync, violation, unverified } = verdicts;
    [("clean", clean), ("desync", desync), ("violation", violation), ("unverified", unverified)]
}

/// Divides `length` among the verdicts that occur: each one's name, start and length.
fn stack(verdicts: Verdicts, length: f64) -> Vec<(&'static str, f64, f64)> {
    let parts = Vec::from_iter(by_name(verdicts).into_iter().filter(|&(_, moves)| moves > 0));
    let least = THINNEST.min(length / 4.0);
    let spare = length - least * parts.len() as f64;
    let mut end = 0.0;
    let place = |(name, moves): (&'static str, u64)| {
        let (start, size) = (end, least + spare * moves as f64 / verdicts.total() as f64);
        end += size;
        (name, start, size)
    };
    parts.into_iter().map(place).collect()
}

fn shares(verdicts: Verdicts) -> Markup {
    let content = html! {
        @for (name, start, size) in stack(verdicts, WIDTH) { (rect(name, [start, 0.0, size, 16.0])) }
        @for (index, (name, moves)) in by_name(verdicts).into_iter().enumerate() {
            @let x = index as f64 * WIDTH / 4.0;
            @let share = percent(moves as f64 / verdicts.total() as f64);
            (rect(name, [x, 25.0, 10.0, 10.0]))
            (text("start", [x + 15.0, 34.0], &format!("{share} {name}")))
        }
    };
    html! { figure { (svg(WIDTH, 38.0, "The share of each verdict", content)) } }
}

fn matches(columns: &[Column]) -> Markup {
    const LEFT: f64 = 76.0;
    const TOP: f64 = 28.0;
    const BASE: f64 = 108.0;
    let caption = if columns.iter().any(|column| column.incidents > 0) {
        "Time played in each match listed. A dot marks a match with incidents"
    } else {
        "Time played in each match listed"
    };
    let longest = columns.iter().map(|it| it.play_time).fold(1.0, f64::max);
    let pitch = (WIDTH - LEFT) / columns.len() as f64;
    let width = (pitch * 0.72).min(48.0);
    let content = html! {
        @for (y, seconds) in [(TOP, longest), (BASE, 0.0)] {
            (rect("grid", [LEFT, y, WIDTH - LEFT, 0.7]))
            (text("end", [LEFT - 6.0, y + 4.0], &duration(seconds)))
        }
        @for (index, column) in columns.iter().enumerate() {
            @let middle = LEFT + pitch * (index as f64 + 0.5);
            @let height = (BASE - TOP) * column.play_time / longest;
            @for (name, start, size) in stack(column.verdicts, height) {
                (rect(name, [middle - width / 2.0, BASE - start - size, width, size]))
            }
            @if column.incidents > 0 {
                @let y = BASE - height - 7.0;
                circle.violation cx=(tenths(middle)) cy=(tenths(y)) r=(tenths(width.min(7.0) / 2.0)) {}
                @if pitch >= 24.0 { (text("middle", [middle, y - 7.0], &count(column.incidents))) }
            }
        }
        @for (anchor, x, end) in [("start", LEFT, columns.first()), ("end", WIDTH, columns.last())] {
            @if let Some(column) = end { (text(anchor, [x, BASE + 15.0], &column.began)) }
        }
    };
    html! { figure { figcaption { (caption) } (svg(WIDTH, BASE + 20.0, caption, content)) } }
}

fn rows(caption: &str, bars: &[Bar]) -> Markup {
    const LEFT: f64 = 140.0;
    const PITCH: f64 = 19.0;
    let greatest = bars.iter().map(|bar| bar.value).fold(f64::MIN_POSITIVE, f64::max);
    let content = html! {
        @for (index, bar) in bars.iter().enumerate() {
            @let y = index as f64 * PITCH;
            @let length = ((WIDTH - LEFT - 56.0) * (bar.value / greatest)).max(THINNEST);
            (text("start", [0.0, y + 12.0], &bar.label))
            (rect(if bar.is_the_players { "own" } else { "other" }, [LEFT, y + 2.0, length, 12.0]))
            (text("start", [LEFT + length + 6.0, y + 12.0], &format!("{:.2}", bar.value)))
        }
    };
    let height = bars.len() as f64 * PITCH;
    html! { figure { figcaption { (caption) } (svg(WIDTH, height, caption, content)) } }
}

/// A measure above its limit. `None` if they are not lengths that two bars can compare.
pub(super) fn gauge([measured, limit]: [f64; 2]) -> Option<Markup> {
    const LEFT: f64 = 58.0;
    const LENGTH: f64 = 102.0;
    let is_comparable = measured.is_finite() && limit > 0.0 && measured >= limit;
    is_comparable.then(|| {
        let content = html! {
            (text("end", [LEFT - 6.0, 11.0], "Measured"))
            (rect("violation", [LEFT, 2.0, LENGTH, 10.0]))
            (text("end", [LEFT - 6.0, 27.0], "Limit"))
            (rect("other", [LEFT, 18.0, (LENGTH * (limit / measured)).max(THINNEST), 10.0]))
        };
        svg(LEFT + LENGTH, 30.0, "The measure beside its limit", content)
    })
}
