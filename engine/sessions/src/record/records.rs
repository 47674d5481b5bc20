//! Exports stored sessions to files, and imports files as sessions.

use std::collections::BTreeMap;
use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::error::Result;
use parlor_core::referee::Table;
use parlor_core::registry::Registry;
use parlor_core::time::Timestamp;
use parlor_store::Store;

use super::export::export;
use super::import::{File, ImportLimits, ImportParams, Imported};
use crate::access::Receipt;
use crate::access::tokens::{OWNER, TokenIssuer, hash_token};
use crate::background::Background;
use crate::create::Creator;
use crate::live::LiveSessions;
use crate::log::Tail;
use crate::random::Random;
use crate::stored::LogId;
use crate::tasks::spawn_detached;
use crate::upgrade::check_game;
use crate::{Caller, Config, Created, Credentials, RequestId, Role, SessionId};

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
    background: Arc<Background>,
    random: Random,
    limits: ImportLimits,
}

impl Records {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        live: Arc<LiveSessions>,
        creator: Arc<Creator>,
        background: Arc<Background>,
        random: Random,
        config: &Config,
    ) -> Self {
        let limits =
            ImportLimits { name_chars: config.max_name_chars, events: config.max_session_events };
        Self { store, games, live, creator, background, random, limits }
    }

    pub async fn export(
        &self,
        id: SessionId,
        credentials: Credentials,
        format: String,
    ) -> Result<String> {
        let logs = self.live.logs.clone();
        let Tail { key, revision, table, .. } = logs.tail(&id).await?;
        if let role @ Role::InvitedSpectator = credentials.role_in(&table.session)? {
            return Err(role.refusal("a seat's or the owner's token"));
        }
        let config = &table.session.config;
        let (log, rules) = (LogId::of(key, revision, config), logs.rules_of(config)?);
        let write = async move {
            let history = logs.history(&log).await?;
            let session = history.for_each(|_, _| {})?;
            let role = credentials.role_in(&session)?;
            export(&history, &session, &rules, role.seat(), &format).await
        };
        self.background.run(&config.tenant, Some(&config.game), write).await
    }

    /// Returns the new session, and warnings about the file. If this future is dropped, the import
    /// stops, unless it is already being stored.
    pub async fn import(
        &self,
        caller: &Caller,
        request_id: Option<RequestId>,
        request: ImportRequest,
    ) -> Result<(Created, Vec<String>)> {
        let tenant = caller.tenant()?.to_owned();
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let scope = format!("import/{tenant}");
        let receipt = request_id.map(|id| id.receipt(&scope, request.fingerprint()));
        let attempt = self.import_new(tenant, &issuer, receipt, request).await;
        let (stored, warnings) = attempt.unwrap_or_else(|why| (Err(why), Vec::new()));
        let table = match stored {
            Ok(table) => table,
            Err(refusal) => self.creator.created_before(receipt).await?.ok_or(refusal)?,
        };
        Ok((Created::new(table, &issuer), warnings))
    }

    /// The inner error is from storing it. A retry gets that, and needs the warnings all the same.
    async fn import_new(
        &self,
        tenant: String,
        issuer: &TokenIssuer,
        receipt: Option<Receipt>,
        ImportRequest { game, format, data, public, labels }: ImportRequest,
    ) -> Result<(Result<Arc<Table>>, Vec<String>)> {
        self.creator.quotas.check_room(&tenant).await?;
        let games = self.games.clone();
        let identify = async move { File::identify(&game, &format, &data, &games) };
        let set_back = self.store.set_back();
        let (now, salt) =
            (Timestamp(self.store.now().0.saturating_sub(set_back)), self.random.bytes());
        let id = SessionId::new(now, &self.random).to_string();
        let (owner, salt) = (hash_token(&issuer.token(&salt, OWNER)), salt.into());
        let params = ImportParams {
            id,
            tenant: tenant.clone(),
            public,
            labels,
            salt,
            owner,
            now,
            set_back,
            is_shared: !self.store.is_upgraded(),
        };

        let file = self.background.run(&tenant, None, identify).await?;
        check_game(&*self.store, file.rules.description())?;
        let game = file.rules.description().id.clone();
        let (live, limits) = (self.live.clone(), self.limits);
        let play = async move {
            let Imported { history, table, warnings } = file.import(params, limits).await?;
            let events = history.entries().map(|(_, event)| event);
            Ok((live.committer.encode_new(&table.session, events, receipt)?, table, warnings))
        };
        let (new, table, warnings) = self.background.run(&tenant, Some(&game), play).await?;

        if let Err(refusal) = self.creator.quotas.reserve(&new).await {
            return Ok((Err(refusal), warnings));
        }
        let live = self.live.clone();
        let stored = spawn_detached(async move {
            let is_long = !new.earlier_commits.is_empty();
            let key = live.committer.commit_new(&table.session, new).await?;
            if is_long {
                // If this fails, the session's first reader makes the snapshots.
                _ = live.logs.make_snapshots(key, &table.session.config).await;
            }
            Ok(table)
        });
        Ok((stored.await, warnings))
    }
}
