//! Draws, takebacks and concessions: what may be offered, and what an accepted offer does.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::{Event, rules_refusal};
use crate::error::{Quoted, Reason, Refusal, Result, suggest};
use crate::rules::{GameResult, MAX_SEATS, Script, Seat, Seats, Step};

/// The most offers that one seat may make in a game without their being accepted.
const MAX_UNACCEPTED_OFFERS: u8 = 10;
/// The most takebacks that may be offered in a game. Each one replays the game from its start.
const MAX_TAKEBACKS: u16 = 500;

/// What a seat asks to offer.
#[derive(Clone, Debug)]
pub enum OfferRequest {
    Draw,
    Takeback,
    /// An empty `value` means the smallest concession that is possible.
    Concession {
        value: String,
    },
}

/// What was offered, after the request was checked. This is stored as part of an event.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Proposal {
    #[serde(rename = "Draw")]
    Draw,
    #[serde(rename = "Takeback")]
    Takeback,
    #[serde(rename = "Concession")]
    Concession {
        #[serde(rename = "value")]
        value: String,
        #[serde(rename = "points")]
        points: i32,
    },
}

/// An offer that is open.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The version of the event that made the offer, which also identifies it.
    pub version: u64,
    pub seat: Seat,
    pub proposal: Proposal,
    /// The seats that have not accepted yet.
    pub waiting_for: Seats,
}

/// The current game's open offer, and the counts that limit further offers.
#[derive(Clone, Default)]
pub(super) struct Offers {
    pub open: Option<Offer>,
    since_last_move: Vec<(Seat, Proposal)>,
    unaccepted: [u8; MAX_SEATS],
    takebacks: u16,
}

impl Offers {
    pub(super) fn add(&mut self, offer: Offer) {
        self.since_last_move.push((offer.seat, offer.proposal.clone()));
        self.unaccepted[offer.seat] = self.unaccepted[offer.seat].saturating_add(1);
        self.takebacks =
            self.takebacks.saturating_add((offer.proposal == Proposal::Takeback).into());
        self.open = Some(offer);
    }

    pub(super) fn answer(&mut self, seat: Seat, accepted: bool) {
        match &mut self.open {
            Some(offer) if accepted => offer.waiting_for = offer.waiting_for.without(seat),
            open => *open = None,
        }
    }

    /// Closes the open offer because the position has changed. If every seat had accepted it, it no
    /// longer counts as unaccepted.
    pub(super) fn expire(offers: &mut Option<Arc<Self>>) {
        let Some(offers) = offers.as_mut().filter(|it| !it.since_last_move.is_empty()) else {
            return;
        };
        let offers = Arc::make_mut(offers);
        if let Some(offer) = offers.open.take().filter(|offer| offer.waiting_for.is_empty()) {
            offers.unaccepted[offer.seat] = offers.unaccepted[offer.seat].saturating_sub(1);
        }
        offers.since_last_move.clear();
    }

    fn check_allowed(&self, seat: Seat, proposal: &Proposal) -> Result<()> {
        if let Some(open) = &self.open {
            Err(not_allowed(format!("seat {}'s offer must be answered first", open.seat)))
        } else if self.since_last_move.iter().any(|made| (made.0, &made.1) == (seat, proposal)) {
            Err(not_allowed("the same offer can be made again only after a move"))
        } else if *proposal == Proposal::Takeback && self.takebacks >= MAX_TAKEBACKS {
            Err(Reason::LimitExceeded.because(format!("a game may have {MAX_TAKEBACKS} takebacks")))
        } else if self.unaccepted[seat] >= MAX_UNACCEPTED_OFFERS {
            Err(Reason::LimitExceeded.because(format!(
                "a seat may make {MAX_UNACCEPTED_OFFERS} offers in a game that are not accepted"
            )))
        } else {
            Ok(())
        }
    }
}

fn not_allowed(why: impl Into<String>) -> Refusal {
    Reason::OfferNotAllowed.because(why)
}

