//! The rules of a round. Hiding the dice from viewers is left to `lib.rs`.

use parlor_sdk::{Refusal, Result, Seat};

use crate::call::Bid;
use crate::hand::Hand;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LiarsDice {
    /// Each seat's hand. The rolled faces are the game's only secret.
    pub(crate) hands: Vec<Hand>,
    pub(crate) mover: Seat,
    /// The standing bid, made by the player before the mover.
    pub(crate) bid: Option<Bid>,
    /// The hands at the last call, which everyone saw. Empty before the first.
    pub(crate) shown: Vec<Hand>,
}

impl LiarsDice {
    /// The seats that have dice, in order of play from `first`.
    pub(crate) fn players_from(&self, first: Seat) -> Vec<Seat> {
        let seats = (0..self.hands.len()).map(|step| (first + step) % self.hands.len());
        seats.filter(|&seat| self.hands[seat] != Hand::OUT).collect()
    }

    pub(crate) fn roller(&self) -> Option<Seat> {
        self.hands.iter().position(Hand::needs_rolling)
    }

    pub(crate) fn dice_in_play(&self) -> u8 {
        self.hands.iter().map(Hand::size).sum()
    }

    pub(crate) fn raise(&mut self, bid: Bid) -> Result<()> {
        if let Some(standing) = self.bid.filter(|&standing| bid <= standing) {
            let why = format!("{bid} does not beat {standing}: bid more dice, or a higher face");
            return Err(Refusal::illegal(why));
        }
        if bid.count > self.dice_in_play() {
            return Err(Refusal::illegal(format!("only {} dice are in play", self.dice_in_play())));
        }
        self.bid = Some(bid);
        self.mover = self.players_from(self.mover + 1)[0];
        Ok(())
    }

    pub(crate) fn challenge(&mut self) -> Result<()> {
        let bid = self.bid.ok_or_else(|| Refusal::illegal("nobody has bid in this round"))?;
        let found = self.hands.iter().flat_map(Hand::faces).filter(|&&face| face == bid.face);
        let players = self.players_from(self.mover);
        let (caller, bidder) = (players[0], players[players.len() - 1]);
        let loser = if found.count() >= bid.count.into() { caller } else { bidder };
        self.shown = self.hands.clone();
        self.hands[loser] = Hand::Unknown(self.hands[loser].size() - 1);
        self.begin_round(loser);
        Ok(())
    }

    /// Starts a new round. If `opener` is out, the next player opens.
    pub(crate) fn begin_round(&mut self, opener: Seat) {
        self.hands = self.hands.iter().map(Hand::hidden).collect();
        self.mover = self.players_from(opener)[0];
        self.bid = None;
    }
}
