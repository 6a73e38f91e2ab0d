//! The last few seconds of a match, kept so that an incident's clip can be cut from them.
//!
//! They are kept in segments of at least a clip's window. An incident's clip then lies within its
//! own segment and the two beside it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use surefoot_evidence::WINDOW;
use surefoot_runner::Checkpoint;

use crate::server::time::Time;

/// A segment ends at this size, whatever the match's clock says: 5 s at about 500 moves a second.
const BYTES_PER_PLAYER: usize = 320 << 10;
/// Room for the world's events besides.
const BYTES_PER_MATCH: usize = 4 << 20;

/// When incidents began, by player and number.
pub(super) type Begun = BTreeMap<(String, u32), Time>;

/// A range of a match, and the incidents in it that need a clip.
pub(super) struct BatchRange {
    pub(super) start: Arc<Checkpoint>,
    pub(super) batches: Vec<Arc<Vec<u8>>>,
    pub(super) incidents: Begun,
}

struct Segment {
    /// The match before its first batch.
    start: Arc<Checkpoint>,
    /// In seconds since the match's start.
    began: f64,
    batches: Vec<Arc<Vec<u8>>>,
    bytes: usize,
    incidents: Begun,
}

pub(super) struct BatchBuffer {
    /// At most two, oldest first.
    ended: VecDeque<Segment>,
    current: Segment,
}

impl Segment {
    fn new(start: Checkpoint, began: f64) -> Self {
        let (batches, bytes, incidents) = Default::default();
        Self { start: Arc::new(start), began, batches, bytes, incidents }
    }
}

impl BatchBuffer {
    pub(super) fn new(start: Checkpoint, now: f64) -> Self {
        Self { ended: VecDeque::new(), current: Segment::new(start, now) }
    }

    /// An incident has begun in the batch that is about to be added.
    pub(super) fn note_incident(&mut self, player: &str, number: u32, began_at: Time) {
        self.current.incidents.insert((player.to_owned(), number), began_at);
    }

    pub(super) fn add(&mut self, encoded_batch: Arc<Vec<u8>>) {
        self.current.bytes += encoded_batch.len() + size_of::<Vec<u8>>();
        self.current.batches.push(encoded_batch);
    }

    pub(super) fn is_segment_over(&self, now: f64, players: usize) -> bool {
        now - self.current.began >= WINDOW
            || self.current.bytes >= BYTES_PER_MATCH + players * BYTES_PER_PLAYER
    }

    /// Starts the next segment, and gives the range of the incidents whose window is now whole.
    pub(super) fn turn(&mut self, start: Checkpoint, now: f64) -> Option<BatchRange> {
        let whole = self.ended.back_mut().map(|it| std::mem::take(&mut it.incidents));
        let range = self.range_of(whole.unwrap_or_default());
        let ended = std::mem::replace(&mut self.current, Segment::new(start, now));
        let needed = usize::from(!ended.incidents.is_empty());
        self.ended.drain(..self.ended.len().saturating_sub(needed));
        self.ended.push_back(ended);
        range
    }

    /// The range of the incidents whose window is not whole yet, as far as it goes.
    pub(super) fn so_far(&self) -> Option<BatchRange> {
        self.range_of(self.segments().flat_map(|it| it.incidents.clone()).collect())
    }

    fn range_of(&self, incidents: Begun) -> Option<BatchRange> {
        (!incidents.is_empty()).then(|| BatchRange {
            start: Arc::clone(&self.ended.front().unwrap_or(&self.current).start),
            batches: self.segments().flat_map(|it| &it.batches).cloned().collect(),
            incidents,
        })
    }

    fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.ended.iter().chain([&self.current])
    }
}
