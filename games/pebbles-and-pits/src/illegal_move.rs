//! The ways in which a move can break the rules. The message is only formatted when a move is
//! refused.

use std::fmt;

use crate::moves::Move;
use crate::pit::Pit;

/// The mover's pebbles and the opponent's, in a pit or in the ring.
#[derive(Clone, Copy, Debug, Default)]
pub struct PebbleCounts {
    pub own: u8,
    pub opposing: u8,
}

impl fmt::Display for PebbleCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "you have {} against {}", self.own, self.opposing)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum IllegalMove {
    NoSuchPit(Pit),
    EmptySupply,
    NotOnEdge(Pit),
    NoOwnPebble(Pit),
    NotNeighbours(Pit, Pit),
    CannotEnter(Pit, PebbleCounts),
    CannotLeave(Pit, PebbleCounts),
    NotInRing(Pit, Pit),
    GapInRing(Pit),
    NoMajority(PebbleCounts),
    NoMajorityIn(Pit, PebbleCounts),
    GoalNotOnEdge(Pit),
    GoalRemoved,
    CanMove(Move),
}

impl fmt::Display for IllegalMove {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchPit(pit) => write!(out, "the field has no pit {pit}"),
            Self::EmptySupply => write!(out, "your supply has no pebble left to place"),
            Self::NotOnEdge(pit) => {
                write!(out, "pebbles are placed in edge pits, and {pit} is not one")
            }
            Self::NoOwnPebble(pit) => write!(out, "you have no pebble in {pit}"),
            Self::NotNeighbours(from, to) => write!(out, "{to} is not next to {from}"),
            Self::CannotEnter(pit, counts) => {
                write!(out, "you cannot enter {pit}, where {counts}")
            }
            Self::CannotLeave(pit, counts) => {
                write!(out, "you cannot leave {pit}, where {counts}")
            }
            Self::NotInRing(pit, goal) => {
                write!(out, "{pit} is not next to the goal pebble in {goal}")
            }
            Self::GapInRing(pit) => {
                write!(out, "an exchange needs a full ring, and {pit} is empty")
            }
            Self::NoMajority(counts) => {
                write!(out, "you need a majority in the ring, where {counts}")
            }
            Self::NoMajorityIn(pit, counts) => {
                write!(out, "removal needs a majority in each ring pit, and in {pit} {counts}")
            }
            Self::GoalNotOnEdge(goal) => {
                write!(out, "the goal pebble is in {goal}, not in an edge pit")
            }
            Self::GoalRemoved => write!(out, "the goal pebble has been removed"),
            Self::CanMove(play) => {
                write!(out, "you cannot pass while you have a move, such as {play}")
            }
        }
    }
}
