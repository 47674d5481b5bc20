//! Ranks the plays of a roll: all at a glance, and the close ones by looking ahead.

use parlor_sdk::Effort;

use super::search::Search;
use super::{best_first, turns_ahead};
use crate::action::Action;
use crate::board::{Board, OFF};
use crate::dice::Dice;
use crate::game::Backgammon;
use crate::play::Play;

/// How many plays get a closer look, at most.
const CANDIDATES: usize = 10;
/// How far behind at a glance a play may be, and still get a closer look.
const WINDOW: f32 = 0.16;
/// Once the search has done this much work, it takes up no third or later play.
const BUDGET: usize = 300_000;
/// The most by which casual play misjudges a play, either way.
const CARELESSNESS: f32 = 0.1;

pub fn rank(
    search: &mut Search,
    game: &Backgammon,
    dice: Dice,
    effort: Effort,
) -> Vec<(Action, f32)> {
    let after = |play| game.board.after_unchecked(play);
    let mut ranked: Vec<(Play, f32)> = Vec::new();
    game.board.plays(dice, |play| {
        let slip = if effort == Effort::Casual { CARELESSNESS * whim(&after(play)) } else { 0.0 };
        ranked.push((play, search.equity_after(&after(play), game.on_roll, 0) + slip));
    });
    // Where the result is certain, all plays are equal, and those that bear off look sane.
    ranked.sort_by_key(|&(play, _)| std::cmp::Reverse(after(play).opponent.on(OFF)));
    best_first(&mut ranked);

    if turns_ahead(effort) > 0 {
        let glance = ranked[0].1;
        let mut studied = 0;
        for (play, equity) in ranked.iter_mut().take(CANDIDATES) {
            if studied > 0 && *equity < glance - WINDOW || studied > 1 && search.work > BUDGET {
                break;
            }
            *equity = search.equity_after(&after(*play), game.on_roll, turns_ahead(effort));
            studied += 1;
        }
        let (studied, rest) = ranked.split_at_mut(studied);
        let correction = studied[0].1 - glance;
        best_first(studied);
        // The rest keep their distance from the play that looked best, and pass none that was studied.
        let ceiling = studied[studied.len() - 1].1;
        rest.iter_mut().for_each(|(_, equity)| *equity = ceiling.min(*equity + correction));
    }
    ranked.into_iter().map(|(play, equity)| (Action::Play(play), equity)).collect()
}

/// A number from -1 to 1 that depends on the board alone.
fn whim(board: &Board) -> f32 {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let stir =
        |hash: u64, &count: &u8| (hash.rotate_left(29) ^ u64::from(count)).wrapping_mul(GOLDEN);
    let hash = board.mover.0.iter().chain(&board.opponent.0).fold(GOLDEN, stir);
    f32::from((hash >> 48) as i16) / 32768.0
}
