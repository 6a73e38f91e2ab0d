//! Move logs whose claims come from formulas, and share no code with the simulation.

use std::sync::Arc;

use surefoot_judge::{
    ClientMove, CustomData, CustomValue, Effects, Findings, Incident, Judge, PlayerId, Profile,
    Rule, ServerEvent, Verdict,
};
use surefoot_sim::{DAffine3, DVec3, Input, Level, LevelSource, Mode, Settings, Shape, Switch};

/// The height of a stock character's centre above a level floor.
pub(crate) const STANDING: f64 = 90.15;
pub(crate) const FRAME: f64 = 1.0 / 60.0;

/// A floor at z = 0, 2 km across, with these blocks on it.
pub(crate) fn level(blocks: &[[[f64; 3]; 2]]) -> LevelSource {
    let mut source = LevelSource::default();
    for corners in [[[-1e5, -1e5, -100.0], [1e5, 1e5, 0.0]]].iter().chain(blocks) {
        let [min, max] = corners.map(DVec3::from);
        let half_extent = (max - min) / 2.0;
        source.place(Shape::Box { half_extent }, DAffine3::from_translation(min + half_extent));
    }
    source
}

/// Of a pawn that blocks others.
pub(crate) fn spawn(body: u32, location: DVec3) -> ServerEvent {
    ServerEvent::Spawn { location, yaw: 0.0, body: Some(body.into()) }
}

/// A pawn at the origin whose claims are all adopted, with another that stands at `other`.
pub(crate) fn with_pawn_at(blocks: &[[[f64; 3]; 2]], other: [f64; 2]) -> Log {
    let mut log = Log::new(Some(&level(blocks)), Settings::default(), Effects::Reported);
    log.put_other(other).event(spawn(1, DVec3::Z * STANDING));
    log.event(ServerEvent::ClientAuthority(true)).stand(1.0);
    log
}

/// A character with a half height of 60 cm crouched, and of 42 cm prone under the flag 0x10.
pub(crate) fn with_prone() -> Settings {
    let (mut settings, mut prone) = (Settings::default(), Switch::default());
    (settings.movement.can_crouch, settings.movement.crouched_half_height) = (true, 60.0);
    (prone.flag, prone.movement.max_walk_speed) = (0x10, Some(100.0));
    (prone.movement.capsule_half_height, prone.movement.crouched_half_height) =
        (Some(42.0), Some(42.0));
    settings.switches.insert("prone".to_owned(), prone);
    settings
}

/// What a client says at one moment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Row {
    pub(crate) location: DVec3,
    pub(crate) mode: Option<Mode>,
    pub(crate) input: Input,
    pub(crate) data: Option<(&'static str, DVec3)>,
}

impl Row {
    pub(crate) fn standing(x: f64) -> Self {
        let location = DVec3::new(x, 0.0, STANDING);
        Self { location, mode: Some(Mode::Walking), input: Input::default(), data: None }
    }

    /// With full input along +X.
    pub(crate) fn running(x: f64) -> Self {
        Self { input: Input::new(DVec3::X * 2048.0, 0), ..Self::standing(x) }
    }

    pub(crate) fn raised(self, height: f64, mode: Mode) -> Self {
        Self { location: self.location + DVec3::Z * height, mode: Some(mode), ..self }
    }

    pub(crate) fn naming(self, name: &'static str, vector: DVec3) -> Self {
        Self { data: Some((name, vector)), ..self }
    }

    pub(crate) fn flagged(mut self, flags: u8) -> Self {
        self.input.flags |= flags;
        self
    }

    /// `time` seconds after jumping at `speed` against `gravity`, and on the ground before and after.
    pub(crate) fn jumping(self, time: f64, speed: f64, gravity: f64) -> Self {
        let height = speed * time - gravity * time * time / 2.0;
        if time < 1e-9 || height < -2.15 {
            return self;
        }
        self.raised(height, Mode::Falling).flagged(u8::from(time < 1.5 * FRAME))
    }
}

pub(crate) struct Log {
    pub(crate) judge: Judge,
    pub(crate) player: PlayerId,
    pub(crate) verdicts: Vec<Verdict>,
    /// On the client's clock, and on the server's.
    pub(crate) time: f64,
    pub(crate) server_time: f64,
    pub(crate) frame: f64,
    /// Client seconds per real second.
    pub(crate) clock_rate: f64,
    pub(crate) names_modes: bool,
}

impl Log {
    pub(crate) fn on(source: &LevelSource) -> Self {
        Self::new(Some(source), surefoot_bots::settings(), Effects::Reported)
    }

    pub(crate) fn flat() -> Self {
        Self::on(&level(&[]))
    }

