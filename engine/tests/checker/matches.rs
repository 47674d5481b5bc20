//! Scores a match from its games' results, and compares that with the log.

use parlor_proto::v1 as pb;
use pb::event::Kind;
use pb::match_format::Format;

use super::log::{event, kind, session};
use super::{CheckResult, History, Rule};

impl History {
    pub(super) fn match_follows_its_format(&self) -> CheckResult {
        let first = self.at(1);
        let format = first.r#match.and_then(|it| it.format);
        let mut score = Score { format, games: 0, points: vec![0; first.seats.len()], left: None };
        for (index, step) in self.log.iter().enumerate() {
            let result = match kind(step) {
                Kind::GameEnded(ended) => ended.result.clone().unwrap_or_default(),
                Kind::TimedOut(pb::TimedOut { seat })
                | Kind::Resigned(pb::Resigned { seat, whole_match: true }) => {
                    score.left = Some(*seat);
                    continue;
                }
                _ => continue,
            };
            score.add(&result);
            let winners = match kind(&self.log[index - 1]) {
                Kind::Adjudicated(ruled) => Some(ruled.winners.clone()),
                _ => score.winners(&result),
            };
            let is_next_right = match self.log.get(index + 1).map(kind) {
                Some(Kind::Finished(finished)) => winners.as_ref() == Some(&finished.winners),
                Some(Kind::GameStarted(next)) => {
                    winners.is_none() && i64::from(next.game_number) == score.games + 1
                }
                _ => false,
            };
            let shown = session(step).seats.iter().map(|seat| i64::from(seat.score));
            if !is_next_right || !shown.eq(score.points.iter().copied()) {
                let evidence = format!("{:?} gives {score:?} and {winners:?}", event(step));
                return Err(Rule::MatchFollowsFormat.violation(evidence));
            }
        }
        Ok(())
    }
}

/// The state of a match of one or two seats.
#[derive(Debug)]
struct Score {
    format: Option<Format>,
    games: i64,
    points: Vec<i64>,
    /// The seat that has left the whole match.
    left: Option<u32>,
}

impl Score {
    fn add(&mut self, result: &pb::Result) {
        self.games += 1;
        for (seat, points) in self.points.iter_mut().enumerate() {
            *points += match self.format {
                Some(Format::BestOf(_)) => result.winners.contains(&(seat as u32)).into(),
                _ => i64::from(result.points[seat]),
            };
        }
    }

    /// `None` if another game must follow.
    fn winners(&self, last: &pb::Result) -> Option<Vec<u32>> {
        let Some(format) = self.format else { return Some(last.winners.clone()) };
        if let Some(left) = self.left {
            return Some((0..self.points.len() as u32).filter(|&seat| seat != left).collect());
        }
        let (lead, leaders) = match self.points[..] {
            [alone] => (2 * alone - self.games, if alone > 0 { vec![0] } else { vec![] }),
            [first, second] if first == second => (0, vec![]),
            [first, second] => ((first - second).abs(), vec![u32::from(second > first)]),
            _ => unreachable!("no bundled game has more than two seats"),
        };
        let games_left = |games: u32| i64::from(games) - self.games;
        let is_decided = match format {
            Format::BestOf(games) => games_left(games) == 0 || lead > games_left(games),
            Format::Points(target) => self.points.iter().any(|&points| points >= target.into()),
            Format::Games(games) => games_left(games) == 0,
        };
        is_decided.then_some(leaders)
    }
}
