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
use crate::referee::Table;

pub struct ImportOrder {
    pub game: String,
    pub format: String,
    pub data: Vec<u8>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
}

impl Hub {
    pub async fn export(&self, id: &str, who: &Credentials, format: &str) -> Result<String> {
        let history = self.read_log(id).await?.history;
        let session = history.without_rules()?.session;
        let role = who.identify(&session)?;
        let rules = self.rules_of(history.charter())?;
        let format = format.to_owned();
        aside(async move { record::export(&history, &session, &rules, role.seat(), &format).await })
            .await
    }

    /// Returns the session, and what was wrong with the file but did not stop it.
    pub async fn import(
        &self,
        caller: &Caller,
        request: Option<RequestId>,
        order: ImportOrder,
    ) -> Result<(Created, Vec<String>)> {
        let tenant = tenant_of(caller)?.to_owned();
        let mint = Mint::new(request.as_ref());
        let receipt = request.map(|id| id.receipt(&format!("import/{tenant}"), order.content()));
        let mut warnings = Vec::new();
        let first_time = async {
            let now = self.store.now();
            let (id, salt): (_, [u8; 16]) = (SessionId::new(now), rand::random());
            let provenance = Provenance {
                id: id.to_string(),
                tenant,
                public: order.public,
                labels: order.labels,
                salt: salt.into(),
                owner: access::hash(&mint.token(&salt, OWNER)),
                now,
            };
            let (games, limits) = (self.games.clone(), self.settings.limits.clone());
            let ImportOrder { game, format, data, .. } = order;
            let imported = aside(async move {
                let file = record::File { game: &game, format: &format, data: &data };
                record::import(file, provenance, &games, &limits).await
            });
            let imported = imported.await?;
            warnings = imported.warnings;
            let events = imported.history.entries().iter().map(|(_, event)| event);
            self.store_new(&imported.table.session, events, receipt).await?;
            Result::<Arc<Table>>::Ok(imported.table)
        };
        let table = match first_time.await {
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
