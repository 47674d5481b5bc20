//! The one path by which a session changes: check the token, look for an earlier answer,
//! judge, commit, publish.

use std::sync::Arc;

use super::access::{self, Mint};
use super::detach::finish_anyway;
use super::live::Live;
use super::retry::Receipt;
use super::slots::Slot;
use super::{Hub, RequestId, Role, SessionId, Sight, list, log};
use crate::digest::Fields;
use crate::error::{Reason, Result};
use crate::referee::{self, Command, Entropy, Frame, Session, Table};
use crate::store::{Append, Written};
use crate::time::Timestamp;

/// What the holder of a token asks for.
#[derive(Clone)]
pub enum Action {
    Move { text: String, expected_version: Option<u64>, entropy: Entropy },
    Resign { game_number: Option<u32> },
    Abort { reason: String },
}

impl Action {
    fn command(self, role: Role) -> Result<Command> {
        Ok(match self {
            Self::Move { text, expected_version, entropy } => {
                Command::Move { seat: role.as_seat()?, text, expected_version, entropy }
            }
            Self::Resign { game_number } => Command::Resign { seat: role.as_seat()?, game_number },
            Self::Abort { reason } => role.as_owner().map(|()| Command::Abort { reason })?,
        })
    }

    /// Stored to tell a retry from another request, so it must not change between releases.
    fn content(&self) -> Fields {
        let number = |number: Option<u64>| number.map_or(Vec::new(), |n| n.to_be_bytes().into());
        match self {
            Self::Move { text, expected_version, entropy } => {
                Fields::new("move").with(text).with(number(*expected_version)).with(entropy)
            }
            Self::Resign { game_number } => {
                Fields::new("resign").with(number(game_number.map(u64::from)))
            }
            Self::Abort { reason } => Fields::new("abort").with(reason),
        }
    }
}

pub struct Joining {
    pub invite_code: String,
    pub name: String,
    pub entropy: Entropy,
}

/// A command that the caller is allowed to give.
struct Admitted {
    command: Command,
    receipt: Option<Receipt>,
}

impl Hub {
    pub async fn act(
        self: &Arc<Self>,
        id: SessionId,
        token: String,
        request: Option<RequestId>,
        action: Action,
    ) -> Result<Sight> {
        let admit = move |session: &Session| {
            let role = access::identify(session, &token)?;
            let receipt = request.as_ref().map(|request| {
                let scope = role.seat().map_or("owner".into(), |seat| format!("seat/{seat}"));
                request.receipt(&scope, action.content())
            });
            Ok((Admitted { command: action.clone().command(role)?, receipt }, role))
        };
        let (table, role) = finish_anyway(self.clone().carry_out(id, admit)).await?;
        Ok(Sight { table, role })
    }

    /// Returns the new seat's sight and token.
    pub async fn join(
        self: &Arc<Self>,
        id: SessionId,
        request: Option<RequestId>,
        joining: Joining,
    ) -> Result<(Sight, String)> {
        let Joining { invite_code, name, entropy } = joining;
        let mint = Mint::new(request.as_ref());
        let content = Fields::new("join").with(&name).with(&entropy);
        let receipt = request.map(|request| request.receipt("join", content));
        let admit = move |session: &Session| {
            access::check_invite(session, &invite_code)?;
            let token = mint.token(&session.charter.salt, "join");
            let (name, entropy) = (name.clone(), entropy.clone());
            let command = Command::Join { name, token: access::hash(&token), entropy };
            Ok((Admitted { command, receipt }, token))
        };
        let (table, token) = finish_anyway(self.clone().carry_out(id, admit)).await?;
        let role = access::identify(&table.session, &token)?;
        Ok((Sight { table, role }, token))
    }

    async fn carry_out<T>(
        self: Arc<Self>,
        id: SessionId,
        admit: impl Fn(&Session) -> Result<(Admitted, T)>,
    ) -> Result<(Table, T)> {
        const ATTEMPTS: usize = 16;
        let mut slot = self.slots.lease(&id).await;
        for _ in 0..ATTEMPTS {
            let live = self.load(&mut slot, &id).await?;
            let (Admitted { command, receipt }, caller) = admit(&live.table.session)?;
            // Before any refusal: a retry must not hear "not your turn" because of its original.
            if let Some(table) = self.first_answer(live, receipt).await? {
                return Ok((table, caller));
            }
            let frames =
                referee::judge(&live.table, &live.rules, command, Timestamp::now()).await?;
            if let Some(table) = self.commit(&mut slot, frames, receipt).await? {
                return Ok((table, caller));
            }
        }
        Err(Reason::StoreUnavailable.because("the session keeps changing in the store"))
    }

    /// Returns the new table, or `None` if the store had moved on from the one in memory.
    async fn commit(
        &self,
        slot: &mut Slot,
        frames: Vec<Frame>,
        receipt: Option<Receipt>,
    ) -> Result<Option<Table>> {
        let (Some(live), Some(last)) = (&mut slot.live, frames.last()) else { return Ok(None) };
        match self.store.append(append(live, &frames, &last.table.session, receipt)?).await {
            Ok(Written::Stored) => {
                let table = last.table.clone();
                live.receipts.keep(receipt, table.session.version);
                live.table = table.clone();
                slot.publish(frames);
                Ok(Some(table))
            }
            // After a failure the commit may or may not be there. Only the log can tell.
            outcome => {
                slot.forget();
                Ok(outcome.map(|_conflict| None)?)
            }
        }
    }
}

fn append(live: &Live, frames: &[Frame], after: &Session, by: Option<Receipt>) -> Result<Append> {
    let before = &live.table.session;
    Ok(Append {
        key: live.key,
        expected_version: before.version,
        head: log::head(after),
        due: None,
        listing: list::changed_listing(before, after)?,
        commit: log::write_commit(frames, after.updated, by)?,
    })
}
