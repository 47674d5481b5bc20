//! The one path by which a caller changes a session: check the token, look for an earlier
//! answer, let the clocks act, judge, commit, publish.
//!
//! The server runs each such call to its end, even if its client leaves.

use std::sync::Arc;

use super::access::{self, Mint, OWNER, seat_role};
use super::retry::Receipt;
use super::slots::Slot;
use super::{Credentials, Hub, RequestId, Role, SessionId, Sight};
use crate::digest::Fields;
use crate::error::{Reason, Result};
use crate::referee::{Command, Entropy, Session, Table, Wish};
use crate::rules::Seat;

/// What the holder of a token asks for.
#[derive(Clone)]
pub enum Action {
    Move { text: String, expected_version: Option<u64>, entropy: Entropy },
    Resign { game_number: Option<u32>, whole_match: bool },
    Offer { wish: Wish, expected_version: Option<u64> },
    Answer { offer: u64, accept: bool },
    Abort { reason: String },
}

impl Action {
    fn command(self, role: Role) -> Result<Command> {
        let seat = || role.as_seat();
        Ok(match self {
            Self::Move { text, expected_version, entropy } => {
                Command::Move { seat: seat()?, text, expected_version, entropy }
            }
            Self::Resign { game_number, whole_match } => {
                Command::Resign { seat: seat()?, game_number, whole_match }
            }
            Self::Offer { wish, expected_version } => {
                Command::Offer { seat: seat()?, wish, expected_version }
            }
            Self::Answer { offer, accept } => Command::Answer { seat: seat()?, offer, accept },
            Self::Abort { reason } => role.as_owner().map(|()| Command::Abort { reason })?,
        })
    }

    /// Stored to tell a retry from another request, so it must not change between releases.
    fn content(&self) -> Fields {
        match self {
            Self::Move { text, expected_version, entropy } => {
                Fields::new("move").with(text).with_optional(*expected_version).with(entropy)
            }
            Self::Resign { game_number, whole_match } => Fields::new("resign")
                .with_optional(game_number.map(u64::from))
                .with_fixed([u8::from(*whole_match)]),
            Self::Offer { wish, expected_version } => match wish {
                Wish::Draw => Fields::new("draw"),
                Wish::Takeback => Fields::new("takeback"),
                Wish::Concession { value } => Fields::new("concession").with(value),
            }
            .with_optional(*expected_version),
            Self::Answer { offer, accept } => {
                Fields::new("answer").with_optional(Some(*offer)).with_fixed([u8::from(*accept)])
            }
            Self::Abort { reason } => Fields::new("abort").with(reason),
        }
    }
}

pub struct Joining {
    pub name: String,
    pub entropy: Entropy,
}

/// A command that the caller is allowed to give, and what the caller gets besides the table.
struct Admitted<T> {
    command: Command,
    receipt: Option<Receipt>,
    grant: T,
}

enum Attempt<T> {
    Stored(Arc<Table>, T),
    AnsweredBefore(Arc<Table>, T),
    /// The store had moved on from the session in memory.
    Overtaken,
}

impl Hub {
    pub async fn act(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request: Option<RequestId>,
        action: Action,
    ) -> Result<Sight> {
        let admit = move |session: &Session| {
            let role = credentials.identify(session)?;
            let scope = role.seat().map_or(OWNER, seat_role);
            let receipt = request.as_ref().map(|request| request.receipt(scope, action.content()));
            Ok(Admitted { command: action.clone().command(role)?, receipt, grant: role })
        };
        let (table, role) = self.carry_out(id, admit).await?;
        Ok(Sight { table, role })
    }

    /// For a bot, which needs no token.
    pub(super) async fn act_as(&self, id: &SessionId, seat: Seat, action: Action) -> Result<()> {
        let admit = move |_: &Session| {
            Ok(Admitted {
                command: action.clone().command(Role::Seat(seat))?,
                receipt: None,
                grant: (),
            })
        };
        self.carry_out(id, admit).await.map(drop)
    }

