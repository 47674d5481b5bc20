//! Quick proofs that a position cannot be solved.

use crate::board::Pegs;

/// Pagoda functions: weights for the holes, chosen so that no jump raises the pegs' total weight. A
/// position that weighs less than the solved one can never reach it. Each is a list of weights,
/// with the holes that have that weight.
const PAGODAS: [&[(i32, u64)]; 4] = [
    &[(-1, 0x14_00_41_00_41_00_14), (1, 0x00_1c_2a_36_2a_1c_00), (2, 0x00_00_00_08_00_00_00)],
    &[(1, 0x00_08_00_2a_00_08_00)],
    &[(-1, 0x00_00_41_00_41_00_00), (1, 0x00_08_2a_2a_2a_08_00)],
    &[(-1, 0x14_00_00_00_00_00_14), (1, 0x00_1c_00_3e_00_1c_00)],
];

pub fn may_reach_centre(pegs: Pegs) -> bool {
    PAGODAS.iter().all(|pagoda| weight(pagoda, pegs) >= weight(pagoda, Pegs::SOLVED))
}

fn weight(pagoda: &[(i32, u64)], Pegs(pegs): Pegs) -> i32 {
    pagoda.iter().map(|(weight, holes)| weight * (pegs & holes).count_ones() as i32).sum()
}

/// The parity test. Colour the diagonals in turn with three colours. A jump changes each colour's
/// count by one, so whether two counts differ in parity never changes.
pub fn has_solvable_parity(pegs: Pegs) -> bool {
    [1, 2].into_iter().all(|slope| {
        let mut counts = [0; 3];
        let differences = pegs.0 ^ Pegs::SOLVED.0;
        for bit in (0..64).filter(|bit| differences >> bit & 1 == 1) {
            counts[(bit / 8 + slope * (bit % 8)) % 3] ^= 1;
        }
        counts == [counts[0]; 3]
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every jump on the board, as the two pegs that it needs and the one that it leaves.
    fn every_jump() -> Vec<(Pegs, Pegs)> {
        let pairs = (0..56).flat_map(|bit| [0b11 << bit, 0x101 << bit]);
        let pairs = pairs.filter(|pair| pair & !Pegs::FULL.0 == 0).map(Pegs);
        pairs.flat_map(|pair| pair.successors().map(move |peg| (pair, peg))).collect()
    }

    #[test]
    fn no_jump_raises_a_pagoda() {
        assert_eq!(every_jump().len(), 76);
        for (pagoda, (before, after)) in
            PAGODAS.iter().flat_map(|it| every_jump().into_iter().map(move |jump| (it, jump)))
        {
            assert!(weight(pagoda, after) <= weight(pagoda, before), "{pagoda:x?} {before:x?}");
        }
    }

    #[test]
    fn no_jump_changes_the_parity() {
        for (before, after) in every_jump() {
            assert!(has_solvable_parity(Pegs(Pegs::SOLVED.0 ^ before.0 ^ after.0)));
        }
        assert!(has_solvable_parity(Pegs::START) && !has_solvable_parity(Pegs::FULL));
    }
}
