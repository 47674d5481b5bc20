//! The setups to play: the plainest first, then random ones.

use parlor_core::rules::{Description, MatchFormat, OptionKind, Options, Series, Setup};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::Plan;

/// One random setup in this many is the plain one, so a game that refuses the rest still plays.
const PLAIN_ONE_IN: u32 = 8;

pub struct Setups<'a> {
    game: &'a Description,
    plan: &'a Plan,
    plain: Setup,
    /// The last is played next.
    queued: Vec<Setup>,
}

impl<'a> Setups<'a> {
    pub fn new(game: &'a Description, plan: &'a Plan) -> anyhow::Result<Self> {
        let plain = Setup::checked(game, plan.seats.unwrap_or(0), &plan.options, String::new())?;
        let fullest = Setup { seats: plan.seats.unwrap_or(*game.seats.end()), ..plain.clone() };
        let versions = game.rules_versions.iter();
        let versions = versions.map(|&rules_version| Setup { rules_version, ..plain.clone() });
        Ok(Self { game, plan, queued: [fullest].into_iter().chain(versions).collect(), plain })
    }

    pub fn plain(&self) -> &Setup {
        &self.plain
    }

    /// Plays a match on, so that its later games get scores and carries that can really arise.
    pub fn follow_with(&mut self, next_game: Option<Setup>) {
        self.queued.extend(next_game);
    }

    pub fn next(&mut self, noise: &mut SmallRng) -> Setup {
        self.queued.pop().unwrap_or_else(|| self.random(noise))
    }

    fn random(&self, noise: &mut SmallRng) -> Setup {
        if noise.random_ratio(1, PLAIN_ONE_IN) {
            return self.plain.clone();
        }
        let seats = self.plan.seats.unwrap_or_else(|| noise.random_range(self.game.seats.clone()));
        Setup {
            rules_version: self.game.rules_versions.choose(noise).copied().unwrap_or(1),
            seats,
            options: self.options(noise),
            position: String::new(),
            series: noise.random_ratio(1, 4).then(|| first_game(seats, noise)),
        }
    }

    fn options(&self, noise: &mut SmallRng) -> Options {
        let mut chosen = self.plan.options.clone();
        for spec in &self.game.options {
            let Some(value) = value(&spec.kind, noise).filter(|_| noise.random()) else { continue };
            let mut wider = chosen.clone();
            wider.entry(spec.name.clone()).or_insert(value);
            // The plan may give the option in another spelling.
            if self.game.resolve_options(&wider).is_ok() {
                chosen = wider;
            }
        }
        self.game.resolve_options(&chosen).unwrap_or_else(|_| self.plain.options.clone())
    }
}

/// The ends of a range are where bugs live. Only the game knows what a text may be.
fn value(kind: &OptionKind, noise: &mut SmallRng) -> Option<String> {
    match kind {
        OptionKind::Boolean => Some(noise.random::<bool>().to_string()),
        OptionKind::Integer(range) if range.is_empty() => None,
        OptionKind::Integer(range) => {
            let values = [*range.start(), *range.end(), noise.random_range(range.clone())];
            values.choose(noise).map(i32::to_string)
        }
        OptionKind::Choice(choices) => choices.choose(noise).cloned(),
        OptionKind::Text => None,
    }
}

fn first_game(seats: usize, noise: &mut SmallRng) -> Series {
    let formats = [MatchFormat::BestOf, MatchFormat::Points, MatchFormat::Games];
    let format = formats[noise.random_range(0..3)]([1, 3, 3, 5][noise.random_range(0..4)]);
    Series { format, game_number: 1, scores: vec![0; seats], carry: String::new() }
}
