//! The one path by which a caller changes a session: check the token, look for an earlier answer,
//! apply any timeouts, and commit.
//!
//! The caller must run each of these futures to its end, even if its client has gone.

use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Command, Entropy, OfferRequest, Session, Table};
use parlor_core::rules::Seat;
use parlor_store::Store;

use crate::access::tokens::{OWNER, TokenIssuer, hash_token, seat_role};
use crate::access::{Receipt, role_of_token};
use crate::live::{LiveSessions, Slot};
use crate::random::Random;
use crate::{Credentials, RequestId, Role, SessionId, SessionView};

/// How often a command is judged again after other engines changed its session.
const MAX_ATTEMPTS: usize = 32;

/// What the holder of a token asks for.
#[derive(Clone)]
pub enum Action {
    Move { text: String, expected_version: Option<u64>, entropy: Entropy },
    Resign { game_number: Option<u32>, whole_match: bool },
    Offer { request: OfferRequest, expected_version: Option<u64> },
    Answer { offer: u64, accept: bool },
    Abort { reason: String },
}

impl Action {
    fn into_command(self, role: Role) -> Result<Command> {
        let seat = || role.require_seat();
        Ok(match self {
            Self::Move { text, expected_version, entropy } => {
                Command::Move { seat: seat()?, text, expected_version, entropy }
            }
            Self::Resign { game_number, whole_match } => {
                Command::Resign { seat: seat()?, game_number, whole_match }
            }
            Self::Offer { request, expected_version } => {
                Command::Offer { seat: seat()?, request, expected_version }
            }
            Self::Answer { offer, accept } => Command::Answer { seat: seat()?, offer, accept },
            Self::Abort { reason } => role.require_owner().map(|()| Command::Abort { reason })?,
        })
    }

    /// This is stored to tell a retry from another request, so it must never change.
    fn fingerprint(&self) -> FieldHasher {
        match self {
            Self::Move { text, expected_version, entropy } => {
                FieldHasher::new("move").with(text).with_optional(*expected_version).with(entropy)
            }
            Self::Resign { game_number, whole_match } => FieldHasher::new("resign")
                .with_optional(game_number.map(u64::from))
                .with_fixed([u8::from(*whole_match)]),
            Self::Offer { request, expected_version } => match request {
                OfferRequest::Draw => FieldHasher::new("draw"),
                OfferRequest::Takeback => FieldHasher::new("takeback"),
                OfferRequest::Concession { value } => FieldHasher::new("concession").with(value),
            }
            .with_optional(*expected_version),
            Self::Answer { offer, accept } => FieldHasher::new("answer")
                .with_optional(Some(*offer))
                .with_fixed([u8::from(*accept)]),
            Self::Abort { reason } => FieldHasher::new("abort").with(reason),
        }
    }
}

pub struct JoinRequest {
    pub name: String,
    pub entropy: Entropy,
}

/// A command that the caller is allowed to give.
struct Authorised<T> {
    command: Command,
    receipt: Option<Receipt>,
    /// What the caller gets besides the table: its role, or a new token.
    output: T,
}

enum Attempt<T> {
    Committed(Arc<Table>, T),
    AnsweredBefore(Arc<Table>, T),
    /// The store has events that the session in memory lacks.
    Stale,
}

pub struct Commands {
    store: Arc<dyn Store>,
    live: Arc<LiveSessions>,
    random: Random,
}

impl Commands {
    pub(crate) fn new(store: Arc<dyn Store>, live: Arc<LiveSessions>, random: Random) -> Self {
        Self { store, live, random }
    }

    pub async fn act(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        action: Action,
    ) -> Result<SessionView> {
        let authorise = move |session: &Session| {
            let role = credentials.role_in(session)?;
            let scope = role.seat().map_or(OWNER, seat_role);
            let receipt = request_id.as_ref().map(|id| id.receipt(scope, action.fingerprint()));
            Ok(Authorised { command: action.clone().into_command(role)?, receipt, output: role })
        };
        let (table, role) = self.execute(id, authorise).await?;
        Ok(SessionView { table, role })
    }

    pub(crate) async fn act_as_bot(
        &self,
        id: &SessionId,
        seat: Seat,
        action: Action,
    ) -> Result<()> {
        let authorise = move |_: &Session| {
            let command = action.clone().into_command(Role::Seat(seat))?;
            Ok(Authorised { command, receipt: None, output: () })
        };
        self.execute(id, authorise).await.map(drop)
    }

