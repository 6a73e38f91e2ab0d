//! A report as it is laid out, whichever the edition. Its text is not yet escaped.

use std::fmt;

use crate::parts::{Grid, Table, Verdicts, one_line};

pub(crate) struct Document {
    pub(crate) player: String,
    pub(crate) edition: &'static str,
    pub(crate) period: String,
    pub(crate) made: String,
    /// The whole report in a sentence or two.
    pub(crate) finding: String,
    pub(crate) tone: Tone,
    pub(crate) figures: Vec<Fact>,
    pub(crate) sections: Vec<Section>,
}

/// A name and its value.
pub(crate) type Fact = (&'static str, String);

/// Which way something weighs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tone {
    Against,
    Open,
    For,
}

pub(crate) struct Section {
    pub(crate) heading: &'static str,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    Paragraph(String),
    Points(Vec<String>),
    Terms(Vec<Fact>),
    /// Its first row is its heading.
    Table(Grid),
    Entries(Vec<Entry>),
    /// Entries that follow from one another.
    Timeline(Vec<Entry>),
    Plot(Plot),
}

/// An incident, a note, or a step of a review.
pub(crate) struct Entry {
    pub(crate) title: String,
    /// Such as its time and match.
    pub(crate) whereabouts: String,
    pub(crate) status: Option<(String, Tone)>,
    pub(crate) sentence: String,
    pub(crate) facts: Vec<Fact>,
    /// A measure and its limit.
    pub(crate) gauge: Option<[f64; 2]>,
}

/// Plain text leaves these out, so each repeats what a table or a sentence says.
pub(crate) enum Plot {
    Verdicts(Verdicts),
    Matches(Vec<Column>),
    Bars { caption: &'static str, bars: Vec<Bar> },
}

/// One match in a plot.
pub(crate) struct Column {
    pub(crate) began: String,
    /// In seconds.
    pub(crate) play_time: f64,
    pub(crate) verdicts: Verdicts,
    pub(crate) incidents: u64,
}

pub(crate) struct Bar {
    pub(crate) label: String,
    pub(crate) value: f64,
    pub(crate) is_the_players: bool,
}

fn table_of<'a>(facts: impl IntoIterator<Item = &'a Fact>) -> Table<2> {
    let mut table = Table::new(b"<<").indented();
    facts.into_iter().for_each(|(name, value)| table.row([name, value]));
    table
}

impl fmt::Display for Document {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Audit report on {}\n{}\n", one_line(&self.player), self.edition)?;
        let scope = [("Period", self.period.clone()), ("Made", self.made.clone())];
        let facts = table_of(scope.iter().chain(&self.figures));
        write!(out, "{}\n\n{facts}", one_line(&self.finding))?;
        self.sections.iter().try_for_each(|section| section.fmt(out))
    }
}

impl fmt::Display for Section {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "\n{}", self.heading)?;
        self.blocks.iter().try_for_each(|block| match block {
            Block::Paragraph(text) => writeln!(out, "  {}", one_line(text)),
            Block::Points(points) => {
                points.iter().try_for_each(|point| writeln!(out, "  - {}", one_line(point)))
            }
            Block::Terms(terms) => table_of(terms).fmt(out),
            Block::Table(grid) => grid.fmt(out),
            Block::Entries(entries) | Block::Timeline(entries) => {
                entries.iter().try_for_each(|entry| entry.fmt(out))
            }
            Block::Plot(_) => Ok(()),
        })
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status.as_ref().map(|(it, _)| format!(" ({it})")).unwrap_or_default();
        writeln!(out, "  {}", one_line(&format!("{}{status}, {}", self.title, self.whereabouts)))?;
        let facts = self.facts.iter().map(|(name, value)| format!("{name}: {value}"));
        let lines = [self.sentence.clone()].into_iter().chain(facts).filter(|it| !it.is_empty());
        lines.into_iter().try_for_each(|line| writeln!(out, "    {}", one_line(&line)))
    }
}
