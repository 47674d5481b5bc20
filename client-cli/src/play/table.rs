//! One session, followed for the seats at this keyboard.

use parlor_proto::v1::{Game, Session, SubmitMoveRequest};

use crate::failure::{Failure, Result};
use crate::home::{Home, Record, SentMove};
use crate::remote::{Client, Feed, Invite, Step, fresh_request_id, has_ended, required, to_move};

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
}

pub enum Phase {
    /// Events are on their way, so whatever is on show is out of date.
    Behind,
    Waiting,
    Ours(Box<Turn>),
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
        Ok(Self { client, home, record, seats, game, feed, seen, head: session.version, session })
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
        if self.seats.len() < self.session.seats.len() {
            command.extend(self.seats.iter().map(|seat| format!(" --seat {seat}")));
        }
        if *self.client.address() != self.record.server {
            command += &format!(" --server {}", self.client.address());
        }
        command
    }

    /// Waits for the next event. A cancelled call loses nothing.
    pub async fn next(&mut self) -> Result<Step> {
        let step = self.feed.next().await?;
        let step = step.ok_or_else(|| Failure::bad_reply("goes on past the session's end"))?;
        self.seen = step.session.version;
        self.session = step.session.clone();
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
        let movers = to_move(&self.session);
        let Some(&seat) = self.seats.iter().find(|seat| movers.contains(seat)) else {
            return Ok(Phase::Waiting);
        };
        // The feed has only the first seat's view, and may be in the middle of a run of events.
        let session = self.client.session(&self.record.id, self.record.token(seat)?).await?;
        self.head = session.version;
        Ok(if self.seen < self.head {
            Phase::Behind
        } else {
            Phase::Ours(Box::new(Turn { seat, session }))
        })
    }

    pub async fn play(&mut self, turn: &Turn, text: &str) -> Result<()> {
        let sent = SentMove::new(&turn.session, turn.seat);
        let id = fresh_request_id();
        self.head =
            send_move(&self.client, &self.home, &self.record, sent, text, id).await?.version;
        Ok(())
    }

    pub async fn resign(&mut self, seat: u32) -> Result<()> {
        self.head = self.client.give_up(&self.session, self.record.token(seat)?).await?.version;
        Ok(())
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
    };
    if sent.with_entropy {
        request.entropy = home.update(record, |record| record.entropy(sent.seat))?;
    }
    required(client.submit_move(request).await?.session)
}
