//! The match equity table: the chance of winning a match from each score. It is computed from the
//! nets' evaluation of the starting position.

use std::sync::LazyLock;

use parlor_sdk::Seat;

use super::cube::{CubeModel, CubeState};
use super::evaluation::{Chances, Nets};
use super::payoffs::Payoffs;
use crate::board::Board;
use crate::stakes::Score;

/// A seat that needs more points counts as needing this many.
const MAX_POINTS_NEEDED: usize = 64;

/// The points that each seat still needs.
pub type PointsNeeded = [i32; 2];

/// Returns the points that each seat needs. It is `None` in money play, and in a match whose end is
/// so far off that it plays like money.
pub fn needs(score: Score) -> Option<PointsNeeded> {
    let needs = score.points.map(|points| i32::from(score.length) - i32::from(points));
    let (least, most) = (needs[0].min(needs[1]), needs[0].max(needs[1]));
    let limit = MAX_POINTS_NEEDED as i32;
    let is_far = most > limit && least > limit / 2;
    (score.is_match() && !is_far).then(|| needs.map(|it| it.min(limit)))
}

/// The chance of winning the match at the start of a game, by the points that each side needs.
pub struct MatchEquityTable {
    /// Indexed by a side's own need and then the other's. If either needs one point, this is the
    /// Crawford game.
    pre_crawford: Vec<[f64; MAX_POINTS_NEEDED + 1]>,
    /// The trailer's chance after the Crawford game, indexed by the points that it needs.
    post_crawford: [f64; MAX_POINTS_NEEDED + 1],
}

impl MatchEquityTable {
    pub fn get() -> &'static Self {
        static TABLE: LazyLock<MatchEquityTable> =
            LazyLock::new(|| MatchEquityTable::new(Nets::trained().chances(&Board::START)));
        &TABLE
    }

    /// The seat's equity from winning some points, in a game that is played for `stake`.
    pub fn equity_of_win(&self, needs: PointsNeeded, stake: i32, seat: Seat, points: i32) -> f32 {
        let (won, lost) =
            (self.after_win(needs, seat, stake), 1.0 - self.after_win(needs, 1 - seat, stake));
        ((2.0 * self.after_win(needs, seat, points) - won - lost) / (won - lost)) as f32
    }

    /// The seat's chance in the match, once it has won some points in this game.
    fn after_win(&self, needs: PointsNeeded, seat: Seat, points: i32) -> f64 {
        let (own, other) = ((needs[seat] - points).max(0) as usize, needs[1 - seat] as usize);
        match (own, other) {
            (0, _) => 1.0,
            (_, 1) => self.post_crawford[own],
            (1, _) if needs[seat] == 1 => 1.0 - self.post_crawford[other],
            _ => self.pre_crawford[own][other],
        }
    }

    fn new(on_roll: Chances) -> Self {
        let wins = [0, 1, 2].map(|it| (on_roll.wins[it] + on_roll.losses[it]) / 2.0);
        let even = Chances { wins, losses: wins };
        let mut table = Self {
            pre_crawford: vec![[0.5; MAX_POINTS_NEEDED + 1]; MAX_POINTS_NEEDED + 1],
            post_crawford: [0.5; MAX_POINTS_NEEDED + 1],
        };
        for most in 2..=MAX_POINTS_NEEDED {
            table.post_crawford[most] = table.after_crawford(most, on_roll);
            for least in 1..most {
                let trailer = match least {
                    1 => table.against_match_point(most, 1, even),
                    _ => table.with_cube([most as i32, least as i32], even),
                };
                (table.pre_crawford[most][least], table.pre_crawford[least][most]) =
                    (trailer, 1.0 - trailer);
            }
        }
        table
    }

    /// The trailer's chance from a game that is played to the end for `stake`.
    fn against_match_point(&self, need: usize, stake: i32, chances: Chances) -> f64 {
        let after = |margin| self.after_win([need as i32, 1], 0, stake * margin);
        chances
            .wins
            .iter()
            .zip(1..)
            .map(|(&chance, margin)| f64::from(chance) * after(margin))
            .sum()
    }

    /// The trailer's chance after the Crawford game. The trailer doubles at once, and the leader
    /// may drop after seeing who won the opening roll.
    fn after_crawford(&self, need: usize, on_roll: Chances) -> f64 {
        let doubled =
            |chances| self.against_match_point(need, 2, chances).min(self.post_crawford[need - 1]);
        (doubled(on_roll) + doubled(on_roll.flipped())) / 2.0
    }

    /// Seat 0's chance, before either seat is at match point.
    fn with_cube(&self, needs: PointsNeeded, even: Chances) -> f64 {
        let payoffs = Payoffs::new(
            |doublings, seat, margin| self.equity_of_win(needs, 1, seat, margin << doublings),
            |doublings, seat| needs[seat] > 1 << doublings,
        );
        let model = CubeModel::new(even, 0, CubeModel::CONTACT_EFFICIENCY);
        let equity = model.equity(&payoffs, 0, CubeState { doublings: 0, owner: None });
        let (won, lost) = (self.after_win(needs, 0, 1), 1.0 - self.after_win(needs, 1, 1));
        (won + lost + f64::from(equity) * (won - lost)) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_point_helps_whoever_wins_it() {
        let MatchEquityTable { pre_crawford, post_crawford } = MatchEquityTable::get();
        for own in 2..=MAX_POINTS_NEEDED {
            assert!(
                post_crawford[own] <= post_crawford[own - 1] && post_crawford[own] > 0.0,
                "{own} after Crawford"
            );
            let mut pairs = pre_crawford[own].iter().zip(pre_crawford[own - 1]).skip(1);
            assert!(pairs.all(|(&farther, nearer)| farther < nearer), "{own} before Crawford");
        }
    }

    #[test]
    fn the_scores_that_players_learn_are_within_two_points_of_their_known_values() {
        let table = MatchEquityTable::get();
        let known =
            [(1, 2, 0.68), (1, 3, 0.75), (1, 4, 0.82), (2, 3, 0.60), (2, 4, 0.67), (3, 5, 0.65)];
        for (own, other, chance) in known {
            let found = table.pre_crawford[own][other];
            assert!((found - chance).abs() < 0.02, "{own} against {other}: {found}");
        }
    }
}
