//! Tracks one session for the seats that are played here, and sends their actions.

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{
    Detail, Event, Game, OfferKind, Resignation, Session, SubmitMoveRequest, SuggestMoveResponse,
};

use super::Turn;
use crate::dice::{self, Verdict};
use crate::failure::{Failure, Result};
use crate::home::{Home, SavedSession, SentMove};
use crate::remote::{
    Client, Feed, Invite, ReviewStream, Step, has_ended, new_request_id, require_session,
    seat_to_answer, takeback_seat,
};

/// A session that is being played from this process.
pub struct LiveSession {
    pub(super) client: Client,
    pub(super) home: Home,
    pub(super) saved: SavedSession,
    seats: Vec<u32>,
    game: Game,
    /// The invite for a browser, if there is an invite and the engine serves pages.
    browser_link: Option<String>,
    feed: Feed,
    /// The session as of the last event that `next` returned. Before the first, it may be newer.
    session: Session,
    /// The version of the last event that `next` returned.
    seen_version: u64,
    /// The latest version that any reply has shown.
    pub(super) latest_version: u64,
    /// The seat that the player asked to move for, out of several that can.
    pub(super) chosen_seat: Option<u32>,
    /// The events that `next` returned. The dice check compares them with the export at the end.
    shown_events: Vec<Event>,
    /// The session as it was after our seat left its table, if it has.
    pub(super) after_leaving: Option<Session>,
}

/// What the front end should do next.
pub enum PlayState {
    /// More events are on their way, so what is shown is out of date.
    CatchingUp,
    /// It is another player's turn, or play has not begun.
    Waiting,
    /// One of our seats must move, or may.
    CanMove(Box<Turn>),
    /// An offer is waiting for this seat's answer. If it is also our turn, moving cancels the
    /// offer.
    OfferToAnswer {
        seat: u32,
        turn: Option<Box<Turn>>,
    },
    Ended,
}