    /// The credentials' token is the invite code. Returns the new seat's sight and token.
    pub async fn join(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request: Option<RequestId>,
        joining: Joining,
    ) -> Result<(Sight, String)> {
        let Joining { name, entropy } = joining;
        let mint = Mint::new(request.as_ref());
        let content = Fields::new("join").with(&name).with(&entropy);
        let receipt = request.map(|request| request.receipt("join", content));
        let admit = move |session: &Session| {
            credentials.check_invite(session)?;
            let token = mint.token(&session.charter.salt, "join");
            let (name, entropy) = (name.clone(), entropy.clone());
            let command = Command::Join { name, token: access::hash(&token), entropy };
            Ok(Admitted { command, receipt, grant: token })
        };
        let (table, token) = self.carry_out(id, admit).await?;
        let role = access::role_of(&table.session, &access::hash(&token))?;
        Ok((Sight { table, role }, token))
    }

    /// Returns the table and the seat's new token.
    pub async fn reset_token(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        request: Option<RequestId>,
        seat: Seat,
    ) -> Result<(Arc<Table>, String)> {
        let mint = Mint::new(request.as_ref());
        let content = Fields::new("reset").with_optional(Some(seat as u64));
        let receipt = request.map(|request| request.receipt(OWNER, content));
        let admit = move |session: &Session| {
            credentials.identify(session)?.as_owner()?;
            let token = mint.token(&session.charter.salt, &format!("reset/{seat}"));
            let command = Command::ResetToken { seat, token: access::hash(&token) };
            Ok(Admitted { command, receipt, grant: token })
        };
        self.carry_out(id, admit).await
    }

    async fn carry_out<T>(
        &self,
        id: &SessionId,
        admit: impl Fn(&Session) -> Result<Admitted<T>>,
    ) -> Result<(Arc<Table>, T)> {
        const ATTEMPTS: usize = 32;
        let mut slot = self.slots.lease(id).await;
        // A commit finds out by itself that the session in memory was stale. Nothing else does.
        let mut may_be_stale = self.store.is_shared() && slot.live.is_some();
        for _ in 0..ATTEMPTS {
            let verdict = match self.attempt(&mut slot, id, &admit).await {
                Ok(Attempt::Stored(table, grant)) => return Ok((table, grant)),
                Ok(Attempt::AnsweredBefore(table, grant)) => Some(Ok((table, grant))),
                Ok(Attempt::Overtaken) => None,
                Err(refusal) => Some(Err(refusal)),
            };
            let was_stale =
                (may_be_stale || verdict.is_none()) && Box::pin(self.catch_up(&mut slot)).await?;
            match verdict {
                Some(verdict) if !was_stale => return verdict,
                _ => may_be_stale = false,
            }
        }
        Err(Reason::StoreUnavailable.because("the session keeps changing in the store"))
    }

    async fn attempt<T>(
        &self,
        slot: &mut Slot,
        id: &SessionId,
        admit: &impl Fn(&Session) -> Result<Admitted<T>>,
    ) -> Result<Attempt<T>> {
        let live = self.load(slot, id).await?;
        let Admitted { command, receipt, grant } = admit(&live.table.session)?;
        // Before any refusal: a retry must not hear "not your turn" because of its original.
        if let Some(table) = self.first_answer(live, receipt).await? {
            return Ok(Attempt::AnsweredBefore(table, grant));
        }
        let now = match self.keep_time(slot).await {
            Ok(Some(now)) => now,
            Ok(None) => return Ok(Attempt::Overtaken),
            // An owner must be able to end a session whose game cannot time it out.
            Err(_) if matches!(command, Command::Abort { .. }) => self.store.now(),
            Err(refusal) => return Err(refusal),
        };
        let stored = self.commit(slot, command, now, receipt).await?;
        Ok(stored.map_or(Attempt::Overtaken, |table| Attempt::Stored(table, grant)))
    }
}
