//! Solves a position by beam search, one jump deeper at each level.
//!
//! A narrow beam keeps only the least scattered positions of each level, and finds most solutions
//! quickly. A search that keeps every position can prove that there is no solution.

use parlor_sdk::{Advice, Effort, Verdict};

use crate::board::{Jump, Pegs};
use crate::pruning::{has_solvable_parity, may_reach_centre};

/// How many positions each successive search keeps at one level.
const BEAM_WIDTHS: [usize; 4] = [64, 512, 4096, usize::MAX];

/// How many jumps may be tried in all.
const STRONG_BUDGET: usize = 4_000_000;
const QUICK_BUDGET: usize = 60_000;

/// A position, and a bit mask of the first jumps that lead to it.
type Reached = (Pegs, u64);

struct SearchResult {
    /// The least scattered position at the deepest level reached.
    best: Reached,
    has_tried_all: bool,
}

pub fn advise(pegs: Pegs, effort: Effort) -> Advice<Jump> {
    let jumps = pegs.jumps();
    let mut budget = if effort == Effort::Strong { STRONG_BUDGET } else { QUICK_BUDGET };
    let (mut best, mut verdict) = ((pegs, 1), Verdict::Unknown);
    for width in BEAM_WIDTHS {
        let result = beam_search(pegs, width, &mut budget);
        if result.best.0 == Pegs::SOLVED {
            (best, verdict) = (result.best, Verdict::Won);
            break;
        }
        if result.best.0.count() < best.0.count() {
            best = result.best;
        }
        if result.has_tried_all || !has_solvable_parity(pegs) {
            verdict = Verdict::Lost;
            break;
        }
    }
    let value = match verdict {
        Verdict::Won => 1.0,
        Verdict::Lost => -1.0,
        _ => 0.0,
    };
    let first_jumps = jumps.into_iter().enumerate().filter(|(index, _)| best.1 >> index & 1 == 1);
    Advice { moves: first_jumps.map(|(_, jump)| (jump, value)).collect(), verdict }
}

fn beam_search(pegs: Pegs, width: usize, budget: &mut usize) -> SearchResult {
    let mut level: Vec<Reached> =
        pegs.successors().enumerate().map(|(index, next)| (next, 1 << index)).collect();
    let mut has_tried_all = true;
    loop {
        if level.len() > width {
            level.select_nth_unstable_by_key(width, |&(pegs, _)| scatter(pegs));
            level.truncate(width);
            has_tried_all = false;
        }
        let mut next = Vec::new();
        for &(pegs, first_jumps) in &level {
            for after in pegs.successors().take(*budget) {
                *budget -= 1;
                if may_reach_centre(after) {
                    next.push((after, first_jumps));
                }
            }
        }
        if next.is_empty() || *budget == 0 {
            let best = level.into_iter().min_by_key(|&(pegs, _)| scatter(pegs));
            return SearchResult {
                best: best.unwrap_or((pegs, 1)),
                has_tried_all: has_tried_all && *budget > 0,
            };
        }
        next.sort_unstable_by_key(|(pegs, _)| pegs.0);
        next.dedup_by(|duplicate, kept| {
            let is_duplicate = duplicate.0 == kept.0;
            kept.1 |= if is_duplicate { duplicate.1 } else { 0 };
            is_duplicate
        });
        level = next;
    }
}

/// Scores how hard a position is to clear. Pegs that lie apart, or far from the centre, raise it.
fn scatter(Pegs(pegs): Pegs) -> u32 {
    const RIM: u64 = 0x1c_00_41_41_41_00_1c;
    const CORNERS: u64 = 0x14_00_41_00_41_00_14;
    let outline = (pegs ^ pegs << 1).count_ones() + (pegs ^ pegs << 8).count_ones();
    let off_centre = u32::from(pegs & Pegs::SOLVED.0 == 0);
    outline + 2 * (pegs & RIM).count_ones() + 2 * (pegs & CORNERS).count_ones() + off_centre
}
