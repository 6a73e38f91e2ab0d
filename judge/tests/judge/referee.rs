//! Feeds a match of bots straight to a judge.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_judge::{
    ClientMove, CustomData, CustomValue, Effects, Episode, Incident, Judge, MoveKind, PlayerId,
    Profile, ServerEvent, Verdict,
};
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{DVec3, Input, Level, Mode};

pub(crate) struct Referee {
    pub(crate) judge: Judge,
    pub(crate) profile: Arc<Profile>,
    slots: BTreeMap<u32, PlayerId>,
    pub(crate) verdicts: Vec<Verdict>,
    /// By player and number.
    pub(crate) incidents: BTreeMap<(String, u32), Incident>,
    pub(crate) episodes: Vec<Episode>,
}

fn vector(wire: v1::Vector) -> DVec3 {
    DVec3::new(wire.x, wire.y, wire.z)
}

impl Referee {
    pub(crate) fn new(level: &Arc<Level>) -> Self {
        Self {
            judge: Judge::new(Some(level.clone()), Effects::Reported),
            profile: Arc::new(Profile::new(surefoot_bots::settings()).unwrap()),
            slots: BTreeMap::new(),
            verdicts: Vec::new(),
            incidents: BTreeMap::new(),
            episodes: Vec::new(),
        }
    }

    pub(crate) fn take(&mut self, batch: &v1::MoveBatch) {
        for event in &batch.events {
            match event.kind.as_ref().unwrap() {
                Kind::Join(join) => {
                    self.slots
                        .insert(event.slot, self.judge.join(&join.player, self.profile.clone()));
                }
                Kind::Spawn(spawn) => {
                    let spawn = ServerEvent::Spawn {
                        location: vector(spawn.location.unwrap()),
                        yaw: spawn.yaw,
                    };
                    self.judge.server_event(self.slots[&event.slot], &spawn);
                }
                Kind::Move(sent) => self.take_move(event, sent),
                other => panic!("bots do not send {other:?}"),
            }
        }
        if batch.last {
            self.judge.finish();
        }
        let findings = self.judge.take_findings();
        self.episodes.extend(findings.episodes);
        self.incidents
            .extend(findings.incidents.into_iter().map(|it| ((it.player.clone(), it.number), it)));
    }

    fn take_move(&mut self, event: &v1::Event, sent: &v1::Move) {
        let custom = sent.custom.first().map(|data| match data.value {
            Some(v1::custom_data::Value::Vector(normal)) => {
                CustomData { name: &data.name, value: CustomValue::Vector(vector(normal)) }
            }
            _ => panic!("bots send only a normal"),
        });
        let mut received = ClientMove::default();
        received.timestamp = sent.timestamp;
        received.server_time = Some(event.server_time);
        received.kind = match sent.kind() {
            v1::MoveKind::Old => MoveKind::Old,
            v1::MoveKind::Pending => MoveKind::Pending,
            _ => MoveKind::New,
        };
        received.input = Input::new(vector(sent.acceleration.unwrap()), sent.flags as u8)
            .facing(sent.control_rotation.unwrap().yaw);
        received.location = sent.location.map(vector);
        received.mode = sent
            .claimed_mode
            .and_then(|v1::r#move::ClaimedMode::PackedMode(byte)| Mode::from_packed(byte as u8));
        received.custom = custom.as_slice();
        self.verdicts.push(self.judge.judge_move(self.slots[&event.slot], &received).verdict);
    }

    /// The share of moves with such a verdict.
    pub(crate) fn share(&self, is_wanted: impl Fn(&Verdict) -> bool) -> f64 {
        self.verdicts.iter().filter(|verdict| is_wanted(verdict)).count() as f64
            / self.verdicts.len() as f64
    }
}
