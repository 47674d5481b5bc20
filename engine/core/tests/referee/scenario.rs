//! Random settings and random commands.

use parlor_core::referee::{
    Command, Entropy, Holder, Millis, OfferRequest, Person, Ruling, Session, TimeControl, TokenHash,
};
use parlor_core::rules::{MatchFormat, Seat, Seats};
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::council::Variant;
use crate::game::MOVES;
use crate::sitting::{Change, Sitting};

const CASES: u32 = 150;

#[derive(Clone, Debug)]
pub struct Scenario {
    /// `None` for the race.
    pub council: Option<Variant>,
    pub seats: usize,
    pub format: Option<MatchFormat>,
    pub clock: Option<TimeControl>,
    pub first_move: Option<Millis>,
    /// A real log's segments are far longer, and would need far longer scenarios.
    pub segment_events: u64,
    pub max_events: u64,
    pub steps: Vec<ScenarioStep>,
}

#[derive(Clone, Debug)]
pub struct ScenarioStep {
    /// The time since the step before.
    pub wait: Millis,
    /// A further time before this step, during which no engine ran.
    pub downtime: Millis,
    pub action: Action,
    /// Picks the seat that acts, from those that have reason to.
    pub choice: usize,
    /// Lets any seat act instead, which is mostly refused.
    pub is_wild: bool,
}

