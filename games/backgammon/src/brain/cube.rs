//! What chances are worth when there is a cube, by Janowski's model.
//!
//! If the cube could never be used, equity would be a straight line in the chance of winning. If
//! that chance drifted smoothly, each side would double just where the other should drop, and the
//! line would bend at those two points. Real games lie between.

use parlor_sdk::Seat;

use super::judgement::Chances;
use super::payoffs::Payoffs;
use crate::game::Backgammon;

/// Where the cube is, now or later in the game.
#[derive(Clone, Copy)]
pub struct Holding {
    /// Counted from the present stake.
    pub doublings: usize,
    pub owner: Option<Seat>,
}

impl Holding {
    pub fn of(game: &Backgammon) -> Self {
        Self { doublings: 0, owner: game.cube.owner }
    }

    pub fn given_by(self, doubler: Seat) -> Self {
        Self { doublings: self.doublings + 1, owner: Some(1 - doubler) }
    }

    pub fn lets_double(self, payoffs: &Payoffs, seat: Seat) -> bool {
        self.owner != Some(1 - seat) && payoffs.can_double(self.doublings, seat)
    }
}

/// Both seats' chances, and how much use the cube is likely to be.
#[derive(Clone, Copy)]
pub struct Prospects {
    wins: [f32; 2],
    /// How each seat's wins divide into single games, gammons and backgammons.
    margins: [[f32; 3]; 2],
    /// From 0 for a cube that is never used, to 1 for one that is always used at the best moment.
    liveliness: f32,
}

/// A chance of winning, and the equity there.
type Point = (f32, f32);

impl Prospects {
    pub const USUAL_LIVELINESS: f32 = 0.68;

    pub fn new(chances: Chances, seat: Seat, liveliness: f32) -> Self {
        let by_seat =
            if seat == 0 { [chances, chances.turned()] } else { [chances.turned(), chances] };
        let margins = |it: Chances| match it.win() {
            0.0 => [1.0, 0.0, 0.0],
            win => it.wins.map(|chance| chance / win),
        };
        Self { wins: by_seat.map(Chances::win), margins: by_seat.map(margins), liveliness }
    }

    /// The seat's equity, if nobody doubles this turn.
    pub fn equity(&self, payoffs: &Payoffs, seat: Seat, holding: Holding) -> f32 {
        let win = self.wins[seat];
        let lost = (0.0, -self.average_win(payoffs, 1 - seat, holding));
        let won = (1.0, self.average_win(payoffs, seat, holding));
        let dropping = mirrored(self.claim(payoffs, 1 - seat, holding));
        let cashing = self.claim(payoffs, seat, holding);
        let live = match win {
            _ if win < dropping.0 => between(lost, dropping, win),
            _ if win < cashing.0 => between(dropping, cashing, win),
            _ => between(won, cashing, win),
        };
        let dead = between(lost, won, win);
        dead + self.liveliness * (live - dead)
    }

    fn average_win(&self, payoffs: &Payoffs, seat: Seat, holding: Holding) -> f32 {
        let worths = payoffs.wins(holding.doublings, seat);
        self.margins[seat].iter().zip(worths).map(|(share, worth)| share * worth).sum()
    }

    /// Where the seat can end a smooth game: by a double that must be dropped, or else by winning.
    fn claim(&self, payoffs: &Payoffs, seat: Seat, holding: Holding) -> Point {
        if !holding.lets_double(payoffs, seat) {
            return (1.0, self.average_win(payoffs, seat, holding));
        }
        let (taken, dropped) = (holding.given_by(seat), payoffs.single(holding.doublings, seat));
        let (chance, worst) = mirrored(self.claim(payoffs, 1 - seat, taken));
        let best = self.average_win(payoffs, seat, taken);
        (between((worst, chance), (best, 1.0), dropped), dropped)
    }
}

/// The same point as the other seat sees it.
fn mirrored((chance, equity): Point) -> Point {
    (1.0 - chance, -equity)
}

/// The height at `x` of the line through two points, or of the first if they are too close.
fn between(from: (f32, f32), to: (f32, f32), x: f32) -> f32 {
    let run = to.0 - from.0;
    if run.abs() < 1e-6 { from.1 } else { from.1 + (to.1 - from.1) * (x - from.0) / run }
}
