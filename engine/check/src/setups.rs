//! Chooses the setups to play: the simplest first, then random ones.

use parlor_core::rules::{Description, MatchFormat, MatchState, OptionKind, Options, Setup};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::Plan;

/// One random setup in this many is the basic one, so a game that refuses the rest is still played.
const BASIC_ONE_IN: u32 = 8;

pub(crate) struct Setups<'a> {
    game: &'a Description,
    plan: &'a Plan,
    /// The setup with only the seats and options that the plan fixes.
    basic: Setup,
    /// The setups to play before any random one, as a stack.
    queued: Vec<Setup>,
}

impl<'a> Setups<'a> {
    pub(crate) fn new(game: &'a Description, plan: &'a Plan) -> anyhow::Result<Self> {
        let basic = Setup::checked(game, plan.seats.unwrap_or(0), &plan.options, String::new())?;
        let most_seats = Setup { seats: plan.seats.unwrap_or(*game.seats.end()), ..basic.clone() };
        let versions = game.rules_versions.iter();
        let versions = versions.map(|&rules_version| Setup { rules_version, ..basic.clone() });
        Ok(Self { game, plan, queued: [most_seats].into_iter().chain(versions).collect(), basic })
    }

    pub(crate) fn basic(&self) -> &Setup {
        &self.basic
    }

    /// Queues a match's next game, so that later games are tested with scores and carries from real
    /// play.
    pub(crate) fn queue_next_game(&mut self, next_game: Option<Setup>) {
        self.queued.extend(next_game);
    }

    pub(crate) fn next(&mut self, rng: &mut SmallRng) -> Setup {
        self.queued.pop().unwrap_or_else(|| self.random(rng))
    }

    fn random(&self, rng: &mut SmallRng) -> Setup {
        if rng.random_ratio(1, BASIC_ONE_IN) {
            return self.basic.clone();
        }
        let seats = self.plan.seats.unwrap_or_else(|| rng.random_range(self.game.seats.clone()));
        Setup {
            rules_version: self.game.rules_versions.choose(rng).copied().unwrap_or(1),
            seats,
            options: self.options(rng),
            position: String::new(),
            series: rng.random_ratio(1, 4).then(|| first_game(seats, rng)),
        }
    }

    fn options(&self, rng: &mut SmallRng) -> Options {
        let mut chosen = self.plan.options.clone();
        for spec in &self.game.options {
            let Some(value) = value(&spec.kind, rng).filter(|_| rng.random()) else { continue };
            let mut extended = chosen.clone();
            extended.entry(spec.name.clone()).or_insert(value);
            // The plan may give the option in another spelling.
            if self.game.resolve_options(&extended).is_ok() {
                chosen = extended;
            }
        }
        self.game.resolve_options(&chosen).unwrap_or_else(|_| self.basic.options.clone())
    }
}

/// A random value for an option, favouring the ends of a range, where bugs are likeliest. A text
/// option gets none, because only the game knows which texts are valid.
fn value(kind: &OptionKind, rng: &mut SmallRng) -> Option<String> {
    match kind {
        OptionKind::Boolean => Some(rng.random::<bool>().to_string()),
        OptionKind::Integer(range) if range.is_empty() => None,
        OptionKind::Integer(range) => {
            let values = [*range.start(), *range.end(), rng.random_range(range.clone())];
            values.choose(rng).map(i32::to_string)
        }
        OptionKind::Choice(choices) => choices.choose(rng).cloned(),
        OptionKind::Text => None,
    }
}

fn first_game(seats: usize, rng: &mut SmallRng) -> MatchState {
    let formats = [MatchFormat::BestOf, MatchFormat::Points, MatchFormat::Games];
    let format = formats[rng.random_range(0..3)]([1, 3, 3, 5][rng.random_range(0..4)]);
    MatchState { format, game_number: 1, scores: vec![0; seats], carry: String::new() }
}
