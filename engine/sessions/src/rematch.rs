//! Rematches. The first seat to ask creates the new session, and the others join it.
//!
//! An ended session gets no more events, so its log cannot name its rematch. The new session is
//! stored as if made by a request that follows from the old one's id, and the store takes each
//! request only once.

use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{
    Command, Entropy, Pairing, Person, SeatChoice, Session, SessionConfig, Status, Table,
};
use parlor_core::rules::{Seat, Seats};
use parlor_store::{Hash, Revision, SessionKey, Store};

use crate::access::Receipt;
use crate::access::tokens::{TokenIssuer, hash_token};
use crate::commands::Authorised;
use crate::live::LiveSessions;
use crate::{
    Commands, CreateRequest, Creator, Credentials, RequestId, Role, SeatHolder, SeatRequest,
    SessionId, SessionView,
};

pub struct Rematches {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    creator: Arc<Creator>,
    commands: Arc<Commands>,
}

/// How far a session's rematch has come.
pub struct RematchState {
    pub id: String,
    pub status: Status,
    /// As they are numbered in the session that ended.
    pub asked: Seats,
}

/// One seat's claim to its place in the new session.
struct SeatClaim {
    seat: Seat,
    issuer: TokenIssuer,
    receipt: Option<Receipt>,
}

impl SeatClaim {
    fn token(&self, config: &SessionConfig) -> String {
        self.issuer.token(&config.salt, &format!("rematch/{}", self.seat))
    }

    fn join(&self, config: &SessionConfig) -> Command {
        let (name, token) = (config.seats[self.seat].name.clone(), hash_token(&self.token(config)));
        let person = Person { name, player_id: String::new(), token };
        Command::Join { seat: SeatChoice::Exactly(self.seat), person, entropy: Entropy::new() }
    }
}

impl Rematches {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        live: Arc<LiveSessions>,
        creator: Arc<Creator>,
        commands: Arc<Commands>,
    ) -> Self {
        Self { store, live, creator, commands }
    }

    /// Returns the seat's view of the new session, and its token.
    pub async fn claim(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
    ) -> Result<(SessionView, String)> {
        let (SessionView { table, role }, source) = self.live.view_to_copy(id, credentials).await?;
        let ended = &table.session;
        let seat = rotated(role.require_seat()?, ended);
        check_was_played(ended)?;
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.commands.random);
        let scope = format!("rematch/{seat}");
        let receipt = request_id.map(|id| id.receipt(&scope, FieldHasher::new("rematch")));
        let claim = SeatClaim { seat, issuer, receipt };
        let table = match self.find(ended).await? {
            Some(next) => self.join(ended, &next, &claim).await?,
            None => match self.create(ended, source, &claim).await {
                Ok(table) => table,
                Err(refusal) => {
                    self.join(ended, &self.find(ended).await?.ok_or(refusal)?, &claim).await?
                }
            },
        };
        let token = claim.token(&table.session.config);
        Ok((SessionView { table, role: Role::Seat(seat) }, token))
    }

    /// `None` if nobody has asked, or if the viewer is only a spectator.
    pub async fn state(
        &self,
        SessionView { table, role }: &SessionView,
    ) -> Result<Option<RematchState>> {
        let ended = &table.session;
        if !ended.status.has_ended() || !matches!(role, Role::Seat(_) | Role::Owner) {
            return Ok(None);
        }
        let Some(id) = self.find(ended).await? else { return Ok(None) };
        let next = match self.live.logs.tail(&id).await {
            Ok(tail) => tail.table.session,
            Err(it) if matches!(it.reason, Reason::SessionNotFound | Reason::DataLoss) => {
                return Ok(None);
            }
            Err(refusal) => return Err(refusal),
        };
        let has_asked =
            |&seat: &Seat| next.players.get(rotated(seat, ended)).is_some_and(|it| !it.is_open());
        let asked = (0..ended.players.len()).filter(has_asked).collect();
        let state = RematchState { id: id.to_string(), status: next.status, asked };
        Ok(is_rematch(&next, &ended.config.id).then_some(state))
    }

    async fn find(&self, ended: &Session) -> Result<Option<SessionId>> {
        let id = self.store.created_by(request_of(&ended.config.id)).await?;
        id.map(|id| SessionId::parse(&id)).transpose()
    }

    async fn create(
        &self,
        ended: &Session,
        source: (SessionKey, Revision),
        claim: &SeatClaim,
    ) -> Result<Arc<Table>> {
        let old = &ended.config;
        let mut players = Vec::clone(&ended.players);
        players.rotate_left(1);
        let seats = players.iter().map(|player| SeatRequest {
            name: player.name.clone(),
            player_id: player.player_id.clone(),
            holder: player.bot.map_or(SeatHolder::Open, SeatHolder::Bot),
        });
        let request = CreateRequest {
            game: old.game.clone(),
            options: old.setup.options.clone(),
            position: old.setup.position.clone(),
            seats: seats.collect(),
            format: old.format,
            clock: old.clock,
            public: old.public,
            labels: old.labels.clone(),
            policy: old.policy.clone(),
        };
        let mut planned = self.creator.plan(request, old.tenant.clone(), &claim.issuer)?;
        let config = &mut planned.config;
        (config.owner, config.spectator, config.invite) = (old.owner, old.spectator, None);
        let tokens = players.iter().map(|player| player.token).collect();
        let pool = old.pool().map(String::from);
        config.pairing = Some(Pairing::Rematch { of: old.id.clone(), pool, tokens });
        let join = claim.join(config);
        let mut prepared = self.creator.prepare(planned, Some(join), claim.receipt).await?;
        prepared.new.request = Some(request_of(&ended.config.id));
        prepared.new.copied_from = Some(source);
        self.creator.store(prepared).await
    }

    async fn join(&self, ended: &Session, id: &SessionId, claim: &SeatClaim) -> Result<Arc<Table>> {
        let authorise = |session: &Session| {
            if !is_rematch(session, &ended.config.id) {
                return Err(crate::stored::damaged("index of requests"));
            }
            let command = Ok(claim.join(&session.config));
            Ok(Authorised { command, receipt: claim.receipt, output: () })
        };
        Ok(self.commands.execute(id, authorise).await?.table)
    }
}

/// Each player moves up one seat, so that whoever went first now goes last.
fn rotated(seat: Seat, ended: &Session) -> Seat {
    (seat + ended.players.len() - 1) % ended.players.len()
}

/// The request under which the rematch of the session with this id is stored.
pub(crate) fn request_of(ended: &str) -> Hash {
    FieldHasher::new("rematch/1").with(ended).finish()
}

/// The store's index of requests has no checksum, so the session must confirm it.
fn is_rematch(next: &Session, of: &str) -> bool {
    next.config.rematch_of() == Some(of)
}

fn check_was_played(session: &Session) -> Result<()> {
    if !session.status.has_ended() {
        Err(Reason::SessionNotOver.because("only a session that has ended has a rematch"))
    } else if session.game_number == 0 || session.config.is_imported() {
        Err(Reason::SessionNotStarted
            .because("the session was never played here, so it has no rematch"))
    } else {
        Ok(())
    }
}
