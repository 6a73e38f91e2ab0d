//! One client and its game server, and what that server tells a judge.

use std::collections::VecDeque;
use std::sync::Arc;

use surefoot_judge::{
    ClientMove, Effects, Findings, Judge, PlayerId, Profile, ServerEvent, ServerOutcome, Verdict,
};
use surefoot_sim::{DAffine3, DQuat, DVec3, Effect, Input, Level, Mode};

use super::{Game, Pawn, Server, Setup, Step};

/// The engine's limits: the square of an error that it lets pass in cm², the longest move that it
/// runs, and the least time between two corrections, both in seconds.
const ALLOWED_SQUARED_ERROR: f64 = 3.0;
const LONGEST_MOVE: f64 = 0.125;
const BETWEEN_CORRECTIONS: f64 = 0.1;

/// The server's clock when the client's shows 0.
const UPTIME: f64 = 300.0;

#[derive(Debug)]
pub(crate) struct Played {
    pub(crate) findings: Findings,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) corrections: usize,
}

struct Correction {
    /// On the client's clock.
    heard_at: f64,
    /// The number of moves that the client had made when it sent the one that is corrected.
    moves: usize,
    pawn: Pawn,
}

/// The server's side. Its pawn is in the game's own frame, which is turned by `turn` in the world.
struct Host<'a> {
    game: &'a Game<'a>,
    server: Server,
    setup: Setup,
    turn: DQuat,
    judge: Judge,
    player: PlayerId,
    pawn: Pawn,
    /// The client's time of the last move that arrived, and of the last that was corrected.
    last_move: f64,
    last_corrected: f64,
}

pub(super) fn play(game: &Game<'_>, server: Server, setup: Setup) -> Played {
    let mut host = Host::new(game, server, setup);
    let (mut pawn, mut saved, mut in_flight) = (host.pawn, Vec::new(), VecDeque::new());
    let (mut verdicts, mut corrections) = (Vec::new(), 0);
    let run = |pawn: &mut Pawn, step: &Step| {
        pawn.false_mode = None;
        game.client.unwrap_or(game.physics)(pawn, step);
    };
    for number in 1..=(game.seconds * setup.rate).round() as u32 {
        let (time, seconds) = (f64::from(number) / setup.rate, 1.0 / setup.rate);
        while let Some(heard) = in_flight.pop_front_if(|it: &mut Correction| it.heard_at <= time) {
            pawn = heard.pawn;
            saved[heard.moves..].iter().for_each(|step| run(&mut pawn, step));
        }
        let step = (game.input)(Step { time, seconds, ..Step::default() });
        run(&mut pawn, &step);
        saved.push(step);

        let Some(delay) = (game.link)(&step) else { continue };
        let (verdict, correction) = host.receive(&step, &pawn, delay);
        verdicts.push(verdict);
        if let Some(pawn) = correction {
            let heard_at = time + delay + setup.round_trip;
            in_flight.push_back(Correction { heard_at, moves: saved.len(), pawn });
            corrections += 1;
        }
    }
    host.judge.finish();
    Played { findings: host.judge.take_findings(), verdicts, corrections }
}

impl<'a> Host<'a> {
    fn new(game: &'a Game<'a>, server: Server, setup: Setup) -> Self {
        let turn = DQuat::from_rotation_z(f64::from(setup.yaw).to_radians());
        let mut level = game.level.clone();
        for instance in &mut level.instances {
            instance.transform = DAffine3::from_quat(turn) * instance.transform;
        }
        let mut judge = Judge::new(Some(Arc::new(Level::new(&level).unwrap())), Effects::Reported);
        let player = judge.join("a", Arc::new(Profile::new(game.settings.clone()).unwrap()));
        let pawn =
            Pawn { at: game.start, velocity: DVec3::ZERO, mode: Mode::Walking, false_mode: None };
        let (last_move, last_corrected) = (0.0, -1.0);
        let mut host =
            Self { game, server, setup, turn, judge, player, pawn, last_move, last_corrected };
        host.tell(&ServerEvent::Spawn { location: turn * game.start, yaw: setup.yaw, body: None });
        if server == Server::Adopts {
            host.tell(&ServerEvent::ClientAuthority(true));
        }
        host
    }

    fn tell(&mut self, event: &ServerEvent) {
        if self.server != Server::Unseen {
            self.judge.server_event(self.player, event);
        }
    }

    /// Runs and reports a move. It gives the verdict, and the correction if one is sent.
    fn receive(&mut self, step: &Step, client: &Pawn, delay: f64) -> (Verdict, Option<Pawn>) {
        let since_last = Step { seconds: step.time - self.last_move, ..*step };
        if self.last_move == 0.0 || since_last.begins_a_period(1.0) {
            self.tell(&ServerEvent::RoundTrip((self.setup.round_trip + delay) as f32));
        }
        for (_, event) in self.game.events.iter().filter(|(time, _)| since_last.passes(*time)) {
            match event {
                ServerEvent::Effect(Effect::Launch(velocity)) => {
                    self.tell(&ServerEvent::Effect(Effect::Launch(self.turn * *velocity)));
                }
                _ => self.tell(event),
            }
        }
        self.last_move = step.time;

        let mut sent = ClientMove::default();
        let acceleration = self.turn * step.way.extend(0.0) * 2048.0;
        let flags = step.flags | u8::from(step.jumps);
        sent.input = Input::new((acceleration * 10.0).round() / 10.0, flags).facing(self.setup.yaw);
        sent.timestamp = step.time as f32;
        sent.server_time = Some(UPTIME + step.time + delay + self.setup.round_trip / 2.0);
        sent.location = Some((self.turn * client.at * 100.0).round() / 100.0);
        let claim = Pawn { mode: client.false_mode.unwrap_or(client.mode), ..*client };
        sent.mode = Some(claim.mode);
        sent.outcome = self.run(since_last, &claim);
        let verdict = self.judge.judge_move(self.player, &sent).verdict;

        let is_due = step.time >= self.last_corrected + BETWEEN_CORRECTIONS;
        let Some(outcome) = sent.outcome.filter(|it| it.corrected && is_due) else {
            return (verdict, None);
        };
        self.last_corrected = step.time;
        if self.setup.says_what_it_sent {
            let ServerOutcome { location, velocity, mode, .. } = outcome;
            let (timestamp, base) = (sent.timestamp, None);
            self.tell(&ServerEvent::CorrectionSent { timestamp, location, velocity, mode, base });
        }
        (verdict, Some(self.pawn))
    }

    fn run(&mut self, step: Step, claim: &Pawn) -> Option<ServerOutcome> {
        match self.server {
            Server::Unseen => return None,
            Server::Adopts => self.pawn = *claim,
            Server::Corrects => {
                let seconds = step.seconds.min(LONGEST_MOVE);
                (self.game.physics)(&mut self.pawn, &Step { seconds, ..step });
            }
        }
        let Pawn { at, velocity, mode, .. } = self.pawn;
        let mut outcome = ServerOutcome::new(self.turn * at, self.turn * velocity, mode);
        outcome.corrected =
            at.distance_squared(claim.at) > ALLOWED_SQUARED_ERROR || mode != claim.mode;
        outcome.adopted = self.setup.says_what_it_sent.then_some(self.server == Server::Adopts);
        Some(outcome)
    }
}
