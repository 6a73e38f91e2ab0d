//! Turns a clip into something to watch.

use std::ops::Range;
use std::sync::Arc;

use surefoot_judge::{Effects, Judgement, Sight};
use surefoot_proto::v1::{self as wire, Frame};
use surefoot_sim::{Correction, DVec3, Level, Proxy, Surroundings};

use crate::bodies::{self, Moment};
use crate::clip::Clip;
use crate::solo::Solo;
use crate::trimming::Stopwatch;
use crate::{Result, actions};

/// Packs triangles for the wire, down to at most so many.
pub type Geometry = fn(&[[DVec3; 3]], usize) -> wire::Triangles;

/// With the frames and bodies, a replay then fits a gRPC client's usual 4 MiB.
const MOST_TRIANGLES: usize = 35_000;

/// How often other players are taken to hear of a pawn, in seconds: a dedicated server's frame.
const UPDATE_INTERVAL: f64 = 1.0 / 30.0;

/// A clip as a replay, and what else its explanations need.
pub struct Drawn {
    /// What to show.
    pub replay: wire::Replay,
    pub(crate) reports_all_effects: bool,
    /// One for each frame.
    pub(crate) notes: Vec<FrameNotes>,
}

pub(crate) struct FrameNotes {
    pub(crate) judgement: Judgement,
    /// Seconds since the move before it arrived.
    pub(crate) wait: Option<f64>,
    /// Whether a body or another pawn was close enough to touch.
    pub(crate) is_touched: bool,
}

impl Clip {
    /// Replays the clip. The verdicts are the recorded ones, and the rest is this version's.
    pub fn draw(&self, level: Option<Arc<Level>>, pack: Geometry) -> Result<Drawn> {
        let incident = self.recorded_incident()?;
        let (mut solo, mut stopwatch) = (Solo::new(self, level.clone())?, Stopwatch::default());
        let is_cold = self.is_from_earlier_judge()?;
        let mut onlooker = level.clone().map(Onlooker::new);
        let (mut replay, mut notes, mut moments) =
            (wire::Replay::default(), Vec::new(), Vec::new());
        let (mut time, mut breach, mut last_violation) = (0.0, 0, 0);
        for (place, step) in self.steps.iter().enumerate() {
            let Some(judgement) = solo.take(step)? else {
                let is_spawn =
                    |it: &wire::ServerAction| it.kind == "spawn" && it.time == time as f32;
                let follows_spawn = replay.events.last().is_some_and(is_spawn);
                let action =
                    step.event().and_then(|it| actions::describe(it.kind.as_ref()?, follows_spawn));
                replay.events.extend(action.map(|(kind, summary)| wire::ServerAction {
                    time: time as f32,
                    kind: kind.to_owned(),
                    summary,
                }));
                continue;
            };
            let beat = stopwatch.tick(step, &judgement);
            time = beat.time;
            if place == self.breach as usize {
                breach = replay.frames.len();
            }
            // This judge may end an earlier one's incident elsewhere, or not find it.
            let is_violation = if is_cold {
                step.sent_move().is_some_and(|sent| sent.timestamp == incident.to)
            } else {
                solo.news_of(incident.number).is_some()
            };
            if is_violation {
                last_violation = replay.frames.len();
            }
            let mut frame = Frame {
                time: time as f32,
                r#move: step.sent_move().cloned(),
                server_time: step.event().map_or(0.0, |event| event.server_time),
                verdict: step.verdict,
                label: step.label.clone(),
                claimed: judgement.location.map(to_wire),
                ..Frame::default()
            };
            let mut is_touched = false;
            if let (Some(sight), Some(level)) = (solo.sight(), &level) {
                let capsule = sight.character.capsule_of(sight.client);
                replay.capsule_radius = capsule.radius;
                frame.capsule_half_height = capsule.half_height;
                frame.seen = onlooker.as_mut().map(|it| to_wire(it.watch(&solo, &sight, time)));
                let (world, near);
                world = (&**level, &**solo.judge().bodies());
                (near, is_touched) =
                    bodies::near(world, sight.body, (sight.claimed, capsule.half_height));
                moments.push(Moment { time: frame.time, near });
            }
            replay.frames.push(frame);
            notes.push(FrameNotes { judgement, wait: beat.wait, is_touched });
        }

        let begin = beginning(&replay.frames, breach, incident.from);
        let span = begin..last_violation.max(breach) + 1;
        self.add_reference(&mut replay.frames, level.clone(), begin)?;
        add_strides(&mut replay.frames, &notes, &span);
        if let Some(level) = &level {
            let places = replay.frames.iter().flat_map(|it| [it.claimed, it.reference]).flatten();
            let triangles = bodies::collision(level, places.map(from_wire));
            replay.collision = Some(pack(&triangles, MOST_TRIANGLES));
            replay.bodies = bodies::tracks(level, &moments, pack);
        }
        let time_of = |frame: usize| replay.frames.get(frame).map_or(0.0, |it| it.time);
        let (zero, begin_time, end_time) = (time_of(breach), time_of(begin), time_of(span.end - 1));
        (replay.begin_time, replay.end_time) = (begin_time, end_time);
        count_from(&mut replay, zero);
        let reports_all_effects = solo.judge().effects() == Effects::Reported;
        Ok(Drawn { replay, reports_all_effects, notes })
    }

