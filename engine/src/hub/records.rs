//! Sessions out to files, and files in as sessions.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::access::{self, Mint, OWNER};
use super::create::Created;
use super::detach::aside;
use super::{Credentials, Hub, RequestId, SessionId, tenant_of};
use crate::caller::Caller;
use crate::digest::Fields;
use crate::error::Result;
use crate::record::{self, Provenance};

pub struct ImportOrder {
    pub game: String,
    pub format: String,
    pub data: Vec<u8>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
}

impl Hub {
    pub async fn export(
        self: &Arc<Self>,
        id: SessionId,
        who: Credentials,
        format: String,
    ) -> Result<String> {
        let hub = self.clone();
        aside(async move {
            let history = hub.read_log(&id).await?.history;
            let session = history.without_rules()?.session;
            let role = who.identify(&session)?;
            let rules = hub.rules_of(history.charter())?;
            record::export(&history, &session, &rules, role.seat(), &format).await
        })
        .await
    }

    /// Returns the session, and what was wrong with the file but did not stop it.
    pub async fn import(
        self: &Arc<Self>,
        caller: &Caller,
        request: Option<RequestId>,
        order: ImportOrder,
    ) -> Result<(Created, Vec<String>)> {
        let tenant = tenant_of(caller)?.to_owned();
        let mint = Mint::new(request.as_ref());
        let receipt = request.map(|id| id.receipt(&format!("import/{tenant}"), order.content()));
        let (hub, now, salt) = (self.clone(), self.store.now(), rand::random::<[u8; 16]>());
        let ImportOrder { game, format, data, public, labels } = order;
        let (id, owner) =
            (SessionId::new(now).to_string(), access::hash(&mint.token(&salt, OWNER)));
        let provenance = Provenance { id, tenant, public, labels, salt: salt.into(), owner, now };
        let first_time = aside(async move {
            let file = record::File { game: &game, format: &format, data: &data };
            let imported =
                record::import(file, provenance, &hub.games, &hub.settings.limits).await?;
            let events = imported.history.entries().iter().map(|(_, event)| event);
            let stored = hub.store_new(&imported.table.session, events, receipt).await;
            Ok((stored.map(|_| imported.table), imported.warnings))
        });
        let (stored, warnings) = first_time.await.unwrap_or_else(|why| (Err(why), Vec::new()));
        let table = match stored {
            Ok(table) => table,
            Err(refusal) => self.created_before(receipt).await?.ok_or(refusal)?,
        };
        Ok((Created::of(table, &mint), warnings))
    }
}

impl ImportOrder {
    /// Stored to tell a retry from another request, so it must not change between releases.
    fn content(&self) -> Fields {
        Fields::new("import")
            .with(&self.game)
            .with(&self.format)
            .with(&self.data)
            .with_pairs(self.labels.iter())
            .with_fixed([u8::from(self.public)])
    }
}
