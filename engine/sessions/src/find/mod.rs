//! `FindSession`: takes a seat at the oldest table of a pool that can be found, or else opens one.
//!
//! The store opens a table only if none can be found at that moment, and gives each request one seat
//! at most. A caller that loses either race looks again.

mod pool;
mod request;

use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::{Reason, Refusal, Result};
use parlor_core::referee::{Pairing, Table};
use parlor_core::registry::Registry;
use parlor_store::{Hash, SessionKey, Store, TableSearch};
pub(crate) use pool::waiting_in;
use pool::{PoolLocks, pool_hash};
pub use request::FindRequest;
use request::Seeker;

use crate::access::role_of_token;
use crate::access::tokens::{TokenIssuer, hash_token};
use crate::create::Planned;
use crate::live::{LiveSession, LiveSessions};
use crate::presence::Presence;
use crate::random::Random;
use crate::stored::{damaged, player_tag};
use crate::{Caller, Creator, RequestId, SessionId, SessionView};

/// A table can be found for this long even if nobody at it is connected.
const NEW_TABLE_TIME: Duration = Duration::from_secs(10);
/// How long a caller waits for those ahead of it in its pool.
const MAX_WAIT: Duration = Duration::from_secs(30);
/// How many tables a caller may pass over, or lose to callers on other replicas.
const MAX_ATTEMPTS: usize = 1024;

pub struct Finder {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    live: Arc<LiveSessions>,
    creator: Arc<Creator>,
    presence: Arc<Presence>,
    random: Random,
    locks: PoolLocks,
}

enum Attempt {
    Seated(Arc<Table>),
    /// Another call came first, which may have been a copy of this one.
    Lost,
    /// The table cannot be given to this caller.
    Unfit,
}

