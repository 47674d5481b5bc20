//! Looks for a way to the centre, a jump at a time from all positions at once.
//!
//! Narrow passes keep only the tidiest positions of each size, and find most solutions quickly.
//! A pass that keeps them all proves that there is none.

use parlor_sdk::{Advice, Effort, Verdict};

use crate::bounds::{has_solvable_parity, may_reach_centre};
use crate::cross::{Jump, Pegs};

/// How many positions of one size each pass keeps.
const WIDTHS: [usize; 4] = [64, 512, 4096, usize::MAX];

/// How many jumps may be tried in all.
const STRONG_BUDGET: usize = 4_000_000;
const QUICK_BUDGET: usize = 60_000;

/// A position, and the first jumps that lead to it, a bit to each.
type Reached = (Pegs, u64);

struct Pass {
    /// The tidiest of the smallest positions that it came to.
    best: Reached,
    has_tried_all: bool,
}

pub fn advise(pegs: Pegs, effort: Effort) -> Advice<Jump> {
    let jumps = pegs.jumps();
    let mut budget = if effort == Effort::Strong { STRONG_BUDGET } else { QUICK_BUDGET };
    let (mut best, mut verdict) = ((pegs, 1), Verdict::Unknown);
    for width in WIDTHS {
        let pass = pass(pegs, width, &mut budget);
        if pass.best.0 == Pegs::SOLVED {
            (best, verdict) = (pass.best, Verdict::Won);
            break;
        }
        if pass.best.0.count() < best.0.count() {
            best = pass.best;
        }
        if pass.has_tried_all || !has_solvable_parity(pegs) {
            verdict = Verdict::Lost;
            break;
        }
    }
    let value = match verdict {
        Verdict::Won => 1.0,
        Verdict::Lost => -1.0,
        _ => 0.0,
    };
    let firsts = jumps.into_iter().enumerate().filter(|(index, _)| best.1 >> index & 1 == 1);
    Advice { moves: firsts.map(|(_, jump)| (jump, value)).collect(), verdict }
}

fn pass(pegs: Pegs, width: usize, budget: &mut usize) -> Pass {
    let mut level: Vec<Reached> =
        pegs.successors().enumerate().map(|(index, next)| (next, 1 << index)).collect();
    let mut has_tried_all = true;
    loop {
        if level.len() > width {
            level.select_nth_unstable_by_key(width, |&(pegs, _)| untidiness(pegs));
            level.truncate(width);
            has_tried_all = false;
        }
        let mut next = Vec::new();
        for &(pegs, firsts) in &level {
            for after in pegs.successors().take(*budget) {
                *budget -= 1;
                if may_reach_centre(after) {
                    next.push((after, firsts));
                }
            }
        }
        if next.is_empty() || *budget == 0 {
            let best = level.into_iter().min_by_key(|&(pegs, _)| untidiness(pegs));
            return Pass {
                best: best.unwrap_or((pegs, 1)),
                has_tried_all: has_tried_all && *budget > 0,
            };
        }
        next.sort_unstable_by_key(|(pegs, _)| pegs.0);
        next.dedup_by(|twin, kept| {
            let is_twin = twin.0 == kept.0;
            kept.1 |= if is_twin { twin.1 } else { 0 };
            is_twin
        });
        level = next;
    }
}

/// Pegs that lie apart, or far from the centre, are hard to clear.
fn untidiness(Pegs(pegs): Pegs) -> u32 {
    const RIM: u64 = 0x1c_00_41_41_41_00_1c;
    const CORNERS: u64 = 0x14_00_41_00_41_00_14;
    let outline = (pegs ^ pegs << 1).count_ones() + (pegs ^ pegs << 8).count_ones();
    let off_centre = u32::from(pegs & Pegs::SOLVED.0 == 0);
    outline + 2 * (pegs & RIM).count_ones() + 2 * (pegs & CORNERS).count_ones() + off_centre
}
