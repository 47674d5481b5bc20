//! A one-sided bear-off table: how many rolls each home board takes to bear off, if every play
//! minimises the mean number of rolls.

use std::array;
use std::sync::LazyLock;

use super::features::rearmost;
use crate::board::{Board, CHECKERS, OFF, Side};
use crate::dice::Dice;

/// The table ignores gammons, so it covers only sides that have borne off at least one checker.
const MAX_CHECKERS: usize = CHECKERS as usize - 1;
/// The length of a distribution. The rare bear-offs that take longer count in its last entry.
const MAX_ROLLS: usize = 24;

/// The checkers on points 1 to 6.
type Home = [u8; 6];
/// The chance of needing exactly each number of rolls.
type RollDistribution = [f32; MAX_ROLLS];

static TABLE: LazyLock<Vec<RollDistribution>> = LazyLock::new(table);

/// Whether the side is in the table: all its checkers are home, and at least one is off.
pub fn covers(side: &Side) -> bool {
    side.on(OFF) > 0 && rearmost(side) <= 6
}

/// The mover's chance of finishing first, if the table [`covers`] both sides.
pub fn win(board: &Board) -> f32 {
    let [mover, opponent] = [board.mover, board.opponent]
        .map(|side| &TABLE[index(array::from_fn(|point| side.0[point + 1]))]);
    let (mut finished, mut win) = (0.0, 0.0);
    for (mover, opponent) in mover.iter().zip(opponent) {
        finished += mover;
        win += finished * opponent;
    }
    f32::min(win, 1.0)
}

/// Returns a home board's index in the table. The indexes have no gaps, and every move leads to a
/// lower one.
fn index(home: Home) -> usize {
    let (mut checkers, mut index) = (0, 0);
    for (place, &count) in home.iter().rev().enumerate() {
        checkers += usize::from(count);
        index += CHOOSE[checkers + place][place + 1];
    }
    index
}

/// Pascal's triangle.
const CHOOSE: [[usize; 7]; MAX_CHECKERS + 7] = {
    let mut rows = [[1, 0, 0, 0, 0, 0, 0]; MAX_CHECKERS + 7];
    let mut cell = 6;
    while cell < 6 * rows.len() {
        let (row, column) = (cell / 6, cell % 6 + 1);
        rows[row][column] = rows[row - 1][column - 1] + rows[row - 1][column];
        cell += 1;
    }
    rows
};

/// Every home, in the order of [`index`].
fn homes() -> Vec<Home> {
    let mut homes = vec![[0; 6]];
    for point in 0..6 {
        let fill = |home: Home| {
            (0..=MAX_CHECKERS as u8 - home.iter().sum::<u8>())
                .map(move |count| array::from_fn(|it| if it == point { count } else { home[it] }))
        };
        homes = homes.into_iter().flat_map(fill).collect();
    }
    homes.sort_by_cached_key(|&home| index(home));
    homes
}

/// The indexes of the home boards that one die can lead to.
fn steps(home: Home, die: usize) -> Vec<usize> {
    let farthest = home.iter().rposition(|&count| count > 0).unwrap_or(0);
    let sources = (farthest.min(die - 1)..=farthest).filter(|&from| home[from] > 0);
    let after = |from: usize| {
        let mut home = home;
        home[from] -= 1;
        if let Some(to) = from.checked_sub(die) {
            home[to] += 1;
        }
        index(home)
    };
    sources.map(after).collect()
}

fn table() -> Vec<RollDistribution> {
    let mut table = vec![array::from_fn(|rolls| f32::from(rolls == 0))];
    let mut means = vec![0.0f32];
    // For each home and die, the best home after playing that die once, twice and three times.
    let mut best = vec![[[0u16; 3]; 6]];
    for home in homes().into_iter().skip(1) {
        let steps: [_; 6] = array::from_fn(|die| steps(home, die + 1));
        let better = |one: usize, other: usize| if means[other] < means[one] { other } else { one };
        // The best home board after playing die `first` once, and then die `then` `times` times.
        let after = |first: usize, then: usize, times: usize| {
            let finish = |&next: &usize| match times {
                0 => next,
                _ => best[next][then][times - 1].into(),
            };
            steps[first].iter().map(finish).reduce(better).unwrap_or(0)
        };
        let mut rolls = [0.0; MAX_ROLLS];
        for (dice, chance) in Dice::all() {
            let [high, low] = [dice.high(), dice.low()].map(|die| usize::from(die) - 1);
            let next = match dice.is_double() {
                true => after(high, high, 3),
                false => better(after(high, low, 1), after(low, high, 1)),
            };
            let later: &RollDistribution = &table[next];
            rolls[1..].iter_mut().zip(later).for_each(|(sum, later)| *sum += chance * later);
            rolls[MAX_ROLLS - 1] += chance * later[MAX_ROLLS - 1];
        }
        let row = array::from_fn(|die| array::from_fn(|times| after(die, die, times) as u16));
        best.push(row);
        means.push(rolls.iter().zip(0u8..).map(|(chance, count)| chance * f32::from(count)).sum());
        table.push(rolls);
    }
    table
}
