//! Looks ahead over every roll, and the play that looks best for each.

use parlor_sdk::Seat;

use super::cube::{Holding, Prospects};
use super::judgement::{Nets, Stage};
use super::payoffs::Payoffs;
use crate::board::Board;
use crate::dice::Dice;
use crate::game::Backgammon;

/// Judging a board takes about as long as sifting this many.
const JUDGING: usize = 6;

pub struct Search {
    pub payoffs: Payoffs,
    /// Counted in boards sifted.
    pub work: usize,
    holding: Holding,
    boards: Vec<Board>,
}

/// What lies before the side on roll. The plays are chosen once, and serve wherever the cube is.
pub enum Outlook {
    Judged(Prospects),
    /// The other side's outlook after each roll, with the roll's probability.
    Rolls(Vec<(f32, Outlook)>),
}

impl Search {
    pub fn new(game: &Backgammon) -> Self {
        Self { payoffs: Payoffs::of(game), work: 0, holding: Holding::of(game), boards: Vec::new() }
    }

    /// The equity of the seat that has just played, leaving this board.
    pub fn equity_after(&mut self, board: &Board, seat: Seat, turns: u8) -> f32 {
        -self.look(board, 1 - seat, turns).equity(&self.payoffs, 1 - seat, self.holding)
    }

    pub fn look(&mut self, board: &Board, mover: Seat, turns: u8) -> Outlook {
        if turns == 0 || Stage::of(board) == Stage::Over {
            return Outlook::Judged(judge(board, mover));
        }
        let after = |(dice, chance)| {
            let (board, prospects) = self.best_play(board, mover, dice);
            let outlook = match turns {
                1 => Outlook::Judged(prospects),
                _ => self.look(&board, 1 - mover, turns - 1),
            };
            (chance, outlook)
        };
        Outlook::Rolls(Dice::all().map(after).collect())
    }

    fn best_play(&mut self, board: &Board, mover: Seat, dice: Dice) -> (Board, Prospects) {
        let shortlist = Nets::trained().shortlist(board, dice, &mut self.boards);
        let judged = shortlist.iter().map(|after| {
            let prospects = judge(after, 1 - mover);
            (prospects.equity(&self.payoffs, 1 - mover, self.holding), *after, prospects)
        });
        let (_, after, prospects) = judged
            .min_by(|one, other| one.0.total_cmp(&other.0))
            .expect("every roll has a play, if only a pass");
        self.work += JUDGING * shortlist.len();
        self.work += self.boards.len();
        (after, prospects)
    }
}

fn judge(board: &Board, mover: Seat) -> Prospects {
    Prospects::new(Nets::trained().chances(board), mover, liveliness(board))
}

/// The shorter a race, the more one roll changes, and the less use the cube is.
fn liveliness(board: &Board) -> f32 {
    if Stage::of(board) == Stage::Contact {
        return Prospects::USUAL_LIVELINESS;
    }
    let pips = f32::from(board.mover.pips());
    0.72 * pips / (pips + 8.0)
}

impl Outlook {
    /// The mover's equity, if both sides use the cube well from now on.
    fn equity(&self, payoffs: &Payoffs, mover: Seat, holding: Holding) -> f32 {
        let waiting = self.without_doubling(payoffs, mover, holding);
        if !holding.lets_double(payoffs, mover) {
            return waiting;
        }
        let dropped = payoffs.single(holding.doublings, mover);
        waiting.max(self.without_doubling(payoffs, mover, holding.given_by(mover)).min(dropped))
    }

    /// The mover's equity, if it rolls now.
    pub fn without_doubling(&self, payoffs: &Payoffs, mover: Seat, holding: Holding) -> f32 {
        match self {
            Self::Judged(prospects) => prospects.equity(payoffs, mover, holding),
            Self::Rolls(rolls) => (rolls.iter())
                .map(|(chance, next)| -chance * next.equity(payoffs, 1 - mover, holding))
                .sum(),
        }
    }
}
