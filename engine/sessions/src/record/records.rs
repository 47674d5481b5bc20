//! Exports stored sessions to files, and imports files as sessions.

use std::collections::BTreeMap;
use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::error::Result;
use parlor_core::registry::Registry;
use parlor_store::Store;

use super::export::export;
use super::import::{File, ImportLimits, ImportParams, import};
use crate::access::tokens::{OWNER, TokenIssuer, hash_token};
use crate::create::Creator;
use crate::live::LiveSessions;
use crate::tasks::run_blocking;
use crate::{Caller, Config, Created, Credentials, RequestId, SessionId};

pub struct ImportRequest {
    pub game: String,
    pub format: String,
    pub data: Vec<u8>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
}

impl ImportRequest {
    /// This is stored to tell a retry from another request, so it must never change.
    fn fingerprint(&self) -> FieldHasher {
        FieldHasher::new("import")
            .with(&self.game)
            .with(&self.format)
            .with(&self.data)
            .with_pairs(self.labels.iter())
            .with_fixed([u8::from(self.public)])
    }
}

pub struct Records {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    live: Arc<LiveSessions>,
    creator: Arc<Creator>,
    limits: ImportLimits,
}

impl Records {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        live: Arc<LiveSessions>,
        creator: Arc<Creator>,
        config: &Config,
    ) -> Self {
        let limits =
            ImportLimits { name_chars: config.max_name_chars, events: config.max_session_events };
        Self { store, games, live, creator, limits }
    }

    pub async fn export(
        &self,
        id: SessionId,
        credentials: Credentials,
        format: String,
    ) -> Result<String> {
        let logs = self.live.logs.clone();
        run_blocking(async move {
            let history = logs.read(&id).await?.history;
            let session = history.without_rules()?.session;
            let role = credentials.role_in(&session)?;
            let rules = logs.rules_of(history.config())?;
            export(&history, &session, &rules, role.seat(), &format).await
        })
        .await
    }

    /// Returns the new session, and warnings about the file.
    pub async fn import(
        &self,
        caller: &Caller,
        request_id: Option<RequestId>,
        request: ImportRequest,
    ) -> Result<(Created, Vec<String>)> {
        let tenant = caller.tenant()?.to_owned();
        let issuer = TokenIssuer::new(request_id.as_ref());
        let scope = format!("import/{tenant}");
        let receipt = request_id.map(|id| id.receipt(&scope, request.fingerprint()));
        let ImportRequest { game, format, data, public, labels } = request;
        let (now, salt) = (self.store.now(), rand::random::<[u8; 16]>());
        let (id, owner) =
            (SessionId::new(now).to_string(), hash_token(&issuer.token(&salt, OWNER)));
        let params = ImportParams { id, tenant, public, labels, salt: salt.into(), owner, now };

        let (games, live, limits) = (self.games.clone(), self.live.clone(), self.limits);
        let attempt = run_blocking(async move {
            let file = File { game: &game, format: &format, data: &data };
            let imported = import(file, params, &games, limits).await?;
            let events = imported.history.entries().iter().map(|(_, event)| event);
            let stored = live.committer.commit_new(&imported.table.session, events, receipt).await;
            Ok((stored.map(|_| imported.table), imported.warnings))
        });
        let (stored, warnings) = attempt.await.unwrap_or_else(|why| (Err(why), Vec::new()));
        let table = match stored {
            Ok(table) => table,
            Err(refusal) => self.creator.created_before(receipt).await?.ok_or(refusal)?,
        };
        Ok((Created::new(table, &issuer), warnings))
    }
}