impl LiveSession {
    /// Starts tracking `session`. `next` will return the events after `seen_version`.
    pub async fn open(
        client: Client,
        home: Home,
        saved: SavedSession,
        seats: Vec<u32>,
        session: Session,
        seen_version: u64,
    ) -> Result<Self> {
        let first = seats.first().ok_or_else(|| Failure::no_token("you hold no seat here"))?;
        let game = client.game_of(&session).await?;
        let has_open_seat = session.seats.iter().any(|seat| seat.open);
        let invite = saved.invite(client.address()).filter(|_| has_open_seat);
        let browser_link = client.browser_link_beside(invite).await;
        let token = saved.token_for(&client, *first)?;
        let feed = if seats.len() < session.seats.len() {
            Feed::with_connected(client.clone(), &session, token, seen_version)
        } else {
            Feed::open(client.clone(), &saved.id, token, Some(seen_version))
        };
        let (latest_version, shown_events) = (session.version, Vec::new());
        Ok(Self {
            client,
            home,
            saved,
            seats,
            game,
            browser_link,
            feed,
            session,
            seen_version,
            latest_version,
            chosen_seat: None,
            shown_events,
            after_leaving: None,
        })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The session, unless it is ahead of the events that `next` has returned.
    pub fn seen_session(&self) -> Option<&Session> {
        Some(&self.session).filter(|session| session.version == self.seen_version)
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn seats(&self) -> &[u32] {
        &self.seats
    }

    pub fn invite(&self) -> Option<Invite> {
        let is_open = !has_ended(&self.session) && self.session.seats.iter().any(|seat| seat.open);
        self.saved.invite(self.client.address()).filter(|_| is_open && self.after_leaving.is_none())
    }

    pub fn browser_link(&self) -> Option<&str> {
        self.invite().and(self.browser_link.as_deref())
    }

    pub(super) fn token(&self, seat: u32) -> Result<&str> {
        self.saved.token_for(&self.client, seat)
    }

    pub fn resume_advice(&self) -> String {
        format!("To carry on: {}", self.command_line("resume"))
    }

    /// The command line that runs `verb` for this session with these seats.
    pub fn command_line(&self, verb: &str) -> String {
        let mut command = format!("parlor {verb} {}", self.saved.id);
        if let Some(seat) = self.client.as_seat() {
            command += &format!(" --as-seat {seat}");
        } else if self.seats.len()
            < self.session.seats.iter().filter(|seat| seat.bot.is_empty()).count()
        {
            command.extend(self.seats.iter().map(|seat| format!(" --seat {seat}")));
        }
        if *self.client.address() != self.saved.server {
            command += &format!(" --server {}", self.client.address());
        }
        command
    }

    /// Returns the client, token and last version with which to fetch the events that came before
    /// those that `next` returns.
    pub fn history_request(&self) -> Result<(&Client, &str, u64)> {
        Ok((&self.client, self.token(self.seats[0])?, self.seen_version))
    }

    /// Waits for the next event, or for news of who is connected. It is cancel-safe.
    pub async fn next(&mut self) -> Result<Step> {
        let step = self.feed.next().await.map_err(Failure::explain_lost_seat)?;
        let step = step.ok_or_else(|| Failure::bad_reply("goes on past the session's end"))?;
        self.session = step.session.clone();
        let Some(event) = &step.event else { return Ok(step) };
        self.seen_version = step.session.version;
        self.shown_events.push(event.clone());
        // The feed has the first seat's token, so it fails if that seat is the one replaced.
        if let Some(Kind::SeatReplaced(replaced)) = &event.kind
            && replaced.seat != self.seats[0]
        {
            self.seats.retain(|&seat| seat != replaced.seat);
        }
        Ok(step)
    }

    pub async fn state(&mut self) -> Result<PlayState> {
        if self.seen_version < self.latest_version {
            return Ok(PlayState::CatchingUp);
        }
        if has_ended(&self.session) {
            self.home.update(&self.saved, |saved| saved.ended = true)?;
            return Ok(PlayState::Ended);
        }
        let turn = self.turn().await?;
        Ok(match (seat_to_answer(&self.session, &self.seats), turn) {
            _ if self.seen_version < self.latest_version => PlayState::CatchingUp,
            (Some(seat), turn) => PlayState::OfferToAnswer { seat, turn },
            (None, Some(turn)) => PlayState::CanMove(turn),
            (None, None) => PlayState::Waiting,
        })
    }

    /// Fetches the session with its scene as it is after these picks.
    pub async fn fetch_after_picks(&self, turn: &Turn, picks: Vec<String>) -> Result<Session> {
        self.client.session_after(&self.saved.id, self.token(turn.seat)?, picks).await
    }

    pub async fn play(&mut self, turn: &Turn, text: &str) -> Result<()> {
        let sent = SentMove::new(&turn.session, turn.seat);
        self.send(sent, text).await?;
        self.chosen_seat = None;
        Ok(())
    }

    /// The feed shows what a move did, so only the version is read from its reply.
    pub(super) async fn send(&mut self, sent: SentMove, text: &str) -> Result<()> {
        let (Self { client, home, saved, .. }, id) = (&*self, new_request_id());
        let reply = send_move(client, home, saved, sent, text, id, Detail::Changes).await?;
        self.latest_version = reply.version;
        Ok(())
    }

    pub async fn hint(&self, seat: u32) -> Result<SuggestMoveResponse> {
        self.client.hint(&self.saved.id, self.token(seat)?, None).await
    }

    /// Fetches every step up to the last that `next` returned.
    pub async fn steps(&self) -> Result<Vec<Step>> {
        let (client, token, last) = self.history_request()?;
        Feed::history(client, &self.saved.id, token, last).await
    }

    pub fn review(&self) -> Result<ReviewStream> {
        Ok(ReviewStream::open(&self.client, &self.saved.id, self.token(self.seats[0])?))
    }

    pub async fn resignation(&self, seat: u32) -> Result<Option<Resignation>> {
        self.client.resignation(&self.saved.id, self.token(seat)?).await
    }

    pub async fn resign(&mut self, seat: u32, whole_match: bool) -> Result<()> {
        let token = self.token(seat)?;
        self.latest_version =
            self.client.resign_game_or_match(&self.session, token, whole_match).await?.version;
        Ok(())
    }

    pub async fn offer(&mut self, mut seat: u32, kind: OfferKind, value: &str) -> Result<()> {
        if kind == OfferKind::Takeback {
            seat = takeback_seat(&self.session, &self.seats, seat);
        }
        let token = self.token(seat)?;
        self.latest_version = self.client.propose(&self.session, token, kind, value).await?.version;
        Ok(())
    }

    /// Answers the offer that the player has been shown, and never a later one.
    pub async fn answer(&mut self, seat: u32, accept: bool) -> Result<()> {
        let offer = self.session.offer.as_ref().ok_or_else(Failure::no_offer)?.version;
        let token = self.token(seat)?;
        self.latest_version =
            self.client.answer(&self.saved.id, token, offer, accept).await?.version;
        Ok(())
    }

    /// Checks the dice of an ended session. Returns `None` if it used no chance.
    pub async fn check_dice(&self) -> Result<Option<Verdict>> {
        // Reload the file, because entropy is saved as it is sent and `self.saved` may lack it.
        let saved = self.home.load(&self.saved.id)?;
        let token = self.token(self.seats[0])?;
        Ok(dice::check(&self.client, token, saved.as_ref(), &self.session, &self.shown_events)
            .await)
    }
}

/// Sends a move. Any entropy is saved, along with the dice commitment, before it is sent.
pub async fn send_move(
    client: &Client,
    home: &Home,
    saved: &SavedSession,
    sent: SentMove,
    text: &str,
    request_id: String,
    detail: Detail,
) -> Result<Session> {
    let mut request = SubmitMoveRequest {
        session_id: saved.id.clone(),
        seat_token: saved.token_for(client, sent.seat)?.to_owned(),
        as_seat: client.as_seat(),
        r#move: text.to_owned(),
        expected_version: Some(sent.expected_version),
        request_id,
        entropy: Vec::new(),
        include_text: detail == Detail::Full,
        include_scene: false,
        detail: detail.into(),
    };
    if sent.with_entropy {
        request.entropy = home.update(saved, |saved| saved.entropy(sent.seat))?;
    }
    require_session(client.submit_move(request).await?.session)
}
