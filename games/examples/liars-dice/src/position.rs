//! Positions as text, such as `246/15/- turn 1 bid 2x5 shown 113/46/2`.

use parlor_sdk::{Refusal, Result};

use crate::LiarsDice;
use crate::call::Bid;
use crate::hand::Hand;

pub fn write(game: &LiarsDice) -> String {
    let join = |hands: &[Hand]| hands.iter().map(Hand::to_string).collect::<Vec<_>>().join("/");
    let mut text = format!("{} turn {}", join(&game.hands), game.mover);
    if let Some(bid) = game.bid {
        text += &format!(" bid {bid}");
    }
    if !game.shown.is_empty() {
        text += &format!(" shown {}", join(&game.shown));
    }
    text
}

pub fn parse(text: &str, seats: usize) -> Result<LiarsDice> {
    let text = text.to_ascii_lowercase();
    let mut words = text.split_whitespace();
    let hands = parse_hands(words.next().unwrap_or_default(), seats)?;
    let mut game = LiarsDice { hands, mover: 0, bid: None, shown: Vec::new() };
    while let Some(word) = words.next() {
        match (word, words.next()) {
            ("turn", Some(seat)) => {
                game.mover = seat.parse().map_err(|_| Refusal::invalid("turn takes a seat"))?;
            }
            ("bid", Some(bid)) => game.bid = Some(Bid::parse(bid)?),
            ("shown", Some(hands)) => game.shown = parse_hands(hands, seats)?,
            _ => return Err(Refusal::invalid("a position is written like 246/15 turn 1 bid 2x5")),
        }
    }
    if !game.players_from(0).contains(&game.mover) {
        return Err(Refusal::invalid(format!("seat {} has no dice, so cannot move", game.mover)));
    }
    if game.bid.is_some_and(|bid| bid.count > game.dice_in_play() || game.roller().is_some()) {
        return Err(Refusal::invalid("a bid needs every hand rolled, and at least as many dice"));
    }
    Ok(game)
}

fn parse_hands(text: &str, seats: usize) -> Result<Vec<Hand>> {
    let hands = text.split('/').map(Hand::parse).collect::<Result<Vec<_>>>()?;
    if hands.len() != seats {
        let why = format!("{seats} seats need {seats} hands, not {}", hands.len());
        return Err(Refusal::invalid(why));
    }
    Ok(hands)
}
