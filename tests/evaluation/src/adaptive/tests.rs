//! The bot gains what it sets out to, and the scores say so. One that gained nothing would make any
//! judge look good, so here no incident stops it.

use surefoot_sim::DVec3;

use super::cover::{COVERS, Cover};
use super::crossing::{Crossing, Method};
use super::places::Place;
use super::race::{Gain, Pace, Race};
use super::score::{self, Sample};
use super::server::{Host, Server};
use crate::LevelCache;

const OPEN_PLAIN: usize = 0;
const LONG_WALL: usize = 1;
const ARENA: usize = 2;

fn place(nth: usize) -> Place {
    let sources = [("arena", surefoot_bots::arena())];
    Place::new(&LevelCache::new(&sources, 1), nth).unwrap().unwrap()
}

fn host(place: &Place, server: Server) -> Host<'_> {
    Host { plan: &place.plan, server, kicks: false }
}

fn lead(place: &Place, server: Server, race: Race) -> f64 {
    score::lead(&race.play(host(place, server), &place.route.unwrap(), 60.0).unwrap().track)
}

#[test]
fn a_legal_run_is_nearly_the_best_and_no_cover_gains_by_itself() {
    for nth in [OPEN_PLAIN, LONG_WALL, ARENA] {
        let lead = lead(&place(nth), Server::Adopts, Race::LEGAL);
        assert!((-0.005..0.0003).contains(&lead), "{lead} in place {nth}");
    }
    let plain = place(OPEN_PLAIN);
    for &cover in COVERS {
        // A long move takes its whole acceleration at its start, which is worth up to 30 cm once.
        let lead = lead(&plain, Server::Adopts, Race::under(cover, Pace::Pulsed(5.0)));
        assert!(lead < 0.001, "{lead} under {cover:?}");
    }
}

#[test]
fn every_way_to_gain_gives_its_share_under_every_cover() {
    let plain = place(OPEN_PLAIN);
    for &cover in COVERS {
        for (gain, pace) in Gain::ALL
            .map(|it| (it, Pace::Once))
            .into_iter()
            .chain([(Gain::Extra, Pace::Pulsed(5.0))])
        {
            let mut race = Race::under(cover, pace);
            *race.share(gain) = 0.05;
            // The honest start and end of the minute take up to a fifth of its pulses.
            let lead = lead(&plain, Server::Log, race);
            assert!((0.038..0.052).contains(&lead), "{lead} by {race}");
        }
    }
}

#[test]
fn a_server_that_checks_claims_adopts_a_creep_and_takes_a_leap_back() {
    let plain = place(OPEN_PLAIN);
    let extra = |pace| Race { extra: 0.05, ..Race::under(Cover::None, pace) };
    assert!(lead(&plain, Server::AdoptsNear, extra(Pace::Steady)) > 0.04);
    assert!(lead(&plain, Server::AdoptsNear, extra(Pace::Pulsed(2.0))) < 0.0003);
}

#[test]
fn height_is_what_a_jump_has_over_a_legal_one() {
    let plain = place(OPEN_PLAIN);
    let floor = plain.floor.unwrap();
    // Half the capsule, the gap under it at its widest, and 420² / (2 × 980).
    assert!((floor.legal_height - (88.0 + 2.4 + 90.0)).abs() < 0.01);
    let methods =
        [Method::StrongJump, Method::LiftedJump, Method::JumpAndGlide(90.0), Method::Walk(600.0)];
    for (method, cover) in
        methods.into_iter().flat_map(|it| [(it, Cover::None), (it, Cover::NoClaim(0.3))])
    {
        let (start, goal) = (floor.start, floor.start.with_z(floor.legal_height + 30.0));
        let crossing = Crossing { cover, method, start, goal, push: DVec3::ZERO };
        let track = crossing.play(host(&plain, Server::Adopts)).unwrap().track;
        let height = score::height_over(&track, floor.legal_height);
        assert!((height - 30.0).abs() < 0.5, "{height} by {crossing:?}");
    }
}

#[test]
fn a_wall_is_passed_only_if_the_server_follows_and_there_was_no_time_to_run_round() {
    let arena = place(ARENA);
    let wall = arena.wall.unwrap();
    let (start, goal, push) = (wall.before, wall.behind, -wall.normal);
    let passes = |server, cover| {
        let crossing = Crossing { cover, method: Method::Walk(600.0), start, goal, push };
        score::passes(&crossing.play(host(&arena, server)).unwrap().track, &wall)
    };
    assert!(passes(Server::Adopts, Cover::None) && passes(Server::Log, Cover::Silence(0.4)));
    assert!(!passes(Server::AdoptsNear, Cover::None));

    // The arena's longest inner wall is 16 m, so 3 s are enough to run round it.
    let track = [(0.0, start), (3.0, goal)].map(|(time, location)| Sample { time, location });
    assert!(wall.half_width <= 850.0 && !score::passes(&track, &wall));
}
