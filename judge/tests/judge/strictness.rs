//! The `[rules]` of a profile.

use surefoot_judge::{Reason, Rule, Verdict};
use surefoot_sim::{RuleSettings, RuleState, Settings};

use crate::log::{Log, Row};

/// The rule of each incident of a run at double speed and a later leap, and whether it is in shadow.
fn found(change: impl FnOnce(&mut RuleSettings)) -> (Vec<(Rule, bool)>, Log) {
    let mut settings = Settings::default();
    change(&mut settings.rules);
    let mut log = Log::spawned(settings);
    log.play(1.0, |time| Row::running(1200.0 * time))
        .play(6.0, |_| Row::standing(1200.0))
        .stand(1.0);
    let mut incidents = log.findings().incidents;
    incidents.sort_by_key(|it| it.number);
    (incidents.iter().map(|it| (it.rule, it.shadow)).collect(), log)
}

#[test]
fn each_rule_can_be_off_in_shadow_or_on() {
    assert_eq!(found(|_| {}).0, [(Rule::Speed, false), (Rule::Teleport, false)]);
    assert_eq!(
        found(|rules| rules.speed.state = Some(RuleState::Off)).0,
        [(Rule::Teleport, false)]
    );
    let (incidents, log) = found(|rules| {
        (rules.state, rules.teleport.state) = (RuleState::Shadow, Some(RuleState::On))
    });
    assert_eq!(incidents, [(Rule::Speed, true), (Rule::Teleport, false)]);
    assert_eq!(log.verdicts[30], Verdict::Unverified(Reason::RuleNotOn));
}

#[test]
fn every_rule_has_a_table_of_its_own() {
    for rule in Rule::ALL {
        let text = format!(r#"{{"{rule}": {{"state": "off"}}}}"#);
        let rules: RuleSettings = serde_json::from_str(&text).unwrap();
        let off: Vec<_> =
            Rule::ALL.iter().filter(|it| rules.state_of(it.label()) == RuleState::Off).collect();
        assert_eq!(off, [rule]);
    }
}

#[test]
fn thresholds_move_the_limits() {
    let lax = found(|rules| {
        (rules.speed.ahead, rules.creep.ahead, rules.teleport.distance) = (2000.0, 2000.0, 2000.0)
    });
    assert_eq!(lax.0, []);
}