    /// The credentials' token is the invite code. Returns the new seat's view and token.
    pub async fn join(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        JoinRequest { name, entropy }: JoinRequest,
    ) -> Result<(SessionView, String)> {
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let fingerprint = FieldHasher::new("join").with(&name).with(&entropy);
        let receipt = request_id.map(|id| id.receipt("join", fingerprint));
        let authorise = move |session: &Session| {
            let seat = credentials.check_invite(session)?;
            let token = issuer.token(&session.config.salt, "join");
            let (name, entropy) = (name.clone(), entropy.clone());
            let command = Command::Join { seat, name, token: hash_token(&token), entropy };
            Ok(Authorised { command, receipt, output: token })
        };
        let (table, token) = self.execute(id, authorise).await?;
        let role = role_of_token(&table.session, &hash_token(&token))?;
        Ok((SessionView { table, role }, token))
    }

    /// Returns the owner's view, and the seat's new token.
    pub async fn reset_token(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request_id: Option<RequestId>,
        seat: Seat,
    ) -> Result<(SessionView, String)> {
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let fingerprint = FieldHasher::new("reset").with_optional(Some(seat as u64));
        let receipt = request_id.map(|id| id.receipt(OWNER, fingerprint));
        let authorise = move |session: &Session| {
            credentials.role_in(session)?.require_owner()?;
            let token = issuer.token(&session.config.salt, &format!("reset/{seat}"));
            let command = Command::ResetToken { seat, token: hash_token(&token) };
            Ok(Authorised { command, receipt, output: token })
        };
        let (table, token) = self.execute(id, authorise).await?;
        Ok((SessionView { table, role: Role::Owner }, token))
    }

    async fn execute<T>(
        &self,
        id: &SessionId,
        authorise: impl Fn(&Session) -> Result<Authorised<T>>,
    ) -> Result<(Arc<Table>, T)> {
        let mut slot = self.live.cache.lock(id).await;
        // A commit fails by itself if the session in memory is stale. A refusal or an earlier
        // answer commits nothing, so it stands only once the store confirms the session.
        let mut may_be_stale = self.store.is_shared() && slot.live.is_some();
        for _ in 0..MAX_ATTEMPTS {
            let outcome = match self.attempt(&mut slot, id, &authorise).await {
                Ok(Attempt::Committed(table, output)) => return Ok((table, output)),
                Ok(Attempt::AnsweredBefore(table, output)) => Some(Ok((table, output))),
                Ok(Attempt::Stale) => None,
                Err(refusal) => Some(Err(refusal)),
            };
            let must_check = may_be_stale || outcome.is_none();
            let was_stale = must_check && Box::pin(self.live.catch_up(&mut slot)).await?;
            match outcome {
                Some(outcome) if !was_stale => return outcome,
                // The store has nothing new and yet refused the commit. Loading finds out why.
                None if !was_stale => slot.clear(),
                _ => may_be_stale = false,
            }
        }
        Err(Reason::StoreUnavailable.because("the session keeps changing in the store"))
    }

    async fn attempt<T>(
        &self,
        slot: &mut Slot,
        id: &SessionId,
        authorise: &impl Fn(&Session) -> Result<Authorised<T>>,
    ) -> Result<Attempt<T>> {
        let live = self.live.load(slot, id).await?;
        let Authorised { command, receipt, output } = authorise(&live.table.session)?;
        // This comes before judging, or a retry would be told "not your turn" by its own original.
        if let Some(table) = self.live.earlier_answer(live, receipt).await? {
            return Ok(Attempt::AnsweredBefore(table, output));
        }
        let config = live.table.session.config.clone();
        let now = match self.live.apply_timeouts(slot).await {
            Ok(Some(now)) => now,
            Ok(None) => return Ok(Attempt::Stale),
            // The owner must be able to abort a session whose game fails to apply a timeout.
            Err(_) if matches!(command, Command::Abort { .. }) => {
                config.local_time(self.store.now())
            }
            Err(refusal) => return Err(refusal),
        };
        let table = self.live.committer.commit(slot, command, now, receipt).await?;
        Ok(table.map_or(Attempt::Stale, |table| Attempt::Committed(table, output)))
    }
}
