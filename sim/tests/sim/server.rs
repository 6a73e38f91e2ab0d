//! A game server's handling of one client's moves.

use approx::assert_abs_diff_eq;
use surefoot_sim::{
    ClientMove, DVec3, Effect, Input, Mode, MoveKind, NetworkSettings, Pose, Rejection, Reply,
    Rotator, ServerPawn,
};

use crate::scene::{IDLE, Player, STANDING, Scene, assert_near, run, with_flags};

const FRAME: f64 = 1.0 / 64.0;

/// The player is the client, which the test can make wrong.
struct Session {
    client: Player,
    server: ServerPawn,
    timestamp: f32,
    now: f64,
}

impl Session {
    fn with(tune: impl FnOnce(&mut NetworkSettings)) -> Self {
        let client = Scene::flat().with(|it| tune(&mut it.network)).spawn().at_rate(64.0);
        Self {
            server: ServerPawn::new(client.state.clone(), 0.0),
            client,
            timestamp: 0.0,
            now: 0.0,
        }
    }

    /// A move whose claim is `error` from where the client is.
    fn next_move(&mut self, input: Input, error: DVec3) -> ClientMove<'static> {
        self.timestamp += self.client.frame;
        self.now += FRAME;
        let mut state = self.client.step(input);
        state.location += error;
        ClientMove::claiming(&self.client.world, &state, self.timestamp, input)
    }

    fn deliver(&mut self, sent: &ClientMove<'_>) -> Result<f32, Rejection> {
        self.server.receive(&self.client.character, &mut self.client.world, sent, self.now)
    }

    fn send(&mut self, input: Input, error: DVec3) -> Option<Reply> {
        let sent = self.next_move(input, error);
        self.deliver(&sent).unwrap();
        self.server.reply(&self.client.character.settings().network, self.now)
    }

    /// Acknowledgements and corrections in `moves` of standing still.
    fn replies(&mut self, moves: usize, error: f64) -> (usize, usize) {
        let replies: Vec<_> =
            (0..moves).filter_map(|_| self.send(run(IDLE), DVec3::X * error)).collect();
        let corrections = replies.iter().filter(|reply| reply.correction.is_some()).count();
        (replies.len() - corrections, corrections)
    }

    fn tick(&mut self, frame: f64) -> Option<f32> {
        self.now += frame;
        self.server.tick(&self.client.character, &mut self.client.world, self.now, frame as f32)
    }
}

#[test]
fn the_wire_rounds_acceleration_angles_and_locations() {
    let sent = run(DVec3::new(1.0, 1.0, 0.0)).facing(-10.0).quantised();
    assert_eq!(sent.acceleration, DVec3::new(1448.2, 1448.2, 0.0));
    assert_eq!(sent.yaw, Some(63716.0 * 360.0 / 65536.0));
    let claim = Session::with(|_| {}).next_move(run(IDLE), DVec3::new(0.126, -0.004, 0.0));
    assert_eq!(
        (claim.location, claim.packed_mode()),
        (Some(DVec3::new(0.13, 0.0, STANDING)), Some(1))
    );
}

#[test]
fn a_claim_on_a_base_is_relative_to_it_and_so_survives_the_clients_lag() {
    let mut player = Scene::flat()
        .where_last(|it| it.body = Some(1.into()))
        .spawn_at(DVec3::new(100.0, 0.0, STANDING), Mode::Walking);
    let claim = ClientMove::claiming(&player.world, &player.state, 1.0, run(IDLE));
    assert_eq!(
        (claim.base, claim.location),
        (Some(1.into()), Some(DVec3::new(100.0, 0.0, STANDING + 50.0)))
    );

    let mut deck = player.world.level().body(1.into()).unwrap();
    deck.pose =
        Pose { location: DVec3::new(500.0, 0.0, -50.0), rotation: Rotator::facing(90.0).to_quat() };
    player.place(1, deck);
    let carried = player.step(run(IDLE)).location;
    assert_near(carried, [500.0, 100.0, STANDING], 1e-6);
    assert_near(claim.world_location(&player.world).unwrap(), carried.into(), 1e-6);
}

#[test]
fn errors_over_the_threshold_are_corrected_and_replies_are_throttled() {
    // At 64 Hz, 0.1 s has passed after 7 moves and 0.05 s after 4.
    assert_eq!(Session::with(|_| {}).replies(56, 1.7), (8, 0));
    assert_eq!(Session::with(|_| {}).replies(56, 1.8), (0, 8));
    assert_eq!(Session::with(|_| {}).replies(56, 16.0), (0, 14));
    assert_eq!(
        Session::with(|it| it.client_error_update_rate_limit = 0.49).replies(64, 16.0),
        (0, 2)
    );
}

#[test]
fn a_wrong_mode_is_an_error_but_only_a_new_moves_claim_is_checked() {
    for (kind, packed, is_corrected) in [
        (MoveKind::New, 3, true),
        (MoveKind::New, 9, true),
        (MoveKind::Pending, 3, false),
        (MoveKind::Old, 3, false),
    ] {
        let mut session = Session::with(|_| {});
        let mut sent = session.next_move(run(IDLE), DVec3::ZERO);
        sent.kind = kind;
        sent.set_packed_mode(packed);
        session.deliver(&sent).unwrap();
        assert_eq!(
            session
                .server
                .reply(&NetworkSettings::default(), 1.0)
                .is_some_and(|it| it.correction.is_some()),
            is_corrected
        );
        assert_eq!(session.deliver(&sent), Err(Rejection::Stale));
    }
}

