//! How bots play. The engine's own search plays to win the hand, but a match is won on points.

use std::cmp::Reverse;

use parlor_sdk::cards::{Card, CardSet, Rank, Suit};
use parlor_sdk::random::Random;
use parlor_sdk::{Advice, Effort, Game, Seat, Verdict, Viewer};

use crate::sample::redeal;
use crate::table::{ALL_POINTS, Hearts, QUEEN_OF_SPADES, Stage};

/// Tries each move on some guesses at the other hands, and plays the rest by rule of thumb.
pub fn advise(game: &Hearts, seat: Seat, effort: Effort, random: &mut Random) -> Advice<CardSet> {
    let trials = match effort {
        Effort::Casual => 2,
        Effort::Quick => 60,
        Effort::Strong => 600,
    };
    // There are too many ways to pass to try them all.
    let is_hasty = effort == Effort::Casual || game.stage == Stage::Passing;
    let moves = if is_hasty { vec![rule_of_thumb(game, seat)] } else { game.legal_moves(seat) };
    let guesses = trials / moves.len().max(2) as u32;
    let deals: Vec<_> = (0..guesses).map(|_| redeal(game, Viewer::Seat(seat), random)).collect();
    let mean = |cards| {
        deals.iter().map(|deal| value(deal.clone(), seat, cards)).sum::<f64>() / f64::from(guesses)
    };
    let mut moves: Vec<_> = moves.into_iter().map(|cards| (cards, mean(cards))).collect();
    moves.sort_by(|a, b| b.1.total_cmp(&a.1));
    Advice { moves, verdict: Verdict::Estimate }
}

/// How far below the others the seat scores after this move, from -1 to 1.
fn value(mut game: Hearts, seat: Seat, mut cards: CardSet) -> f64 {
    let mut mover = seat;
    loop {
        game.apply(mover, cards).expect("bots make legal moves");
        if let Some(outcome) = game.outcome() {
            let lead: i32 = (0..4).map(|other| outcome.points(other) - outcome.points(seat)).sum();
            return f64::from(lead) / f64::from(3 * ALL_POINTS);
        }
        let is_to_pass =
            |&seat: &Seat| game.stage == Stage::Passing && game.passed[seat].is_empty();
        mover = (0..4).find(is_to_pass).unwrap_or(game.trick.next_seat());
        cards = rule_of_thumb(&game, mover);
    }
}

/// A careful move, from the seat's own hand and the cards on the table.
pub fn rule_of_thumb(game: &Hearts, seat: Seat) -> CardSet {
    let is_queen_out = !game.gone().contains(QUEEN_OF_SPADES);
    let danger = |card: &Card| match (card.suit(), card.rank()) {
        (Suit::Spades, Rank::Queen) => 40,
        (Suit::Spades, Rank::King | Rank::Ace) if is_queen_out => 30,
        (Suit::Hearts, rank) => rank as u8 + 3,
        (_, rank) => rank as u8,
    };
    if game.stage == Stage::Passing {
        let mut hand: Vec<Card> = game.hands[seat].iter().collect();
        hand.sort_by_key(|card| Reverse(danger(card)));
        return hand.into_iter().take(3).collect();
    }
    let cards = game.playable(seat).iter();
    let Some((_, best)) = game.trick.best() else {
        return cards.min_by_key(danger).into_iter().collect();
    };
    let losers = cards.clone().filter(|&card| card.suit() != best.suit() || card < best);
    // A trick that must be taken anyway may as well cost a high card.
    let is_last = game.trick.cards.len() == 3;
    let highest = cards.clone().filter(|&card| is_last && card != QUEEN_OF_SPADES).max();
    losers.max_by_key(danger).or(highest).or(cards.min_by_key(danger)).into_iter().collect()
}
