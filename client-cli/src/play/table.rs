//! One session, followed for the seats at this keyboard.

use parlor_proto::v1::{Event, Game, OfferKind, Session, SubmitMoveRequest, SuggestMoveResponse};

use crate::dice::{self, Verdict};
use crate::failure::{Failure, Result};
use crate::home::{Home, Record, SentMove};
use crate::remote::{
    Client, Feed, Invite, Step, asked_seat, fresh_request_id, has_ended, regretting_seat, required,
    to_move,
};

/// The one move of a seat that can do nothing, which is played without asking.
pub const PASS: &str = "pass";

pub struct Table {
    client: Client,
    home: Home,
    record: Record,
    seats: Vec<u32>,
    game: Game,
    feed: Feed,
    /// As of the last event that `next` gave, or later if it has given none.
    session: Session,
    /// The version of that event.
    seen: u64,
    /// The latest version that any reply has shown.
    head: u64,
    /// The events that `next` gave, to which the dice are held at the end.
    witnessed: Vec<Event>,
}

pub enum Phase {
    /// Events are on their way, so whatever is on show is out of date.
    Behind,
    Waiting,
    Ours(Box<Turn>),
    /// An offer awaits this seat's answer. If there is a turn, playing it lets the offer lapse.
    Asked {
        seat: u32,
        turn: Option<Box<Turn>>,
    },
    Ended,
}

/// One of our seats may move.
pub struct Turn {
    pub seat: u32,
    /// As that seat sees it.
    pub session: Session,
}

impl Table {
    /// Sits down at `session`, to be told the events after version `seen`.
    pub async fn open(
        client: Client,
        home: Home,
        record: Record,
        seats: Vec<u32>,
        session: Session,
        seen: u64,
    ) -> Result<Self> {
        let first = seats.first().ok_or_else(|| Failure::no_token("you hold no seat here"))?;
        let game = client.game_of(&session).await?;
        let feed = Feed::open(client.clone(), &record.id, record.token(*first)?, Some(seen));
        let (head, witnessed) = (session.version, Vec::new());
        Ok(Self { client, home, record, seats, game, feed, session, seen, head, witnessed })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub fn seats(&self) -> &[u32] {
        &self.seats
    }

    pub fn invite(&self) -> Option<Invite> {
        let is_open = !has_ended(&self.session) && self.session.seats.iter().any(|seat| seat.open);
        self.record.invite(self.client.address()).filter(|_| is_open)
    }

    /// The command that brings these seats back to this table.
    pub fn resume_command(&self) -> String {
        let mut command = format!("parlor resume {}", self.record.id);
        if self.seats.len() < self.session.seats.iter().filter(|seat| seat.bot.is_empty()).count() {
            command.extend(self.seats.iter().map(|seat| format!(" --seat {seat}")));
        }
        if *self.client.address() != self.record.server {
            command += &format!(" --server {}", self.client.address());
        }
        command
    }

    /// What it takes to read the events that `next` will not give: the last is at this version.
    pub fn past(&self) -> Result<(&Client, &str, u64)> {
        Ok((&self.client, self.record.token(self.seats[0])?, self.seen))
    }

    /// Waits for the next event. A cancelled call loses nothing.
    pub async fn next(&mut self) -> Result<Step> {
        let step = self.feed.next().await?;
        let step = step.ok_or_else(|| Failure::bad_reply("goes on past the session's end"))?;
        self.seen = step.session.version;
        self.session = step.session.clone();
        self.witnessed.extend(step.event.clone());
        Ok(step)
    }

    pub async fn phase(&mut self) -> Result<Phase> {
        if self.seen < self.head {
            return Ok(Phase::Behind);
        }
        if has_ended(&self.session) {
            self.home.update(&self.record, |record| record.ended = true)?;
            return Ok(Phase::Ended);
        }
        let turn = self.turn().await?;
        Ok(match (asked_seat(&self.session, &self.seats), turn) {
            _ if self.seen < self.head => Phase::Behind,
            (Some(seat), turn) => Phase::Asked { seat, turn },
            (None, Some(turn)) => Phase::Ours(turn),
            (None, None) => Phase::Waiting,
        })
    }

    async fn turn(&mut self) -> Result<Option<Box<Turn>>> {
        let movers = to_move(&self.session);
        let Some(&seat) = self.seats.iter().find(|seat| movers.contains(seat)) else {
            return Ok(None);
        };
        // The feed has only the first seat's view, and may be in the middle of a run of events.
        let session = self.client.session(&self.record.id, self.record.token(seat)?).await?;
        self.head = session.version;
        Ok(Some(Box::new(Turn { seat, session })))
    }

    /// The session with its scene after some picks.
    pub async fn picked(&self, turn: &Turn, picks: Vec<String>) -> Result<Session> {
        self.client.session_after(&self.record.id, self.record.token(turn.seat)?, picks).await
    }

    pub async fn play(&mut self, turn: &Turn, text: &str) -> Result<()> {
        let sent = SentMove::new(&turn.session, turn.seat);
        let id = fresh_request_id();
        self.head =
            send_move(&self.client, &self.home, &self.record, sent, text, id).await?.version;
        Ok(())
    }

    pub async fn hint(&self, seat: u32) -> Result<SuggestMoveResponse> {
        self.client.hint(&self.record.id, self.record.token(seat)?, None).await
    }

    pub async fn resign(&mut self, seat: u32, whole_match: bool) -> Result<()> {
        let token = self.record.token(seat)?;
        self.head = self.client.give_up(&self.session, token, whole_match).await?.version;
        Ok(())
    }

    pub async fn offer(&mut self, mut seat: u32, kind: OfferKind, value: &str) -> Result<()> {
        if kind == OfferKind::Takeback {
            seat = regretting_seat(&self.session, &self.seats, seat);
        }
        let token = self.record.token(seat)?;
        self.head = self.client.propose(&self.session, token, kind, value).await?.version;
        Ok(())
    }

    /// Answers the offer that is on show, and no later one.
    pub async fn answer(&mut self, seat: u32, accept: bool) -> Result<()> {
        let offer = self.session.offer.as_ref().ok_or_else(Failure::no_offer)?.version;
        let token = self.record.token(seat)?;
        self.head = self.client.answer(&self.record.id, token, offer, accept).await?.version;
        Ok(())
    }

    /// For a session that has ended. `None` if nothing was drawn.
    pub async fn check_dice(&self) -> Result<Option<Verdict>> {
        // Our entropy is saved as it is sent, so the file knows more than `self.record`.
        let saved = self.home.load(&self.record.id)?;
        let token = self.record.token(self.seats[0])?;
        Ok(dice::check(&self.client, token, saved.as_ref(), &self.session, &self.witnessed).await)
    }
}

/// Plays a move. Any entropy leaves only once it and the commitment are on disk.
pub async fn send_move(
    client: &Client,
    home: &Home,
    record: &Record,
    sent: SentMove,
    text: &str,
    request_id: String,
) -> Result<Session> {
    let mut request = SubmitMoveRequest {
        session_id: record.id.clone(),
        seat_token: record.token(sent.seat)?.to_owned(),
        r#move: text.to_owned(),
        expected_version: Some(sent.expected_version),
        request_id,
        entropy: Vec::new(),
        include_text: true,
        include_scene: false,
    };
    if sent.with_entropy {
        request.entropy = home.update(record, |record| record.entropy(sent.seat))?;
    }
    required(client.submit_move(request).await?.session)
}