    /// On open ground, with a pawn that has just spawned at the origin.
    pub(crate) fn spawned(settings: Settings) -> Self {
        Self::spawned_on(&level(&[]), settings)
    }

    pub(crate) fn spawned_on(source: &LevelSource, settings: Settings) -> Self {
        let mut log = Self::new(Some(source), settings, Effects::Reported);
        log.event(ServerEvent::Spawn { location: DVec3::Z * STANDING, yaw: 0.0, body: None });
        log
    }

    pub(crate) fn new(source: Option<&LevelSource>, settings: Settings, effects: Effects) -> Self {
        let mut judge =
            Judge::new(source.map(|source| Arc::new(Level::new(source).unwrap())), effects);
        let player = judge.join("a", Arc::new(Profile::new(settings).unwrap()));
        let (time, server_time, frame) = (0.0, 50.0, FRAME);
        Self {
            judge,
            player,
            verdicts: Vec::new(),
            time,
            server_time,
            frame,
            clock_rate: 1.0,
            names_modes: true,
        }
    }

    /// Lets time pass in which no move arrives.
    pub(crate) fn lose(&mut self, seconds: f64) -> &mut Self {
        self.time += seconds;
        self.server_time += seconds / self.clock_rate;
        self
    }

    /// Sends the next move, after `tamper` has had a go at it.
    pub(crate) fn send_with(
        &mut self,
        row: Row,
        tamper: impl FnOnce(&mut ClientMove<'_>),
    ) -> Verdict {
        self.lose(self.frame);
        let custom =
            row.data.map(|(name, vector)| CustomData { name, value: CustomValue::Vector(vector) });
        let mut sent = ClientMove::default();
        sent.timestamp = (self.time - 240.0 * ((self.time - 1e-6) / 240.0).floor()) as f32;
        sent.server_time = Some(self.server_time);
        sent.input = row.input;
        sent.location = Some((row.location * 100.0).round() / 100.0);
        sent.mode = row.mode.filter(|_| self.names_modes);
        sent.custom = custom.as_slice();
        tamper(&mut sent);
        let verdict = self.judge.judge_move(self.player, &sent).verdict;
        self.verdicts.push(verdict);
        verdict
    }

    /// Sends moves for `seconds`. `row` is given the time from now to the end of each.
    pub(crate) fn play(&mut self, seconds: f64, row: impl Fn(f64) -> Row) -> &mut Self {
        for frame in 1..=(seconds / self.frame).round() as u32 {
            self.send_with(row(f64::from(frame) * self.frame), |_| {});
        }
        self
    }

    pub(crate) fn stand(&mut self, seconds: f64) -> &mut Self {
        self.play(seconds, |_| Row::standing(0.0))
    }

    /// Runs at top speed, arriving at x = 0.
    pub(crate) fn run_up(&mut self) -> &mut Self {
        self.play(3.0, |time| Row::running(600.0 * (time - 3.0)))
    }

    pub(crate) fn event(&mut self, event: ServerEvent) -> &mut Self {
        self.judge.server_event(self.player, &event);
        self
    }

    /// Has another player's pawn, which is body 2, stand at this place.
    pub(crate) fn put_other(&mut self, [x, y]: [f64; 2]) -> &mut Self {
        let other = self.judge.join("b", Arc::new(Profile::new(Settings::default()).unwrap()));
        self.judge.server_event(other, &spawn(2, DVec3::new(x, y, STANDING)));
        self
    }

    pub(crate) fn findings(&mut self) -> Findings {
        self.judge.finish();
        self.judge.take_findings()
    }

    pub(crate) fn count(&self, is_wanted: impl Fn(&Verdict) -> bool) -> usize {
        self.verdicts.iter().filter(|verdict| is_wanted(verdict)).count()
    }

    #[track_caller]
    pub(crate) fn assert_innocent(&mut self) -> Findings {
        let findings = self.findings();
        assert_eq!(findings.incidents, []);
        findings
    }

    /// There is one incident, under `rule`, and its first violation came by client time `deadline`.
    #[track_caller]
    pub(crate) fn assert_caught(&mut self, rule: Rule, deadline: f64) -> Incident {
        let mut incidents = self.findings().incidents;
        assert_eq!(
            incidents.iter().map(|it| it.rule).collect::<Vec<_>>(),
            [rule],
            "{incidents:#?}"
        );
        let first = self.verdicts.iter().position(|verdict| *verdict == Verdict::Violation(rule));
        let caught_at = (first.unwrap() + 1) as f64 * self.frame;
        assert!(caught_at <= deadline + 1e-6, "caught only at {caught_at} s: {incidents:#?}");
        incidents.remove(0)
    }
}
