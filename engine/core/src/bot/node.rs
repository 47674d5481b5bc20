//! What a search has learnt about one seat's choice in one situation.

use super::game::plain_value;
use crate::rules::{Seat, Seats};

/// How the game ends with the best play.
#[derive(Clone, Copy)]
pub struct Proof {
    pub winners: Seats,
    pub moves_left: u16,
}

pub struct Edge {
    pub code: u64,
    pub visits: u32,
    /// To the seat that moves.
    pub value: f32,
    pub proof: Option<Proof>,
}

pub struct Node {
    pub seat: Seat,
    /// Those that have been tried come first.
    pub edges: Vec<Edge>,
    pub proof: Option<Proof>,
    tried: usize,
    visits: u32,
}

impl Node {
    /// The moves are tried in this order.
    pub fn new(seat: Seat, codes: Vec<u64>) -> Self {
        let edge = |code| Edge { code, visits: 0, value: 0.0, proof: None };
        Self {
            seat,
            edges: codes.into_iter().map(edge).collect(),
            proof: None,
            tried: 0,
            visits: 0,
        }
    }

    /// Each move once, and then by UCB1 among those that are still in doubt.
    pub fn choose(&mut self, exploration: f32) -> usize {
        self.visits += 1;
        if self.is_untried() {
            self.tried += 1;
            return self.tried - 1;
        }
        let curiosity = exploration * (self.visits as f32).ln().sqrt();
        let mut best = (0, f32::NEG_INFINITY);
        for (index, edge) in self.edges.iter().enumerate() {
            let promise = match edge.proof {
                Some(_) if edge.value < 0.0 => continue,
                Some(_) => edge.value,
                None => edge.value + curiosity / (edge.visits.max(1) as f32).sqrt(),
            };
            if promise > best.1 {
                best = (index, promise);
            }
        }
        best.0
    }

    /// Whether some move has not been tried.
    pub fn is_untried(&self) -> bool {
        self.tried < self.edges.len()
    }

    pub fn best_value(&self) -> f32 {
        self.edges[..self.tried].iter().map(|edge| edge.value).fold(-1.0, f32::max)
    }

    /// A node is proved by one winning move, or by all of its moves.
    pub fn prove(&mut self, index: usize, proof: Proof, seats: usize) {
        let edge = &mut self.edges[index];
        edge.proof = Some(proof);
        edge.value = plain_value(proof.winners, self.seat, seats) as f32;
        if edge.value > 0.0 || self.edges.iter().all(|edge| edge.proof.is_some()) {
            let proof = self.ranked()[0].proof;
            self.proof =
                proof.map(|it| Proof { moves_left: it.moves_left.saturating_add(1), ..it });
        }
    }

    /// The moves that were tried: the quickest proved win first, the quickest proved loss last,
    /// and between them those that the search came back to most.
    pub fn ranked(&self) -> Vec<&Edge> {
        let standing = |edge: &Edge| match edge.proof {
            Some(proof) if edge.value > 0.0 => (1, -i64::from(proof.moves_left)),
            Some(proof) if edge.value < 0.0 => (-1, i64::from(proof.moves_left)),
            _ => (0, i64::from(edge.visits)),
        };
        let mut edges: Vec<&Edge> = self.edges[..self.tried].iter().collect();
        edges.sort_by(|one, other| {
            standing(other).cmp(&standing(one)).then(other.value.total_cmp(&one.value))
        });
        edges
    }
}