#[test]
fn a_correction_gives_the_client_the_servers_place_velocity_and_mode() {
    let mut session = Session::with(|_| {});
    let Session { client, server, .. } = &mut session;
    server.apply(
        &client.character,
        &mut client.world,
        &Effect::Launch(DVec3::new(300.0, 0.0, 500.0)),
    );
    let correction = session.send(run(IDLE), DVec3::ZERO).unwrap().correction.unwrap();
    let Player { character, world, state, .. } = &mut session.client;
    assert!(correction.apply(character, world, state));
    assert_eq!(state, session.server.state());
}

#[test]
fn a_second_reset_of_the_clock_must_wait_half_a_period_of_real_time() {
    let mut session = Session::with(|_| {});
    let mut sent = session.next_move(run(IDLE), DVec3::ZERO);
    let results = [
        (100.0, 1.0),
        (200.0, 2.0),
        (1.0, 3.0),
        (100.0, 4.0),
        (200.0, 5.0),
        (1.0, 122.0),
        (1.0, 124.0),
    ]
    .map(|(timestamp, now)| {
        (sent.timestamp, session.now) = (timestamp, now);
        session.deliver(&sent).err()
    });
    assert_eq!(results, [None, None, None, None, None, Some(Rejection::EarlyReset), None]);
}

#[test]
fn a_silent_client_is_moved_on_for_a_second_and_its_late_moves_are_rejected() {
    let mut session = Session::with(|_| {});
    (0..64).for_each(|_| _ = session.send(run(DVec3::X), DVec3::ZERO));
    let start = session.server.state().location.x;
    let forced: Vec<_> = (0..200).map(|_| session.tick(FRAME)).collect();
    assert_eq!(forced.iter().position(Option::is_some), Some(16));
    assert_eq!(forced.iter().flatten().sum::<f32>(), 17.0 / 64.0 + 1.0);
    assert_abs_diff_eq!(
        session.server.state().location.x - start,
        600.0 * (17.0 / 64.0 + 1.0),
        epsilon = 0.01
    );

    let late = session.next_move(run(DVec3::X), DVec3::ZERO);
    assert_eq!(session.deliver(&late), Err(Rejection::Stale));
}

#[test]
fn a_server_hitch_holds_forced_updates_off() {
    let mut session = Session::with(|_| {});
    session.send(run(DVec3::X), DVec3::ZERO);
    assert_eq!(session.tick(0.5), None);
    assert_eq!((0..20).position(|_| session.tick(FRAME).is_some()), Some(6));
}

#[test]
fn a_fast_clock_is_accepted_by_default_and_can_be_detected_and_paid_back() {
    let simulated = |detection, resolution| {
        let mut session = Session::with(|it| {
            (it.movement_time_discrepancy_detection, it.movement_time_discrepancy_resolution) =
                (detection, resolution);
        });
        session.client.frame *= 2.0;
        let moves = (0..640).map(|_| {
            let sent = session.next_move(run(IDLE), DVec3::ZERO);
            session.deliver(&sent).unwrap()
        });
        (moves.sum::<f32>(), session.server.time_discrepancies())
    };
    assert_eq!(simulated(false, false), (20.0, 0));
    // The lead passes 0.25 s in every 17th move.
    assert_eq!(simulated(true, false), (20.0, 640 / 17));
    assert_abs_diff_eq!(simulated(true, true).0, 10.0, epsilon = 0.3);
}

#[test]
fn an_authoritative_client_gains_the_threshold_alone_and_anything_with_checks_off() {
    for (ignore, error, adopted) in [(false, 1.7, 1.7), (false, 50.0, 0.0), (true, 50.0, 50.0)] {
        let mut session = Session::with(|it| {
            it.server_accept_client_authoritative_position = true;
            it.ignore_client_movement_error_checks_and_correction = ignore;
        });
        session.send(run(IDLE), DVec3::X * error);
        let outcome = session.server.outcome(session.timestamp);
        assert_eq!((outcome.location.x, outcome.adopted), (adopted, Some(adopted > 0.0)));

        // Only a new move's claim is looked at.
        let mut pending = session.next_move(run(IDLE), DVec3::X * error);
        pending.kind = MoveKind::Pending;
        session.deliver(&pending).unwrap();
        assert_eq!(session.server.outcome(session.timestamp).adopted, Some(false));
    }
}

#[test]
fn the_leash_moves_the_server_at_take_off_tolerates_the_rest_and_closes_it_on_landing() {
    let mut session = Session::with(|it| {
        (it.client_authority_threshold_on_base_change, it.max_falling_correction_leash) =
            (30.0, 50.0)
    });
    session.send(run(IDLE), DVec3::ZERO);
    let error = DVec3::X * 55.0;
    session.send(with_flags(run(IDLE), Input::JUMP), error);
    assert_abs_diff_eq!(session.server.state().location.x, 30.0, epsilon = 0.01);
    assert_eq!(session.server.outcome(session.timestamp).adopted, Some(true));
    assert_eq!(session.replies(20, 54.9).1, 0);
    assert_eq!(session.server.outcome(session.timestamp).adopted, Some(false));

    // Beyond the leash of 25 cm, the correction stops 10 cm inside it.
    let correction = session.send(run(IDLE), DVec3::X * 100.0).unwrap().correction.unwrap();
    assert_abs_diff_eq!(correction.location().x, 30.0 + 15.0, epsilon = 0.01);
    assert_eq!((correction.mode(), correction.base()), (Mode::Falling, None));
    assert_eq!(correction.velocity(), session.server.state().velocity);

    assert_eq!(session.replies(60, 54.9).1, 0);
    assert_abs_diff_eq!(session.server.state().location.x, 54.9, epsilon = 0.01);
}
