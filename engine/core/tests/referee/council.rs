//! A game with timed phases, optional moves, shuffles and teams.
//!
//! By day every seat adds 1 or 2 to its total, and the day lasts its full length. Any other move is
//! talk, which is always allowed and ends no turn. Then a shuffle picks one seat, which adds again
//! with no limit on its time. After the last day, the team of the highest total wins. A single team
//! wins if its totals are even.

use async_trait::async_trait;
use parlor_core::rules::*;
use serde::{Deserialize, Serialize};

use crate::game::{Race, played};

pub const DAY: u32 = 900;
const DAYS: u64 = 2;

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// Seats are dealt to this many teams in turn.
    pub teams: usize,
    pub lowest_wins: bool,
    pub has_default_move: bool,
    /// If not, a day ends as soon as all have added, and whoever has not runs out of time.
    pub has_expire: bool,
}

pub struct Council(Description, Variant);

impl Council {
    pub fn new(variant: Variant) -> Self {
        let (lowest_wins, race) = (variant.lowest_wins, Race::default().description().clone());
        let abilities = Abilities { timing: true, lowest_wins, ..Abilities::default() };
        Self(Description { abilities, ..race }, variant)
    }
}

#[async_trait]
impl Rules for Council {
    fn description(&self) -> &Description {
        &self.0
    }

    async fn call(&self, call: Call) -> Result<Answer, RulesError> {
        Ok(match call {
            Call::Play(script) => Answer::Played(play(script, self.1)?),
            Call::DefaultMove { .. } if self.1.has_default_move => Answer::Text("1".into()),
            Call::DefaultMove { .. } | Call::Carry { .. } => Answer::Text(String::new()),
            other => Race::default().call(other).await?,
        })
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Position {
    totals: Vec<i32>,
    /// Days are even, and nights odd.
    phase: u64,
    waited_for: Seats,
    is_shuffling: bool,
    gone: Option<(Seat, String)>,
}

impl Position {
    fn is_day(&self) -> bool {
        self.phase.is_multiple_of(2)
    }

    fn next_phase(&mut self) {
        self.phase += 1;
        (self.waited_for, self.is_shuffling) = (Seats::all(self.totals.len()), !self.is_day());
    }

    fn apply(&mut self, step: &Step, variant: Variant) -> Result<(), String> {
        match step {
            Step::Move { seat, text } => match text.parse::<i32>() {
                Ok(_) if !self.waited_for.contains(*seat) => return Err("it has added".into()),
                Ok(number) => {
                    self.totals[*seat] += number;
                    self.waited_for = self.waited_for.without(*seat);
                    if self.waited_for.is_empty() && !(self.is_day() && variant.has_expire) {
                        self.next_phase();
                    }
                }
                Err(_) => {}
            },
            Step::Shuffle(order) => {
                (self.waited_for, self.is_shuffling) = (Seats(1 << order.numbers()[0]), false);
            }
            Step::Expire if variant.has_expire => self.next_phase(),
            Step::Forfeit { seat, reason } => self.gone = Some((*seat, reason.clone())),
            Step::TimeOut { seat } => self.gone = Some((*seat, "time".into())),
            Step::Expire | Step::Draw(_) | Step::Next(_) => return Err("no such step".into()),
        }
        Ok(())
    }

    fn result(&self, teams: &Teams, variant: Variant) -> Option<GameResult> {
        let (seats, everyone) = (self.totals.len(), Seats::all(self.totals.len()));
        let result = match &self.gone {
            Some((seat, reason)) => GameResult::given_up(*seat, everyone, teams, seats, reason),
            None if self.phase < DAYS * 2 - 1 => return None,
            None => {
                let leaders = teams.of((0..seats).max_by_key(|&seat| self.totals[seat])?);
                let all_lost = leaders == everyone && self.totals.iter().sum::<i32>() % 2 == 1;
                let winners = if all_lost { Seats::NONE } else { leaders };
                GameResult {
                    all_lost,
                    teams: teams.clone(),
                    ..GameResult::plain(winners, seats, "")
                }
            }
        };
        Some(result.worth(2, variant.lowest_wins))
    }
}

fn play(Script { origin, steps }: Script, variant: Variant) -> Result<Played, RulesError> {
    let (seats, everyone) = (origin.seats(), Seats::all(origin.seats()));
    let mut position = match &origin {
        Origin::Start(_) => {
            Position { totals: vec![0; seats], waited_for: everyone, ..Position::default() }
        }
        Origin::Resume { state, .. } => serde_json::from_slice(state.bytes()).unwrap(),
    };
    for (step, taken) in steps.iter().enumerate() {
        position.apply(taken, variant).map_err(|why| RulesError::Illegal { step, why })?;
    }
    let role = |seat| SeatRole { name: String::new(), team: format!("{}", seat % variant.teams) };
    let roles: Vec<_> = (0..seats).map(role).collect();
    let teams = SeatRole::teams(&roles);
    let (number, waited_for) = (position.phase, position.waited_for);
    let (turn, phase) = match position.result(&teams, variant) {
        Some(result) => (Turn::Over(result), None),
        None if position.is_shuffling => {
            (Turn::Shuffle(seats as u16), Some(Phase { number, ..Phase::default() }))
        }
        None => {
            let length = if position.is_day() { DAY } else { 0 };
            let mid_turn = match steps.last() {
                Some(Step::Move { text, .. }) if text.parse::<i32>().is_ok() => Seats::NONE,
                Some(Step::Move { .. }) => waited_for,
                _ => Seats::NONE,
            };
            let optional = everyone - waited_for;
            (Turn::Seats(waited_for), Some(Phase { number, length, optional, mid_turn }))
        }
    };
    let full = if let Some(Step::Move { text, .. }) = steps.last() { text } else { "" };
    let mut played = played(serde_json::to_string(&position).unwrap(), turn, full.into(), &origin);
    (played.phase, played.views.teams, played.views.shown.public.roles) = (phase, teams, roles);
    Ok(played)
}
