//! Features of a side that the nets get as extra inputs, each scaled to about 0 to 1. Sets of
//! points are bit masks.

use super::shots::Shots;
use crate::board::{BAR, OFF, Side};
use crate::mover::points_with;

pub const CONTACT: usize = 16;
pub const RACE: usize = 6;

const HOME: u32 = 0b111_1110;

/// One side's checkers, with the figures that several features share.
pub struct SideStats<'a> {
    side: &'a Side,
    occupied: u32,
    /// The points with two checkers or more.
    made: u32,
    pips: f32,
}

impl<'a> SideStats<'a> {
    pub fn of(side: &'a Side) -> Self {
        Self {
            side,
            occupied: occupied(side),
            made: points_with(side, 2),
            pips: side.pips().into(),
        }
    }

    /// Sums `of_point` over the points of all the side's checkers.
    #[inline]
    fn sum_over_checkers(&self, of_point: impl Fn(i16) -> i16) -> f32 {
        let each =
            self.side.0.iter().zip(0..).map(|(&count, point)| i16::from(count) * of_point(point));
        each.sum::<i16>().into()
    }

    /// The lead in pips, scaled by how much the remaining rolls can vary.
    fn lead_over(&self, other: &Self) -> f32 {
        ((other.pips - self.pips) / (self.pips + other.pips + 8.0).sqrt()).max(0.0)
    }
}

/// The features for the contact net.
pub fn contact(own: &SideStats, other: &SideStats) -> [f32; CONTACT] {
    let blocked = reversed(other.made);
    let blots = reversed(other.occupied & !other.made & !(1 << BAR));
    let shots = Shots::count(own.occupied, own.side.on(BAR), blocked, blots);
    let rear = highest(own.occupied);
    let last_enemy = i16::from(BAR - highest(other.occupied));
    let closed = (other.made & HOME).count_ones() as f32 / 6.0;
    let entry_failure = closed * closed;
    let tightest = (16..=BAR).map(|point| blockade(blocked, point)).fold(0.0, f32::max);
    let anchor = (own.made >> 18).trailing_zeros().min(7);
    [
        own.pips / 200.0,
        own.lead_over(other) / 3.0,
        shots.hits,
        shots.double_hits,
        shots.pips_won / 12.0,
        shots.stuck,
        entry_failure,
        entry_failure * f32::from(own.side.on(BAR)),
        blockade(blocked, rear),
        tightest,
        f32::from(rear) / 25.0,
        (7 - anchor) as f32 / 7.0,
        // The pips to break contact.
        own.sum_over_checkers(|point| (point + 1 - last_enemy).max(0)) / 150.0,
        // Timing: the pips that can be played without moving the back checkers or the home board.
        own.sum_over_checkers(|point| if point < 18 { (point - 6).max(0) } else { 0 }) / 60.0,
        // The pips needed to bring every checker home, and so save the gammon.
        own.sum_over_checkers(|point| (point - 6).max(0)) / 100.0,
        // Whether bearing off has begun, and whether an odd or even number is left.
        f32::from(own.side.on(OFF) > 0) * (1.0 + f32::from(own.side.on(OFF) % 2)) / 2.0,
    ]
}

/// The features for the race net.
pub fn race(own: &SideStats, other: &SideStats) -> [f32; RACE] {
    let left = own.sum_over_checkers(|point| point.min(1));
    [
        own.pips / 60.0,
        own.lead_over(other),
        own.sum_over_checkers(|point| (point - 6).max(0)) / 20.0,
        // Crossings from one quarter of the board to the next.
        own.sum_over_checkers(|point| (point - 1).max(0) / 6) / 5.0,
        // The pips needed to leave the opponent's home, and so save the backgammon.
        own.sum_over_checkers(|point| (point - 18).max(0)) / 6.0,
        // The rolls that bearing off takes without doubles or misses.
        f32::from((left as u8).div_ceil(2)) / 4.0,
    ]
}

/// The points, and the bar, that hold a checker.
#[inline]
pub fn occupied(side: &Side) -> u32 {
    points_with(side, 1) | u32::from(side.on(BAR) > 0) << BAR
}

/// The point of the checker that is farthest from home, or 0 if there is none.
#[inline]
pub fn rearmost(side: &Side) -> u8 {
    highest(occupied(side))
}

#[inline]
pub fn highest(points: u32) -> u8 {
    (points | 1).ilog2() as u8
}

#[inline]
pub fn points_in(mut points: u32) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (points != 0).then(|| points.trailing_zeros() as u8)?;
        points &= points - 1;
        Some(lowest)
    })
}

/// Converts a set of points to the other side's numbering.
fn reversed(points: u32) -> u32 {
    points.reverse_bits() >> (31 - BAR)
}

/// The share of rolls that fail to carry a checker from `point` past the blocks just before it.
fn blockade(blocked: u32, point: u8) -> f32 {
    static FAILURES: [u8; 1 << 12] = failures();
    let ahead = (u64::from(blocked) << 12 >> point) as usize % FAILURES.len();
    f32::from(FAILURES[ahead]) / 36.0
}

/// Counts the rolls that fail, for each pattern of blocks on the next twelve points. The nearest
/// point is the highest bit.
const fn failures() -> [u8; 1 << 12] {
    const fn is_blocked(ahead: usize, distance: usize) -> bool {
        ahead >> (12 - distance) & 1 == 1
    }
    let mut table = [0; 1 << 12];
    let mut case = 0;
    while case < 36 * table.len() {
        let (ahead, one, other) = (case / 36, case / 6 % 6 + 1, case % 6 + 1);
        let cannot_start = is_blocked(ahead, one) && is_blocked(ahead, other);
        table[ahead] += (cannot_start || is_blocked(ahead, one + other)) as u8;
        case += 1;
    }
    table
}
