//! A short stretch of play, to be replayed from where the client said that it was.
//!
//! A claim has no velocity. So a window begins with a *lead-in*, whose starting velocity is searched
//! for until the replay ends on the claim. Only the claims after that are compared.

use surefoot_sim::{Input, Mode};

use crate::play::{Claim, Clip, GAME_FLAGS};

/// The shortest lead-in on the ground and in the air, in seconds. Rounding of the claims then makes
/// an error of about 0.1 cm/s, which friction wears off on the ground.
const LEAD_IN: [f64; 2] = [0.025, 0.05];
/// How long a window is, likewise: about as long as a start, a stop or the rise of a jump.
const LENGTH: [f64; 2] = [0.25, 0.4];
/// How far back a replay looks for the start of an ability, in seconds.
const LONGEST_WARM_UP: f64 = 3.0;

/// Some claims of a clip, by their numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Window<'a> {
    pub(crate) clip: &'a Clip,
    /// Where the lead-in starts.
    pub(crate) lead: usize,
    /// Where it ends.
    pub(crate) start: usize,
    /// The last claim that is compared.
    pub(crate) end: usize,
    /// Whether its long moves are taken for several, of which all but the last were lost.
    pub(crate) has_losses: bool,
}

impl<'a> Window<'a> {
    /// The window whose lead-in starts at claim number `lead`. `allows` says whether one claim can
    /// follow another in it.
    pub(crate) fn at(
        clip: &'a Clip,
        lead: usize,
        allows: impl Fn(&Claim, &Claim) -> bool,
    ) -> Option<Self> {
        let first = &clip.claims[lead];
        let start = clip.after(lead, LEAD_IN[usize::from(!first.mode.is_ground())])?;
        let is_plain = |it: &Claim| it.mode == first.mode && !it.has(Input::JUMP);
        clip.claims[lead + 1..=start].iter().all(is_plain).then_some(())?;
        Self { clip, lead, start, end: start, has_losses: false }
            .extended(LENGTH[usize::from(!first.mode.is_ground())], allows)
    }

    /// The window of a jump from claim number `start`. It has no lead-in, so only its heights hold.
    pub(crate) fn of_jump(clip: &'a Clip, start: usize) -> Option<Self> {
        let [from, to] = clip.claims.get(start..)?.first_chunk()?;
        (from.mode.is_ground() && to.mode == Mode::Falling && to.has(Input::JUMP)).then_some(())?;
        Self { clip, lead: start, start, end: start, has_losses: false }
            .extended(LENGTH[1], needs_no_level)
    }

    fn extended(mut self, seconds: f64, allows: impl Fn(&Claim, &Claim) -> bool) -> Option<Self> {
        let due = self.clip.claims[self.start].time + seconds;
        let goes_on = |pair: &&[Claim]| pair[0].time < due && allows(&pair[0], &pair[1]);
        self.end += self.clip.claims[self.start..].windows(2).take_while(goes_on).count();
        (self.end > self.start).then_some(self)
    }

    /// Windows one after another throughout `clips`.
    pub(crate) fn tiles(clips: &'a [Clip], allows: impl Fn(&Claim, &Claim) -> bool) -> Vec<Self> {
        let mut tiles = Vec::new();
        for clip in clips {
            let mut lead = 0;
            while lead < clip.claims.len() {
                let tile = Self::at(clip, lead, &allows);
                lead += tile.map_or(1, |tile| tile.end - tile.start);
                tiles.extend(tile);
            }
        }
        tiles
    }

    /// Its claims, those of the lead-in included.
    pub(crate) fn claims(&self) -> &'a [Claim] {
        &self.clip.claims[self.lead..=self.end]
    }

    pub(crate) fn has(&self, flags: u8) -> bool {
        self.claims().iter().any(|claim| claim.has(flags))
    }

    /// Where the ability that may be in use began, since its memory is not in the claims.
    pub(crate) fn warm_up_start(&self) -> usize {
        let (claims, since) =
            (&self.clip.claims, self.clip.claims[self.lead].time - LONGEST_WARM_UP);
        let is_special = |it: &Claim| {
            it.time > since && (matches!(it.mode, Mode::Custom(_)) || it.has(GAME_FLAGS))
        };
        claims[..=self.lead].iter().rposition(|claim| !is_special(claim)).unwrap_or(0)
    }
}

/// Whether `to` can follow `from` without knowing where floors are.
pub(crate) fn needs_no_level(from: &Claim, to: &Claim) -> bool {
    match (from.mode, to.mode) {
        // A new press in the air may hide a landing.
        (Mode::Falling, Mode::Falling) => from.has(Input::JUMP) || !to.has(Input::JUMP),
        (Mode::Flying, Mode::Flying) => true,
        (mode, Mode::Falling) => mode.is_ground() && to.has(Input::JUMP),
        (from, to) => from.is_ground() && to.is_ground(),
    }
}
