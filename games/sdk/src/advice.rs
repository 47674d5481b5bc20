//! What a game may tell the engine's bots.

/// How hard to think. Count a budget in work, never in time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// An opponent for a beginner, who makes mistakes.
    Casual,
    /// The best answer that needs no noticeable time.
    Quick,
    /// The best answer that can be found in about 200 ms.
    Strong,
}

/// What a game's own search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice<Move> {
    /// Some or all legal moves, the best first. Values are as in [`crate::Game::evaluate`].
    pub moves: Vec<(Move, f64)>,
    /// How far the values can be trusted.
    pub verdict: Verdict,
}

/// What a search has proved for the seat that moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Nothing is proved: the values are estimates.
    Estimate,
    /// The first move wins, whatever others do.
    Won,
    /// Every move loses against the best play.
    Lost,
    /// The first move draws, and none wins.
    Drawn,
    /// The budget ran out, and the moves are guesses.
    Unknown,
}