impl Draft<'_> {
    pub(super) async fn offer(&mut self, seat: Seat, request: OfferRequest) -> Result<()> {
        let offers = self.table.session.offers.clone();
        let check =
            |proposal: &Proposal| offers.iter().try_for_each(|it| it.check_allowed(seat, proposal));
        let proposal = match request {
            OfferRequest::Takeback => {
                // This is checked first, so that a refused offer does not cost a read of the log.
                check(&Proposal::Takeback)?;
                self.rewind(seat).await.map(|_| Proposal::Takeback)?
            }
            _ if self.table.session.opponents(seat).is_empty() => {
                return Err(not_allowed("there is nobody to offer that to"));
            }
            OfferRequest::Draw => Proposal::Draw,
            OfferRequest::Concession { value } => self.concession(seat, &value).await?,
        };
        check(&proposal)?;
        self.record(Event::Offered { seat, proposal })?;
        self.apply_if_accepted().await
    }

    pub(super) async fn answer(&mut self, seat: Seat, version: u64, accepted: bool) -> Result<()> {
        let none = |why: &str| Err(Reason::NoSuchOffer.because(why));
        match self.table.session.offer() {
            None => return none("no offer is open; an offer lapses with the next move"),
            Some(open) if open.version != version => {
                return none(&format!(
                    "the open offer has version {}, not {version}",
                    open.version
                ));
            }
            Some(open) if accepted && !open.waiting_for.contains(seat) => {
                return none("this seat has made or accepted the offer, and can only withdraw");
            }
            Some(_) => self.record(Event::Answered { seat, offer: version, accepted })?,
        }
        self.apply_if_accepted().await
    }

    async fn apply_if_accepted(&mut self) -> Result<()> {
        let session = &self.table.session;
        let accepted = session.offer().filter(|offer| offer.waiting_for.is_empty());
        let Some(Offer { seat, proposal, .. }) = accepted.cloned() else { return Ok(()) };
        let seats = session.players.len();
        match proposal {
            Proposal::Draw => {
                self.end_game(GameResult::plain(Seats::NONE, seats, "agreement")).await
            }
            Proposal::Concession { points, .. } => {
                let result = session.conceded(seat, points);
                self.end_game(result).await
            }
            Proposal::Takeback => {
                let Rewind { to, steps, movers } = self.rewind(seat).await?;
                let script = Script { origin: self.table.session.current_game(), steps };
                self.play(script, |_, after| Event::TookBack { to, movers, after }).await
            }
        }
    }

    async fn concession(&self, seat: Seat, typed: &str) -> Result<Proposal> {
        let rules = self.rules()?;
        let mut values = (rules.concessions(self.state()?, seat).await)
            .map_err(|error| rules_refusal(rules.description(), error))?;
        values.sort_by_key(|value| value.points);
        let requested = typed.trim().to_lowercase();
        match values.iter().find(|value| requested.is_empty() || value.name == requested) {
            Some(it) => Ok(Proposal::Concession { value: it.name.clone(), points: it.points }),
            None if values.is_empty() => {
                Err(not_allowed("this game has no values to concede at; resign instead"))
            }
            None => {
                let suggestion =
                    suggest(&requested, values.iter().map(|value| value.name.as_str()));
                Err(not_allowed(format!("{} cannot be conceded now; {suggestion}", Quoted(typed))))
            }
        }
    }

    /// Works out how to undo the seat's last move and the moves after it, or refuses to.
    async fn rewind(&self, seat: Seat) -> Result<Rewind> {
        if self.rules()?.description().hidden {
            return Err(not_allowed("a game with secrets has no takebacks"));
        }
        let mut steps = self.context.log.game_steps(self.stored_version).await?;
        let is_own = |step: &Step| matches!(step, Step::Move { seat: mover, .. } if *mover == seat);
        let last = steps.iter().rposition(|(_, step)| is_own(step));
        let undone =
            steps.split_off(last.ok_or(not_allowed("this seat has no move to take back"))?);
        let mover = |(_, step): &(u64, Step)| match step {
            Step::Move { seat, .. } => Ok(*seat),
            Step::Forfeit { .. } => Err(not_allowed("a seat has left the game since")),
            Step::Draw(_) | Step::Next(_) => Err(not_allowed("a takeback cannot cross a roll")),
        };
        let movers = undone.iter().map(mover).collect::<Result<_>>()?;
        let steps = steps.into_iter().map(|(_, step)| step).collect();
        Ok(Rewind { to: undone[0].0 - 1, steps, movers })
    }
}

/// The game as it was before a seat's last move.
struct Rewind {
    /// The version just before the first move that is undone.
    to: u64,
    steps: Vec<Step>,
    /// The seat that made each move that is undone.
    movers: Vec<Seat>,
}