#[derive(Clone, Debug)]
pub enum Action {
    Move(&'static str),
    Offer(OfferRequest),
    Answer { accept: bool },
    Resign { whole_match: bool },
    Abort,
    Adjudicate,
    AdjustClock(Millis),
    Pause,
    Replace,
}

impl ScenarioStep {
    pub fn command(&self, session: &Session) -> Command {
        let everyone = Seats::all(session.players.len());
        let pick = |likely: Seats| {
            let seats = if self.is_wild || likely.is_empty() { everyone } else { likely };
            let seats: Vec<Seat> = seats.iter().collect();
            seats[self.choice % seats.len()]
        };
        let answer = |accept| {
            let open = session.offer();
            let seat = pick(open.map_or(Seats::NONE, |offer| offer.waiting_for));
            Command::Answer { seat, offer: open.map_or(0, |offer| offer.version), accept }
        };
        match self.action.clone() {
            Action::Move("1" | "2") if session.is_paused() && self.choice < 6 => {
                Command::Rule(Ruling::Resume)
            }
            // An offer would otherwise seldom last until three seats have accepted it.
            Action::Move("1" | "2")
                if session.offer().is_some_and(|it| !it.until_reply || self.choice < 4) =>
            {
                answer(true)
            }
            Action::Move(text) => Command::Move {
                seat: pick(session.to_move),
                text: text.into(),
                expected_version: Some(session.version - u64::from(self.is_wild)),
                entropy: Entropy::new(),
            },
            Action::Offer(request) => {
                let until_reply = !matches!(request, OfferRequest::Takeback) && self.choice < 9;
                let seat = pick(if until_reply { session.to_move } else { everyone });
                Command::Offer { seat, request, until_reply, expected_version: None }
            }
            Action::Answer { accept } => answer(accept),
            Action::Resign { whole_match } => {
                Command::Resign { seat: pick(everyone), game_number: None, whole_match }
            }
            Action::Abort => Command::Abort { reason: String::new() },
            Action::Adjudicate => {
                let winners = Seats(self.choice as u32 & everyone.0);
                Command::Rule(Ruling::Adjudicate { winners, reason: "ruled".into() })
            }
            Action::AdjustClock(add) => {
                Command::Rule(Ruling::AdjustClock { seat: pick(everyone), add })
            }
            Action::Pause => Command::Rule(Ruling::Pause),
            Action::Replace => {
                let (player_id, token) = (format!("p{}", self.wait % 4), TokenHash::new([1; 32]));
                let holder = Holder::Person(Person { name: String::new(), player_id, token });
                Command::Replace { seat: pick(everyone), holder }
            }
        }
    }
}

fn step() -> impl Strategy<Value = ScenarioStep> {
    let concession = OfferRequest::Concession { value: "double".into() };
    let action = prop_oneof![
        240 => select(&MOVES[..2]).prop_map(Action::Move),
        60 => select(&MOVES[2..]).prop_map(Action::Move),
        60 => Just(Action::Offer(OfferRequest::Takeback)),
        25 => select(vec![OfferRequest::Draw, concession]).prop_map(Action::Offer),
        20 => any::<bool>().prop_map(|accept| Action::Answer { accept }),
        10 => prop::bool::weighted(0.2).prop_map(|whole_match| Action::Resign { whole_match }),
        1 => Just(Action::Abort),
        6 => Just(Action::Adjudicate),
        8 => (-1500..3000i64).prop_map(Action::AdjustClock),
        8 => Just(Action::Pause),
        20 => Just(Action::Replace),
    ];
    let wait = prop_oneof![40 => 0..100i64, 10 => 0..1500i64, 1 => 0..12_000i64];
    let downtime = prop_oneof![20 => Just(0), 1 => 1..100_000i64];
    (wait, downtime, action, 0..12usize, prop::bool::weighted(0.1)).prop_map(
        |(wait, downtime, action, choice, is_wild)| ScenarioStep {
            wait,
            downtime,
            action,
            choice,
            is_wild,
        },
    )
}

fn scenario() -> impl Strategy<Value = Scenario> {
    let format = prop_oneof![
        (1..6u32).prop_map(MatchFormat::BestOf),
        (1..8u32).prop_map(MatchFormat::Points),
        (1..5u32).prop_map(MatchFormat::Games),
    ];
    let clock = (
        weighted(0.8, 1000..8000i64),
        select(&[0, 300, 2000, 10_000][..]),
        select(&[0, 0, 500][..]),
        weighted(0.3, 1000..5000i64),
    )
        .prop_map(|(initial, increment, delay, per_move)| match initial {
            Some(_) => TimeControl { initial, increment, delay, per_move },
            None => {
                TimeControl { initial, increment: 0, delay: 0, per_move: per_move.or(Some(2000)) }
            }
        });
    let max_events = prop_oneof![9 => Just(u64::MAX), 1 => 5..60u64];
    let steps = prop::collection::vec(step(), 0..100);
    let settings = (weighted(0.8, format), weighted(0.8, clock), weighted(0.4, 100..2000i64));
    (1..=4usize, settings, 2..40u64, max_events, steps).prop_map(
        |(seats, (format, clock, first_move), segment_events, max_events, steps)| Scenario {
            council: None,
            seats,
            format,
            clock,
            first_move,
            segment_events,
            max_events,
            steps,
        },
    )
}

/// Plays many scenarios, and checks each. `check` returns how often the thing that it is about came
/// up, so that a property cannot hold for want of cases.
pub fn for_every_sitting(check: impl Fn(&Sitting) -> usize) {
    for_every(scenario(), check);
}

/// The same for the game that has phases and teams.
pub fn for_every_council(check: impl Fn(&Sitting) -> usize) {
    let variant = (1..=4usize, prop::bool::weighted(0.7), any::<[bool; 2]>()).prop_map(
        |(teams, lowest_wins, [has_default_move, has_expire])| Variant {
            teams,
            lowest_wins,
            has_default_move,
            has_expire,
        },
    );
    let council = (scenario(), variant, 2..=4usize).prop_map(|(mut scenario, variant, seats)| {
        // Few takebacks get past a shuffle, so most of them become concessions.
        for step in &mut scenario.steps {
            if matches!(step.action, Action::Offer(OfferRequest::Takeback)) && step.choice < 11 {
                step.action = Action::Offer(OfferRequest::Concession { value: "double".into() });
            }
        }
        Scenario { council: Some(variant), seats, ..scenario }
    });
    for_every(council, check);
}

fn for_every(scenarios: impl Strategy<Value = Scenario>, check: impl Fn(&Sitting) -> usize) {
    let mut config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = CASES;
    }
    let (cases, found) = (config.cases as usize, std::cell::Cell::new(0));
    let outcome = TestRunner::new(config).run(&scenarios, |scenario| {
        found.update(|found| found + check(&Sitting::play(scenario)));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(found.get() >= cases / 10, "it came up only {} times", found.get());
}

/// Checks each event of many scenarios. `check` returns whether the property applied to it.
pub fn for_every_event(check: impl Fn(&Sitting, Change<'_>) -> bool) {
    for_every_sitting(|sitting| sitting.changes().filter(|&it| check(sitting, it)).count());
}
