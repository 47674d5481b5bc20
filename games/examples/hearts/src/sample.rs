//! Deals the cards that a viewer cannot see again, in a way that agrees with all that it has seen.

use parlor_sdk::cards::{Card, CardSet};
use parlor_sdk::random::Random;
use parlor_sdk::{Seat, Viewer};

use crate::table::{Hearts, Stage};

pub fn redeal(game: &Hearts, viewer: Viewer, random: &mut Random) -> Hearts {
    let mut next = game.clone();
    let (mut unseen, mut room) = (CardSet::NONE, [0; 4]);
    for seat in (0..4).filter(|&seat| !viewer.sees(seat)) {
        // A player knows where the cards that they passed have gone.
        let is_receiver = matches!(viewer, Viewer::Seat(own) if game.receiver(own) == seat);
        let known = if is_receiver { game.received(seat) } else { CardSet::NONE };
        next.hands[seat] = game.hands[seat] & known;
        unseen = unseen | (game.hands[seat] - known);
        room[seat] = (game.hands[seat] - known).len();
    }

    for card in shuffled(unseen, random) {
        unseen = unseen.without(card);
        let may_take = |seat: Seat| {
            let mut room = room;
            room[seat] -= 1;
            !game.lacks[seat].contains(card) && can_be_dealt(unseen, room, game.lacks)
        };
        // A seat is as likely to get the card as it has room.
        let takers = (0..4).filter(|&seat| room[seat] > 0 && may_take(seat));
        let places: Vec<Seat> = takers.flat_map(|seat| [seat].repeat(room[seat])).collect();
        let &seat = random.pick(&places).expect("the real deal is one that fits");
        next.hands[seat] = next.hands[seat].with(card);
        room[seat] -= 1;
    }

    for seat in (0..4).filter(|&seat| !viewer.sees(seat) && !game.passed[seat].is_empty()) {
        if game.stage == Stage::Passing {
            next.passed[seat] = shuffled(next.hands[seat], random).into_iter().take(3).collect();
        } else if !viewer.sees(game.receiver(seat)) {
            // A pass between two others has no more effect on play, so it is left out.
            next.passed[seat] = CardSet::NONE;
        }
    }
    next
}

fn shuffled(cards: CardSet, random: &mut Random) -> Vec<Card> {
    let mut cards: Vec<Card> = cards.iter().collect();
    random.shuffle(&mut cards);
    cards
}

/// Whether the cards can fill every seat's room. By Hall's theorem they can, unless some group of
/// seats has room for more cards than it may hold.
fn can_be_dealt(cards: CardSet, room: [usize; 4], lacks: [CardSet; 4]) -> bool {
    (1..16).all(|group| {
        let (mut needed, mut allowed) = (0, CardSet::NONE);
        for seat in (0..4).filter(|seat| group >> seat & 1 == 1) {
            (needed, allowed) = (needed + room[seat], allowed | (cards - lacks[seat]));
        }
        needed <= allowed.len()
    })
}
