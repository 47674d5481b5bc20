//! Counts the rolls that hit a blot. Sets of points are bit masks.

use super::features::highest;
use crate::board::BAR;

/// Averages over the 36 rolls.
pub struct Shots {
    /// The chance that a blot is in reach.
    pub hits: f32,
    /// The chance that two blots are in reach.
    pub double_hits: f32,
    /// The pips that the best hit costs the other side.
    pub pips_won: f32,
    /// The chance that a checker stays on the bar, or that the rearmost cannot move.
    pub stuck: f32,
}

impl Shots {
    pub fn count(occupied: u32, on_bar: u8, blocked: u32, blots: u32) -> Self {
        let step = |from: u32, die: u8| from >> die & !blocked;
        let rear = 1 << highest(occupied);
        let (mut hits, mut double_hits, mut pips_won) = (0, 0, 0);
        let mut count_roll = |reached: u32, ways: u32| {
            let hit = reached & blots;
            hits += ways * u32::from(hit != 0);
            double_hits += ways * u32::from(hit & hit.wrapping_sub(1) != 0);
            pips_won += ways * u32::from(highest(hit));
        };
        let first_die = |die| step(if on_bar > 0 { 1 << BAR } else { occupied }, die);
        let second_die = |first: u32, die| match on_bar {
            0 => step(first, die),
            1 if first != 0 => step(first | occupied, die),
            _ => 0,
        };
        for high in 1..=6 {
            let by_high = first_die(high);
            for low in 1..high {
                let by_low = first_die(low);
                count_roll(
                    by_high | by_low | second_die(by_high, low) | second_die(by_low, high),
                    2,
                );
            }
            let free_steps = if by_high == 0 { 0 } else { 4u8.saturating_sub(on_bar) };
            let entered = if on_bar > 0 { by_high } else { 0 };
            count_roll(
                (0..free_steps)
                    .fold(entered, |reached, _| reached | step(reached | occupied, high)),
                1,
            );
        }
        let bad_dice = (1..=6).filter(|&die| rear >> die & blocked != 0).count() as u32;
        let stuck = if on_bar > 1 { 36 - (6 - bad_dice).pow(2) } else { bad_dice.pow(2) };
        let share = |ways: u32| ways as f32 / 36.0;
        Self {
            hits: share(hits),
            double_hits: share(double_hits),
            pips_won: share(pips_won),
            stuck: share(stuck),
        }
    }
}
