//! Gathers a match's moves into a sample of bounded size.

mod clip;
mod pawn;
mod reading;
mod traffic;

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_judge::{Profile, ServerEvent, WorldEvent};
use surefoot_sim::{ClientMove, Level, Mode, MoveKind, Settings, is_in_world};

use self::clip::Step;
pub(crate) use self::clip::{Claim, Clip, GAME_FLAGS};
use self::pawn::{Pawn, Timing};
use self::traffic::Traffic;

/// Moves in a sample: an hour of one player at 60 Hz. More is thinned evenly.
const MOST_STEPS: usize = 250_000;
/// Moves in a clip, so that thinning keeps something of every part of a match.
const LONGEST_CLIP: usize = 2_000;
/// A clip with fewer claims holds no window.
const SHORTEST_CLIP: usize = 4;

/// A match's play, as it is gathered. The caller gives each player a number.
#[derive(Debug, Default)]
pub struct Play {
    players: BTreeMap<usize, Player>,
    /// The players of one profile are a class.
    classes: Vec<Class>,
    traffic: Traffic,
    /// Each with its class.
    clips: Vec<(usize, Clip)>,
    kept_steps: usize,
    open_steps: usize,
}

#[derive(Debug)]
struct Class {
    name: String,
    profile: Arc<Profile>,
    moves: u64,
    clips: u64,
    kept_steps: usize,
    /// One clip in 2 to this power is kept.
    thinning: u32,
}

#[derive(Debug, Default)]
struct Player {
    class: usize,
    pawn: Pawn,
    clip: Clip,
}

/// The play of one class of character that calibration works on.
#[derive(Debug)]
pub struct Sample {
    pub(crate) settings: Settings,
    pub(crate) clips: Vec<Clip>,
}

impl Play {
    /// `level` only tells how large the match's bodies are.
    pub fn new(level: Option<Arc<Level>>) -> Self {
        Self { traffic: Traffic::new(level), ..Self::default() }
    }

    /// Lets a player in, or changes their class. A class keeps the first profile given for it.
    pub fn join(&mut self, player: usize, class: &str, profile: &Arc<Profile>) {
        let index = self.classes.iter().position(|it| it.name == class).unwrap_or_else(|| {
            let (name, profile) = (class.to_owned(), profile.clone());
            let (moves, clips, kept_steps, thinning) = Default::default();
            self.classes.push(Class { name, profile, moves, clips, kept_steps, thinning });
            self.classes.len() - 1
        });
        self.cut(player);
        self.players.entry(player).and_modify(|it| it.pawn.unsettle()).or_default().class = index;
    }

    /// Forgets a player's pawn.
    pub fn leave(&mut self, player: usize) {
        self.cut(player);
        self.players.remove(&player);
    }

    /// Takes note of something that the game server did to a player's pawn.
    pub fn server_event(&mut self, player: usize, event: &ServerEvent) {
        if self.players.get_mut(&player).is_some_and(|it| it.pawn.undergo(event)) {
            self.cut(player);
        }
    }

    /// Takes note of something that concerns every player.
    pub fn world_event(&mut self, event: &WorldEvent) {
        self.traffic.change(event);
        if *event == WorldEvent::DataDropped {
            self.cut_all();
        }
    }

    /// Takes the next move of a player who has joined.
    pub fn client_move(&mut self, number: usize, sent: &ClientMove<'_>) {
        let Some(player) = self.players.get_mut(&number) else { return };
        let class = &mut self.classes[player.class];
        class.moves += 1;
        let seconds = match player.pawn.time(sent, &class.profile.settings().network) {
            Timing::Ignored => return,
            Timing::Follows(seconds) => Some(seconds),
            Timing::Begins => None,
        };
        let location = sent.location.filter(|_| sent.kind == MoveKind::New);
        let is_of_use = player.pawn.is_left_alone()
            && sent.base.is_none()
            && location.is_none_or(|at| is_in_world(at) && !self.traffic.is_near_body(at));
        if !is_of_use || seconds.is_none() || player.clip.steps.len() >= LONGEST_CLIP {
            self.cut(number);
        }
        if is_of_use {
            self.extend(number, sent, seconds.unwrap_or_default());
        }
        // Very many players at once must not outgrow the sample before their clips end.
        if self.open_steps > 2 * MOST_STEPS {
            self.cut_all();
        }
    }

