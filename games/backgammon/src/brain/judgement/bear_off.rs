//! How many rolls each home board takes to bear off, when every play keeps the mean lowest.

use std::array;
use std::sync::LazyLock;

use super::features::rearmost;
use crate::board::{Board, CHECKERS, OFF, Side};
use crate::dice::Dice;

/// With one checker off there is no gammon, which the table knows nothing of.
const MOST: usize = CHECKERS as usize - 1;
/// The few games that take longer count as taking this many rolls, less one.
const ROLLS: usize = 24;

/// The checkers on points 1 to 6.
type Home = [u8; 6];
/// The chance of needing exactly each number of rolls.
type Rolls = [f32; ROLLS];

static TABLE: LazyLock<Vec<Rolls>> = LazyLock::new(table);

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

/// Numbers the homes without gaps, so that every step leads to a lower number.
fn index(home: Home) -> usize {
    let (mut checkers, mut index) = (0, 0);
    for (place, &count) in home.iter().rev().enumerate() {
        checkers += usize::from(count);
        index += CHOOSE[checkers + place][place + 1];
    }
    index
}

/// Pascal's triangle.
const CHOOSE: [[usize; 7]; MOST + 7] = {
    let mut rows = [[1, 0, 0, 0, 0, 0, 0]; MOST + 7];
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
            (0..=MOST as u8 - home.iter().sum::<u8>())
                .map(move |count| array::from_fn(|it| if it == point { count } else { home[it] }))
        };
        homes = homes.into_iter().flat_map(fill).collect();
    }
    homes.sort_by_cached_key(|&home| index(home));
    homes
}

/// The numbers of the homes that one die can lead to.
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

fn table() -> Vec<Rolls> {
    let mut table = vec![array::from_fn(|rolls| f32::from(rolls == 0))];
    let mut means = vec![0.0f32];
    // For each home and die, the best home after playing that die once, twice and three times.
    let mut best = vec![[[0u16; 3]; 6]];
    for home in homes().into_iter().skip(1) {
        let steps: [_; 6] = array::from_fn(|die| steps(home, die + 1));
        let better = |one: usize, other: usize| if means[other] < means[one] { other } else { one };
        // The best home after one die, and then another some number of times.
        let after = |first: usize, then: usize, times: usize| {
            let finish = |&next: &usize| match times {
                0 => next,
                _ => best[next][then][times - 1].into(),
            };
            steps[first].iter().map(finish).reduce(better).unwrap_or(0)
        };
        let mut rolls = [0.0; ROLLS];
        for (dice, chance) in Dice::all() {
            let [high, low] = [dice.high(), dice.low()].map(|die| usize::from(die) - 1);
            let next = match dice.is_double() {
                true => after(high, high, 3),
                false => better(after(high, low, 1), after(low, high, 1)),
            };
            let later: &Rolls = &table[next];
            rolls[1..].iter_mut().zip(later).for_each(|(sum, later)| *sum += chance * later);
            rolls[ROLLS - 1] += chance * later[ROLLS - 1];
        }
        let row = array::from_fn(|die| array::from_fn(|times| after(die, die, times) as u16));
        best.push(row);
        means.push(rolls.iter().zip(0u8..).map(|(chance, count)| chance * f32::from(count)).sum());
        table.push(rolls);
    }
    table
}