impl Finder {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        live: Arc<LiveSessions>,
        creator: Arc<Creator>,
        presence: Arc<Presence>,
        random: Random,
    ) -> Self {
        Self { store, games, live, creator, presence, random, locks: PoolLocks::default() }
    }

    /// Returns the seat's view and token. The caller must run this future to its end.
    pub async fn find(
        &self,
        caller: &Caller,
        request_id: Option<RequestId>,
        request: FindRequest,
    ) -> Result<(SessionView, String)> {
        let tenant = caller.tenant()?.to_owned();
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let receipt =
            request_id.map(|id| id.receipt(&format!("find/{tenant}"), request.fingerprint()));
        let seeker = Seeker { tenant, request, receipt, issuer };
        let table = match self.earlier_answer(&seeker).await? {
            Some(table) => table,
            None => match self.take_or_open(&seeker).await {
                Ok(table) => table,
                // A copy of this call may have taken the last of the quota meanwhile.
                Err(refusal) => self.earlier_answer(&seeker).await?.ok_or(refusal)?,
            },
        };
        let token = seeker.token(&table.session.config);
        let role = role_of_token(&table.session, &hash_token(&token))?;
        Ok((SessionView { table, role }, token))
    }

    /// If the request has taken a seat, the table that it was answered with.
    async fn earlier_answer(&self, seeker: &Seeker) -> Result<Option<Arc<Table>>> {
        let Some(receipt) = seeker.receipt else { return Ok(None) };
        let Some(id) = self.store.found_by(receipt.id.into_array()).await? else { return Ok(None) };
        let id = SessionId::parse(&id)?;
        let mut slot = self.live.cache.lock(&id).await;
        let live = self.live.load_latest(&mut slot, &id).await?;
        let table = self.live.earlier_answer(live, Some(receipt)).await?;
        table.map(Some).ok_or_else(|| damaged("index of requests"))
    }

    async fn take_or_open(&self, seeker: &Seeker) -> Result<Arc<Table>> {
        let pool = pool_hash(&self.plan(seeker)?.config, &seeker.request.pool);
        let _turn =
            tokio::time::timeout(MAX_WAIT, self.locks.lock(pool)).await.map_err(|_| busy())?;
        let mut skipped = Vec::new();
        for _ in 0..MAX_ATTEMPTS {
            let search = self.search(seeker, pool, &skipped);
            let oldest = self.store.oldest_table(search.clone()).await?;
            let attempt = match &oldest {
                None => self.open(seeker, search).await?,
                Some((_, id)) => match self.join(seeker, &search, id).await {
                    Err(refusal) if is_only_about_the_table(&refusal) => Attempt::Unfit,
                    attempt => attempt?,
                },
            };
            match attempt {
                Attempt::Seated(table) => return Ok(table),
                Attempt::Unfit => skipped.extend(oldest.map(|(key, _)| key)),
                Attempt::Lost => {
                    if let Some(table) = self.earlier_answer(seeker).await? {
                        return Ok(table);
                    }
                }
            }
        }
        Err(busy())
    }

    fn search(&self, seeker: &Seeker, pool: Hash, skipped: &[SessionKey]) -> TableSearch {
        let player_id = &seeker.request.player_id;
        TableSearch {
            pool,
            opened_after: self.store.now().before(NEW_TABLE_TIME),
            watched_here: self.presence.watched_in(pool),
            reported_after: self.presence.reported_after(),
            player: (!player_id.is_empty()).then(|| player_tag(player_id)),
            skipped: skipped.into(),
        }
    }

    fn plan(&self, seeker: &Seeker) -> Result<Planned> {
        let Seeker { tenant, request, .. } = seeker;
        let table = request.empty_table(self.games.newest(&request.table.game)?.description())?;
        // The owner's token is made from random bytes that are then forgotten, so nobody has it.
        let mut planned =
            self.creator.plan(table, tenant.clone(), &TokenIssuer::new(None, &self.random))?;
        (planned.config.invite, planned.config.spectator) = (None, None);
        planned.config.pairing = Some(Pairing::Pool(request.pool.clone()));
        Ok(planned)
    }

    async fn open(&self, seeker: &Seeker, search: TableSearch) -> Result<Attempt> {
        let planned = self.plan(seeker)?;
        let join = seeker.join(&planned.config);
        let prepared = self.creator.prepare(planned, Some(join), seeker.receipt).await?;
        let opened = self.creator.store_by(prepared, |new| self.store.open_table(search, new));
        Ok(opened.await?.map_or(Attempt::Lost, Attempt::Seated))
    }

    async fn join(&self, seeker: &Seeker, search: &TableSearch, id: &str) -> Result<Attempt> {
        let id = SessionId::parse(id)?;
        let mut slot = self.live.cache.lock(&id).await;
        self.live.load_latest(&mut slot, &id).await?;
        let Some(now) = self.live.apply_timeouts(&mut slot).await? else {
            return Ok(Attempt::Lost);
        };
        let live = self.live.load(&mut slot, &id).await?;
        if !self.is_fit(live, seeker, search).await? {
            return Ok(Attempt::Unfit);
        }
        let join = seeker.join(&live.table.session.config);
        let append = |append| match seeker.receipt {
            Some(receipt) => self.store.take_seat(append, receipt.id.into_array()),
            None => self.store.append(append),
        };
        let commit = self.live.committer.commit_by(&mut slot, join, now, seeker.receipt, append);
        if let Some(table) = commit.await? {
            return Ok(Attempt::Seated(table));
        }
        // If the store has nothing new, the table may be damaged. Loading it again finds out.
        if !self.live.catch_up(&mut slot).await? {
            slot.clear();
        }
        Ok(Attempt::Lost)
    }

    /// The store's indexes have no checksums and may be behind, so the session must confirm them.
    async fn is_fit(
        &self,
        live: &LiveSession,
        seeker: &Seeker,
        search: &TableSearch,
    ) -> Result<bool> {
        let (session, player_id) = (&live.viewable()?.session, &seeker.request.player_id);
        let is_seated =
            !player_id.is_empty() && session.players.iter().any(|it| it.player_id == *player_id);
        // The owner may have handed a seat to a bot, which is not whom the caller is looking for.
        let has_bot = session.players.iter().any(|it| it.bot.is_some());
        if waiting_in(session) != Some(search.pool) || is_seated || has_bot {
            return Ok(false);
        }
        Ok(session.config.store_time(session.created) > search.opened_after
            || !self.presence.connected(live.key, session).await?.is_empty())
    }
}

/// One table that is gone, damaged, full of events or without its rules must not close its pool.
fn is_only_about_the_table(refusal: &Refusal) -> bool {
    use Reason::{DataLoss, LimitExceeded, RulesUnavailable, SessionNotFound};
    matches!(refusal.reason, SessionNotFound | DataLoss | LimitExceeded | RulesUnavailable)
}

fn busy() -> Refusal {
    Reason::Overloaded.because("too many callers are looking for a game in this pool at once")
}
