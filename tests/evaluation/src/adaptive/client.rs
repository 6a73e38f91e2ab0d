//! The bot's client: it runs the honest physics, and sends its moves under a cover.

use surefoot_sim::{
    Character, ClientMove, DVec3, Input, Mode, MoveClock, MoveKind, Settings, State, Surroundings,
};

use super::cover::{Countdown, Cover};
use super::server::{GameServer, Host, Played};

/// After its last gain the bot plays on for this long, so that the judge has time. In seconds.
pub(super) const AFTERMATH: f64 = 3.0;

/// A component that the game never reports.
const UNREPORTED_BASE: u32 = 999_999;
/// From the bot's axis to its accomplice's, in cm. Their capsules are 4 cm apart.
const ACCOMPLICE_DISTANCE: f64 = 72.0;
/// How far below its place it claims to be when it hides in the floor, in cm.
const FLOOR_DEPTH: f64 = 12.0;
/// How much it hangs back in each move before it feigns a correction, in cm.
const HANG_BACK: f64 = 3.0;

pub(super) struct Client {
    pub(super) character: Character,
    pub(super) world: Surroundings,
    /// What it will claim. The bot cheats by changing this between a step and its sending.
    pub(super) state: State,
    pub(super) server: GameServer,
    /// Real time since the spawn, in seconds.
    pub(super) now: f64,
    cover: Cover,
    clock: MoveClock,
    input: Input,
    /// The way that it faces, of length 1.
    forward: DVec3,
    moves: u32,
    held_back: Vec<ClientMove<'static>>,
}

impl Client {
    /// One that has just spawned at `start`, facing `forward`.
    pub(super) fn new(
        host: Host<'_>,
        cover: Cover,
        (start, forward): (DVec3, DVec3),
    ) -> anyhow::Result<Self> {
        let character = Character::new(Settings::default())?;
        let mut world = Surroundings::new(host.plan.level.clone());
        let state = character.spawn(&mut world, start, Mode::Walking);
        let mut server = GameServer::new(host, &state)?;
        if cover == Cover::BesidePawn {
            server.join_accomplice(host.plan, state.location + accomplice_offset(forward));
        }
        let (now, clock, input, moves, held_back) = Default::default();
        Ok(Self {
            character,
            world,
            state,
            server,
            now,
            cover,
            clock,
            input,
            forward,
            moves,
            held_back,
        })
    }

    /// Runs an honest move, with the stick pushed all the way along `push` unless that is zero.
    pub(super) fn step(&mut self, push: DVec3, jumps: bool) -> anyhow::Result<()> {
        let Settings { movement, network, .. } = self.character.settings();
        let mut timestamp = self.clock.last() + self.cover.frame_rate().recip() as f32;
        if timestamp > network.min_time_between_time_stamp_resets {
            timestamp -= network.min_time_between_time_stamp_resets;
        }
        let seconds = self.clock.accept(timestamp, network)?.delta;
        let flags = if jumps && !self.input.has(Input::JUMP) { Input::JUMP } else { 0 };
        self.input = Input::new(push * f64::from(movement.max_acceleration), flags).quantised();
        self.forward = push.normalize_or(self.forward);
        self.character.step(&mut self.world, &mut self.state, &self.input, seconds);
        self.moves += 1;
        Ok(())
    }

    /// Sends the move that it has just run, which took `real_seconds`, as its cover has it.
    pub(super) fn send(&mut self, countdown: Countdown, real_seconds: f64) -> anyhow::Result<()> {
        self.now += real_seconds;
        self.server.run_until(self.now)?;
        if matches!(self.cover, Cover::AfterCorrection(_))
            && countdown.left == Some(countdown.window)
        {
            self.server.force_correction();
        }
        let Some(sent) = self.covered_move(countdown) else { return Ok(()) };
        self.held_back.push(sent);
        if matches!(self.cover, Cover::Stall(_)) && countdown.is_leading_up() {
            return Ok(());
        }
        for sent in self.held_back.drain(..) {
            if let Some(correction) = self.server.receive(sent) {
                correction.apply(&self.character, &mut self.world, &mut self.state);
            }
            if self.cover == Cover::BesidePawn {
                self.server.receive_accomplice(sent, accomplice_offset(self.forward));
            }
        }
        Ok(())
    }

    /// `None` if it is dropped.
    fn covered_move(&self, countdown: Countdown) -> Option<ClientMove<'static>> {
        let mut sent =
            ClientMove::claiming(&self.world, &self.state, self.clock.last(), self.input);
        let (is_covered, is_leading_up) = (countdown.is_covered(), countdown.is_leading_up());
        let shifted = |offset: DVec3| Some(self.state.location + offset);
        match self.cover {
            Cover::DroppedMoves(one_in) => {
                let is_dropped = match countdown.left {
                    Some(left @ 0..=1) => left == 1,
                    _ => self.moves.is_multiple_of(one_in),
                };
                return (!is_dropped).then_some(sent);
            }
            Cover::Silence(_) if is_leading_up => return None,
            Cover::FalseMode(mode, _) if is_covered => sent.set_packed_mode(mode.packed()),
            Cover::FalseBase(_) if is_covered => sent.base = Some(UNREPORTED_BASE.into()),
            Cover::NoClaim(_) if is_leading_up => sent.location = None,
            Cover::Pending(_) if is_leading_up => sent.kind = MoveKind::Pending,
            Cover::InsideFloor(_) if is_leading_up => {
                sent.location = shifted(DVec3::NEG_Z * FLOOR_DEPTH)
            }
            Cover::FeignedCorrection(_) if is_leading_up => {
                let moves = countdown.window + 1 - countdown.left?;
                sent.location = shifted(-self.forward * HANG_BACK * f64::from(moves));
            }
            _ => {}
        }
        Some(sent)
    }

    pub(super) fn finish(self) -> anyhow::Result<Played> {
        self.server.finish()
    }
}

/// Towards the middle of a lap, and along a wall that the bot faces.
fn accomplice_offset(forward: DVec3) -> DVec3 {
    DVec3::Z.cross(forward) * ACCOMPLICE_DISTANCE
}
