//! Temporal-difference learning: a board should be worth what its best play leads to.

use parlor_backgammon::board::Board;
use parlor_backgammon::bot::evaluation::{Chances, Nets, SHORTLIST, Stage};
use parlor_backgammon::dice::Dice;

use crate::gradient;
use crate::random::Random;

/// One play in this many is chosen at random from the shortlist, so that the nets also learn about
/// plays that they would reject.
const EXPLORE_ONE_IN: usize = 10;
/// The pruning net is trained on one turn in this many.
const TRAIN_PRUNING_ONE_IN: usize = 2;

/// Plays turns of any number of games, and accumulates their gradient.
pub struct SelfPlay {
    pub gradient: Nets,
    pub games: u64,
    /// The sum of the squared errors in equity, most of which is the luck of the dice.
    pub squared_error: f64,
    random: Random,
    boards: Vec<Board>,
    evaluations: Vec<Chances>,
}

impl SelfPlay {
    pub fn new(random: Random) -> Self {
        let (boards, evaluations) = (Vec::new(), Vec::new());
        Self { gradient: Nets::zeroed(), games: 0, squared_error: 0.0, random, boards, evaluations }
    }

    /// Plays one turn. A new game begins once this one is over or reaches the bear-off table.
    pub fn turn(&mut self, nets: &Nets, board: &mut Board) {
        let [one, other] = [(); 2].map(|()| self.random.below(6) as u8 + 1);
        let dice = Dice::new(one, other).expect("both are from 1 to 6");
        let shortlist = nets.shortlist(board, dice, &mut self.boards);
        self.evaluations.clear();
        self.evaluations.extend(shortlist.iter().map(|after| nets.chances(after)));
        let equity = |&play: &usize| self.evaluations[play].equity();
        let best = (0..self.evaluations.len())
            .min_by(|one, other| equity(one).total_cmp(&equity(other)))
            .expect("every roll has a play, if only a pass");

        let error =
            gradient::of_chances(nets, &mut self.gradient, board, self.evaluations[best].flipped());
        self.squared_error += f64::from(error * error);
        if Stage::of(board) == Stage::Contact && self.random.below(TRAIN_PRUNING_ONE_IN) == 0 {
            self.train_pruning_net(nets, best);
        }

        let explores = self.random.below(EXPLORE_ONE_IN) == 0;
        *board =
            self.boards[if explores { self.random.below(self.evaluations.len()) } else { best }];
        if matches!(Stage::of(board), Stage::BearOff | Stage::Over) {
            *board = Board::START;
            self.games += 1;
        }
    }

    /// Trains the pruning net on the best play and one other. Half the time, the other may be a
    /// play that it left off the shortlist.
    fn train_pruning_net(&mut self, nets: &Nets, best: usize) {
        if self.boards.len() <= SHORTLIST {
            return;
        }
        let among = if self.random.below(2) == 0 { SHORTLIST } else { self.boards.len() };
        let rival = (best + 1 + self.random.below(among - 1)) % among;
        let chances = self.evaluations.get(rival).copied();
        let chances = chances.unwrap_or_else(|| nets.chances(&self.boards[rival]));
        let difference = self.evaluations[best].equity() - chances.equity();
        let boards = [&self.boards[best], &self.boards[rival]];
        gradient::of_ranking(&nets.pruning, &mut self.gradient.pruning, boards, difference);
    }
}