    /// From frame `begin` on the reference hears no claim, and so goes where the inputs lead.
    fn add_reference(
        &self,
        frames: &mut [Frame],
        level: Option<Arc<Level>>,
        begin: usize,
    ) -> Result<()> {
        let (mut solo, mut frames) =
            (Solo::new(self, level)?, frames.iter_mut().enumerate().peekable());
        for step in &self.steps {
            let is_free = frames.peek().is_some_and(|&(place, _)| place >= begin);
            // A pawn that was not announced is known only once it has claimed to be somewhere.
            if is_free && solo.sight().is_some() {
                solo.take_unclaimed(step)?;
            } else {
                solo.take(step)?;
            }
            if let Some((_, frame)) = frames.next_if(|_| step.sent_move().is_some())
                && let Some(sight) = solo.sight()
            {
                frame.reference = Some(to_wire(sight.server.location));
                frame.reference_mode = sight.server.mode.to_string();
            }
        }
        Ok(())
    }
}

/// The frame with the timestamp `from`, or as far back from `breach` as the clock runs unbroken.
fn beginning(frames: &[Frame], breach: usize, from: f32) -> usize {
    let sent = |frame: usize| frames.get(frame).and_then(|it| it.r#move.as_ref());
    let Some(until) = sent(breach).map(|it| it.timestamp).filter(|&it| it > from) else {
        return breach;
    };
    let is_part = |&frame: &usize| {
        sent(frame).is_some_and(|it| {
            it.kind() == wire::MoveKind::Old || (from..=until).contains(&it.timestamp)
        })
    };
    (0..breach).rev().take_while(is_part).last().unwrap_or(breach)
}

fn add_strides(frames: &mut [Frame], notes: &[FrameNotes], incident: &Range<usize>) {
    let (mut from, mut lossy) = (None, false);
    for (place, (frame, FrameNotes { judgement, .. })) in frames.iter_mut().zip(notes).enumerate() {
        lossy |= judgement.follows_loss;
        let Some(claimed) = judgement.location else { continue };
        let reached =
            judgement.headway.zip(from).map(|(it, from): (_, f64)| from + f64::from(it.most_rise));
        // A fall would have ended on the ground, as the reference's does.
        let least =
            frame.reference.filter(|_| incident.contains(&place)).map_or(f64::MIN, |it| it.z);
        frame.stride = judgement.headway.zip(reached).map(|(headway, reached)| wire::Stride {
            speed: headway.speed,
            speed_limit: headway.most_speed,
            height_limit: reached.max(least),
            lossy,
        });
        let carried =
            reached.filter(|_| incident.contains(&place) && incident.contains(&(place + 1)));
        (from, lossy) = (Some(carried.map_or(claimed.z, |it| it.min(claimed.z))), false);
    }
}

fn count_from(replay: &mut wire::Replay, zero: f32) {
    let frames = replay.frames.iter_mut().map(|it| &mut it.time);
    let events = replay.events.iter_mut().map(|it| &mut it.time);
    let poses = replay.bodies.iter_mut().flat_map(|it| &mut it.poses).map(|it| &mut it.time);
    let ends = [&mut replay.begin_time, &mut replay.end_time];
    frames.chain(events).chain(poses).chain(ends).for_each(|time| *time -= zero);
}

/// Another player's client, on a perfect link.
struct Onlooker {
    world: Surroundings,
    proxy: Option<Proxy>,
    /// In seconds.
    now: f64,
    updated_at: f64,
}

impl Onlooker {
    fn new(level: Arc<Level>) -> Self {
        Self { world: Surroundings::new(level), proxy: None, now: 0.0, updated_at: 0.0 }
    }

    /// Where it draws the pawn at `time`.
    fn watch(&mut self, solo: &Solo<'_>, sight: &Sight<'_>, time: f64) -> DVec3 {
        self.world.set_bodies(Some(Arc::clone(solo.judge().bodies())));
        self.world.set_own_body(sight.body);
        let seconds = (time - std::mem::replace(&mut self.now, time)) as f32;
        let Some(proxy) = &mut self.proxy else {
            return self.proxy.insert(Proxy::new(sight.server.clone(), time)).shown_location();
        };
        proxy.advance(sight.character, &mut self.world, seconds);
        if time - self.updated_at >= 0.9 * UPDATE_INTERVAL {
            let update = Correction::of(&self.world, sight.server);
            proxy.receive(sight.character, &mut self.world, &update, time);
            self.updated_at = time;
        }
        proxy.shown_location()
    }
}

pub(crate) fn to_wire(DVec3 { x, y, z }: DVec3) -> wire::Vector {
    wire::Vector { x, y, z }
}

pub(crate) fn from_wire(wire::Vector { x, y, z }: wire::Vector) -> DVec3 {
    DVec3::new(x, y, z)
}
