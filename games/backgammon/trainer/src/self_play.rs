//! Temporal-difference learning: a board should be worth what its best play leads to.

use parlor_backgammon::board::Board;
use parlor_backgammon::brain::judgement::{Chances, Nets, SHORTLIST, Stage};
use parlor_backgammon::dice::Dice;

use crate::chance::Chance;
use crate::gradient;

/// One play in this many is any from the shortlist, so that the nets also know the plays that
/// they reject.
const EXPLORE: usize = 10;
/// The sieve learns from one turn in this many.
const TEACH_SIEVE: usize = 2;

/// Plays turns of any number of games, and gathers what they teach.
pub struct SelfPlay {
    pub gradient: Nets,
    pub games: u64,
    /// The sum of the squared errors in equity, most of which is the luck of the dice.
    pub surprise: f64,
    chance: Chance,
    boards: Vec<Board>,
    judged: Vec<Chances>,
}

impl SelfPlay {
    pub fn new(chance: Chance) -> Self {
        let (boards, judged) = (Vec::new(), Vec::new());
        Self { gradient: Nets::blank(), games: 0, surprise: 0.0, chance, boards, judged }
    }

    /// Plays one turn. Once the nets have no more to learn from the game, another begins.
    pub fn turn(&mut self, nets: &Nets, board: &mut Board) {
        let [one, other] = [(); 2].map(|()| self.chance.below(6) as u8 + 1);
        let dice = Dice::new(one, other).expect("both are from 1 to 6");
        let shortlist = nets.shortlist(board, dice, &mut self.boards);
        self.judged.clear();
        self.judged.extend(shortlist.iter().map(|after| nets.chances(after)));
        let equity = |&play: &usize| self.judged[play].equity();
        let best = (0..self.judged.len())
            .min_by(|one, other| equity(one).total_cmp(&equity(other)))
            .expect("every roll has a play, if only a pass");

        let error =
            gradient::of_chances(nets, &mut self.gradient, board, self.judged[best].turned());
        self.surprise += f64::from(error * error);
        if Stage::of(board) == Stage::Contact && self.chance.below(TEACH_SIEVE) == 0 {
            self.teach_sieve(nets, best);
        }

        let explores = self.chance.below(EXPLORE) == 0;
        *board = self.boards[if explores { self.chance.below(self.judged.len()) } else { best }];
        if matches!(Stage::of(board), Stage::BearOff | Stage::Over) {
            *board = Board::START;
            self.games += 1;
        }
    }

    /// Compares the best play with another, which half the time may be one that the sieve dropped.
    fn teach_sieve(&mut self, nets: &Nets, best: usize) {
        if self.boards.len() <= SHORTLIST {
            return;
        }
        let among = if self.chance.below(2) == 0 { SHORTLIST } else { self.boards.len() };
        let rival = (best + 1 + self.chance.below(among - 1)) % among;
        let chances = self.judged.get(rival).copied();
        let chances = chances.unwrap_or_else(|| nets.chances(&self.boards[rival]));
        let difference = self.judged[best].equity() - chances.equity();
        let boards = [&self.boards[best], &self.boards[rival]];
        gradient::of_ranking(&nets.sieve, &mut self.gradient.sieve, boards, difference);
    }
}