    /// The name of each class and how many moves it has, with the most first.
    pub fn classes(&self) -> Vec<(&str, u64)> {
        let mut classes: Vec<_> = self.classes.iter().map(|it| (&*it.name, it.moves)).collect();
        classes.sort_by_key(|&(_, moves)| std::cmp::Reverse(moves));
        classes
    }

    /// The play of one class, if it has joined.
    pub fn into_sample(mut self, class: &str) -> Option<Sample> {
        self.cut_all();
        let wanted = self.classes.iter().position(|it| it.name == class)?;
        let own = self.clips.into_iter().filter(|(class, _)| *class == wanted);
        let read = |(_, mut clip): (usize, Clip)| {
            if clip.lacks_modes {
                reading::infer_modes(&mut clip);
            }
            reading::count_parts(&mut clip);
            reading::find_pressing(&mut clip);
            clip
        };
        let settings = self.classes[wanted].profile.settings().clone();
        Some(Sample { settings, clips: own.map(read).collect() })
    }

    fn extend(&mut self, number: usize, sent: &ClientMove<'_>, seconds: f32) {
        let Some(Player { class, pawn, clip }) = self.players.get_mut(&number) else { return };
        let settings = self.classes[*class].profile.settings();
        let known = sent.custom.iter().filter(|it| settings.data_names().any(|own| own == it.name));
        let custom = known.map(|it| (it.name.to_owned(), it.value)).collect();
        let input = sent.input.sanitised();
        if clip.steps.is_empty() {
            (clip.player, clip.grants) = (number, pawn.grants.clone());
        }
        clip.steps.push(Step { input, seconds, parts: 1, custom });
        self.open_steps += 1;

        let Some(location) = sent.location.filter(|_| sent.kind == MoveKind::New) else { return };
        let since = &clip.steps[clip.claims.last().map_or(0, |claim| claim.steps)..];
        clip.lacks_modes |= sent.mode.is_none();
        clip.claims.push(Claim {
            location,
            mode: sent.mode.unwrap_or(Mode::Walking),
            time: pawn.time,
            flags: since.iter().fold(0, |flags, step| flags | step.input.flags),
            input,
            steps: clip.steps.len(),
            is_crowded: self.traffic.enter(number, location),
            pressing: None,
            is_scraping: false,
        });
    }

    fn cut_all(&mut self) {
        Vec::from_iter(self.players.keys().copied()).into_iter().for_each(|it| self.cut(it));
    }

    /// Ends a player's clip.
    fn cut(&mut self, player: usize) {
        let Some(player) = self.players.get_mut(&player) else { return };
        let (mut clip, class) = (std::mem::take(&mut player.clip), &mut self.classes[player.class]);
        self.open_steps -= clip.steps.len();
        if clip.claims.len() < SHORTEST_CLIP {
            return;
        }
        class.clips += 1;
        if is_drawn(class.clips, class.thinning) {
            clip.steps.shrink_to_fit();
            clip.claims.shrink_to_fit();
            class.kept_steps += clip.steps.len();
            self.kept_steps += clip.steps.len();
            self.clips.push((player.class, clip));
        }
        if self.kept_steps > MOST_STEPS {
            self.thin();
        }
    }

    /// Halves the largest class, so that a rare one keeps all that it has.
    fn thin(&mut self) {
        let largest = self.classes.iter_mut().enumerate().max_by_key(|(_, it)| it.kept_steps);
        let Some((largest, class)) = largest else { return };
        class.thinning += 1;
        let mut count = 0;
        self.clips.retain(|(owner, clip)| {
            count += u64::from(*owner == largest);
            let stays = *owner != largest || is_drawn(count + u64::from(class.thinning), 1);
            if !stays {
                class.kept_steps -= clip.steps.len();
                self.kept_steps -= clip.steps.len();
            }
            stays
        });
    }
}

/// True for one number in 2 to the power `thinning`. Players' clips end in turn, so a fixed stride
/// would keep the same few players; multiples of the golden ratio fall into no such rhythm.
fn is_drawn(number: u64, thinning: u32) -> bool {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= thinning
}

impl Sample {
    /// How many claims it has. With none, there is nothing to calibrate on.
    pub fn claim_count(&self) -> usize {
        self.clips.iter().map(|clip| clip.claims.len()).sum()
    }

    pub(crate) fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.clips.iter().flat_map(|clip| &clip.claims)
    }
}
