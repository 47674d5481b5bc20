//! The state of a hand, and the rules of play.

use parlor_sdk::cards::{Card, CardSet, Deck, Rank, Suit};
use parlor_sdk::{Field, Outcome, Reader, Refusal, Result, Seat, Seats, Writer};

use crate::trick::Trick;

pub const NAMES: [&str; 4] = ["South", "West", "North", "East"];
pub const TWO_OF_CLUBS: Card = Card::new(Rank::Two, Suit::Clubs);
pub const QUEEN_OF_SPADES: Card = Card::new(Rank::Queen, Suit::Spades);
pub const HEARTS: CardSet = CardSet::suit(Suit::Hearts);
pub const ALL_POINTS: i32 = 26;

/// One hand of Hearts. Seats count clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hearts {
    pub(crate) stage: Stage,
    /// How many seats to the left cards are passed, or 0 if they are not.
    pub(crate) pass_distance: usize,
    pub(crate) hands: [CardSet; 4],
    /// What each seat chose to pass. The cards stay in its hand until all have chosen.
    pub(crate) passed: [CardSet; 4],
    pub(crate) taken: [CardSet; 4],
    /// The cards that everyone can tell a seat does not hold, from what it has played.
    pub(crate) lacks: [CardSet; 4],
    pub(crate) trick: Trick,
    pub(crate) last_trick: Trick,
    pub(crate) resigned: Option<Seat>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stage {
    #[default]
    Dealing,
    Passing,
    Playing,
}

pub fn points(cards: CardSet) -> i32 {
    (cards & HEARTS).len() as i32 + if cards.contains(QUEEN_OF_SPADES) { 13 } else { 0 }
}

pub fn deal(order: &[usize]) -> [CardSet; 4] {
    let mut deck = Deck::standard().shuffled(order);
    std::array::from_fn(|_| deck.deal(13))
}

impl Hearts {
    pub(crate) fn receiver(&self, giver: Seat) -> Seat {
        (giver + self.pass_distance) % 4
    }

    pub(crate) fn received(&self, seat: Seat) -> CardSet {
        let giver = (seat + 4 - self.pass_distance) % 4;
        if self.stage == Stage::Playing { self.passed[giver] } else { CardSet::NONE }
    }

    pub(crate) fn pass(&mut self, seat: Seat, cards: CardSet) -> Result<()> {
        if cards.len() != 3 {
            return Err(Refusal::illegal("pass three cards"));
        }
        self.passed[seat] = cards;
        if self.passed.iter().all(|cards| !cards.is_empty()) {
            self.begin_play();
        }
        Ok(())
    }

    pub(crate) fn begin_play(&mut self) {
        self.stage = Stage::Playing;
        for seat in 0..4 {
            self.hands[seat] = (self.hands[seat] - self.passed[seat]) | self.received(seat);
            if self.hands[seat].contains(TWO_OF_CLUBS) {
                self.trick.leader = seat;
            } else {
                self.lacks[seat] = CardSet::NONE.with(TWO_OF_CLUBS);
            }
        }
    }

    /// The cards of the finished tricks.
    pub(crate) fn gone(&self) -> CardSet {
        self.taken.into_iter().fold(CardSet::NONE, |all, cards| all | cards)
    }

    pub(crate) fn are_hearts_broken(&self) -> bool {
        !((self.gone() | self.trick.set()) & HEARTS).is_empty()
    }

    /// The rules that limit the next card, each with the cards that it allows. A rule binds only a
    /// player who holds one of those.
    fn limits(&self) -> impl Iterator<Item = (CardSet, &'static str)> + use<> {
        let is_first = self.gone().is_empty();
        let by_suit = match self.trick.suit() {
            Some(suit) => Some((CardSet::suit(suit), "you must follow suit")),
            None if is_first => Some((CardSet::NONE.with(TWO_OF_CLUBS), "the two of clubs leads")),
            None if self.are_hearts_broken() => None,
            None => Some((CardSet::ALL - HEARTS, "hearts are not broken yet")),
        };
        let harmless = CardSet::ALL - HEARTS.with(QUEEN_OF_SPADES);
        by_suit.into_iter().chain(is_first.then_some((harmless, "the first trick takes no points")))
    }

    pub(crate) fn playable(&self, seat: Seat) -> CardSet {
        let mut allowed = self.limits().map(|(allowed, _)| allowed & self.hands[seat]);
        allowed.find(|cards| !cards.is_empty()).unwrap_or(self.hands[seat])
    }

    pub(crate) fn play(&mut self, seat: Seat, card: Card) -> Result<()> {
        for (allowed, rule) in self.limits().filter(|(allowed, _)| !allowed.contains(card)) {
            if !(self.hands[seat] & allowed).is_empty() {
                return Err(Refusal::illegal(rule));
            }
            self.lacks[seat] = self.lacks[seat] | allowed;
        }
        self.hands[seat] = self.hands[seat].without(card);
        self.trick.cards.push(card);
        if let (4, Some((winner, _))) = (self.trick.cards.len(), self.trick.best()) {
            self.taken[winner] = self.taken[winner] | self.trick.set();
            self.last_trick = std::mem::replace(&mut self.trick, Trick::led_by(winner));
        }
        Ok(())
    }

    pub(crate) fn outcome(&self) -> Option<Outcome> {
        if let Some(loser) = self.resigned {
            let scores = std::array::from_fn(|seat| if seat == loser { ALL_POINTS } else { 0 });
            return Some(scored(scores, format!("{} resigned", NAMES[loser])));
        }
        if self.gone() != CardSet::ALL {
            return None;
        }
        let taken = self.taken.map(points);
        Some(match taken.iter().position(|&points| points == ALL_POINTS) {
            Some(shooter) => {
                scored(taken.map(|it| ALL_POINTS - it), format!("{} shot the moon", NAMES[shooter]))
            }
            None => scored(taken, "the fewest points".into()),
        })
    }
}

/// The lowest scores win the hand.
fn scored(scores: [i32; 4], reason: String) -> Outcome {
    let lowest = scores.into_iter().min();
    let winners: Seats = (0..4).filter(|&seat| Some(scores[seat]) == lowest).collect();
    (0..4).fold(Outcome::new(winners, reason), |it, seat| it.with_points(seat, scores[seat]))
}

impl Field for Stage {
    fn save(&self, state: &mut Writer) {
        state.put(&(*self as u8));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok([Self::Dealing, Self::Passing, Self::Playing][usize::from(state.get::<u8>()?)])
    }
}
