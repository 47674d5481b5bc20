//! Creates a session, once, however often its request arrives.

use std::collections::BTreeMap;
use std::sync::Arc;

use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{
    self, Command, Context, History, Policy, SeatSpec, Seed, SessionConfig, ShortClocks, Table,
    TimeControl,
};
use parlor_core::registry::Registry;
use parlor_core::rules::{Description, Level, MatchFormat, Options, Rules, Setup};
use parlor_core::time::Timestamp;
use parlor_store::{NewSession, SessionKey, Store};

use crate::access::tokens::{INVITE, OWNER, SPECTATOR, TokenIssuer, hash_token, seat_role};
use crate::access::{Receipt, Receipts};
use crate::live::{LiveSession, LiveSessions, id_taken};
use crate::quotas::Quotas;
use crate::random::Random;
use crate::upgrade::{check_game, respell_position};
use crate::{Caller, RequestId, SessionId};

#[derive(Clone)]
pub struct CreateRequest {
    pub game: String,
    pub options: Options,
    pub position: String,
    /// If empty, the caller holds the game's fewest seats.
    pub seats: Vec<SeatRequest>,
    pub format: Option<MatchFormat>,
    pub clock: Option<TimeControl>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
    pub policy: Policy,
}

#[derive(Clone, Default)]
pub struct SeatRequest {
    pub name: String,
    pub player_id: String,
    pub holder: SeatHolder,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum SeatHolder {
    #[default]
    Caller,
    Open,
    Bot(Level),
}

pub struct Created {
    pub table: Arc<Table>,
    /// Empty for an open seat, and for a bot's.
    pub seat_tokens: Vec<String>,
    pub owner_token: String,
    /// Empty if no seat is open.
    pub invite_code: String,
    /// Empty if the session has none.
    pub spectator_token: String,
}

/// A session's settings, before its first event.
pub(crate) struct Planned {
    pub config: SessionConfig,
    rules: Arc<dyn Rules>,
    now: Timestamp,
}

/// A session with its first events, ready to be stored.
pub(crate) struct Prepared {
    pub table: Arc<Table>,
    pub new: NewSession,
    rules: Arc<dyn Rules>,
    receipt: Option<Receipt>,
}

pub struct Creator {
    store: Arc<dyn Store>,
    games: Arc<Registry>,
    live: Arc<LiveSessions>,
    pub(crate) quotas: Quotas,
    random: Random,
}

impl Creator {
    pub(crate) fn new(
        store: Arc<dyn Store>,
        games: Arc<Registry>,
        live: Arc<LiveSessions>,
        quotas: Quotas,
        random: Random,
    ) -> Self {
        Self { store, games, live, quotas, random }
    }

    pub async fn create(
        &self,
        caller: &Caller,
        request_id: Option<RequestId>,
        request: CreateRequest,
    ) -> Result<Created> {
        let tenant = caller.tenant()?.to_owned();
        let issuer = TokenIssuer::new(request_id.as_ref(), &self.random);
        let scope = format!("create/{tenant}");
        let receipt = request_id.map(|id| id.receipt(&scope, request.fingerprint()));
        // Most requests are new, so the store is not asked about this one first. If it is a retry,
        // the store refuses it, and the original is then looked up.
        let create = async {
            let planned = self.plan(request, tenant, &issuer)?;
            self.store(self.prepare(planned, None, receipt).await?).await
        };
        let table = match create.await {
            Ok(table) => table,
            Err(refusal) => Box::pin(self.created_before(receipt)).await?.ok_or(refusal)?,
        };
        Ok(Created::new(table, &issuer))
    }

    /// If this request created a session before, the table that it was answered with.
    pub(crate) async fn created_before(
        &self,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<Table>>> {
        let Some(request) = receipt.map(|receipt| receipt.id.into_array()) else { return Ok(None) };
        let Some(id) = self.store.created_by(request).await? else { return Ok(None) };
        let id = SessionId::parse(&id)?;
        let mut slot = self.live.cache.lock(&id).await;
        let live = self.live.load_latest(&mut slot, &id).await?;
        self.live.earlier_answer(live, receipt).await
    }

    pub(crate) fn plan(
        &self,
        request: CreateRequest,
        tenant: String,
        issuer: &TokenIssuer,
    ) -> Result<Planned> {
        let rules = self.games.newest(&request.game)?;
        check_game(&*self.store, rules.description())?;
        let set_back = self.store.set_back();
        let now = Timestamp(self.store.now().0.saturating_sub(set_back));
        let id = SessionId::new(now, &self.random);
        let config = request.into_config(rules.description(), &id, tenant, issuer, &self.random)?;
        // Release 1 would refuse the token.
        let spectator = config.spectator.filter(|_| self.store.is_upgraded());
        Ok(Planned { config: SessionConfig { set_back, spectator, ..config }, rules, now })
    }

    /// A `first` command, such as a join, goes into the session's first commit.
    pub(crate) async fn prepare(
        &self,
        Planned { mut config, rules, now }: Planned,
        first: Option<Command>,
        receipt: Option<Receipt>,
    ) -> Result<Prepared> {
        if !self.store.is_upgraded() {
            Box::pin(respell_position(&mut config, &rules)).await;
        }
        let max_events = self.live.committer.timeouts().max_events;
        let (log, short_clocks) = (&History::default(), ShortClocks::Protect);
        let context = Context { rules: &Ok(rules.clone()), log, now, max_events, short_clocks };
        let mut events = referee::open(config, &context).await?;
        if let (Some(command), Some(last)) = (first, events.last()) {
            events.append(&mut Box::pin(referee::judge(&last.table, command, &context)).await?);
        }
        let table = events.last().map(|last| last.table.clone());
        let table = table.ok_or_else(|| Reason::EngineFault.because("a session has no events"))?;
        let events = events.iter().map(|applied| &applied.event);
        let new = self.live.committer.encode_new(&table.session, events, receipt)?;
        Ok(Prepared { table, new, rules, receipt })
    }

    pub(crate) async fn store(&self, prepared: Prepared) -> Result<Arc<Table>> {
        self.store_by(prepared, |new| self.store.create(new)).await?.ok_or_else(id_taken)
    }

    /// Has `write` store the session. Returns `None` if it declines to.
    pub(crate) async fn store_by<F: Future<Output = parlor_store::Result<Option<SessionKey>>>>(
        &self,
        Prepared { table, new, rules, receipt }: Prepared,
        write: impl FnOnce(NewSession) -> F,
    ) -> Result<Option<Arc<Table>>> {
        self.quotas.reserve(&new).await?;
        // Locked before the commit, so that nobody can load and change the session first.
        let mut slot = self.live.cache.lock(&SessionId::parse(&new.id)?).await;
        let Some(key) = write(new).await? else { return Ok(None) };
        self.live.committer.note_created(&table.session);
        let mut receipts = Receipts::after(0);
        receipts.insert(receipt, table.session.version);
        slot.live = Some(LiveSession::new(key, table.clone(), Ok(rules), receipts));
        Ok(Some(table))
    }
}

impl CreateRequest {
    /// This is stored to tell a retry from another request, so it must never change.
    pub(crate) fn fingerprint(&self) -> FieldHasher {
        let fields = FieldHasher::new("create")
            .with(&self.game)
            .with_pairs(self.options.iter())
            .with(&self.position)
            .with_pairs(self.labels.iter())
            .with_fixed([u8::from(self.public), self.seats.len() as u8]);
        let fields = match self.format {
            None => fields,
            Some(MatchFormat::BestOf(n)) => fields.with("best_of").with(n.to_be_bytes()),
            Some(MatchFormat::Points(n)) => fields.with("points").with(n.to_be_bytes()),
            Some(MatchFormat::Games(n)) => fields.with("games").with(n.to_be_bytes()),
        };
        let times = self.clock.iter().flat_map(|clock| {
            [clock.initial.unwrap_or(0), clock.increment, clock.delay, clock.per_move.unwrap_or(0)]
        });
        let fields = times.fold(fields, |fields, time| fields.with(time.to_be_bytes()));
        let Policy { no_hints, no_offers, invite_only, first_move } = &self.policy;
        let fields = match self.policy.is_empty() {
            true => fields,
            false => fields
                .with("policy")
                .with_fixed([u8::from(*no_hints), u8::from(*invite_only)])
                .with(Vec::from_iter(no_offers.iter().map(|&kind| kind as u8)))
                .with_fixed(first_move.unwrap_or(0).to_be_bytes()),
        };
        self.seats.iter().fold(fields, |fields, seat| {
            let fields = fields.with(&seat.name).with(&seat.player_id);
            match seat.holder {
                SeatHolder::Caller => fields.with_fixed([0]),
                SeatHolder::Open => fields.with_fixed([1]),
                SeatHolder::Bot(level) => fields.with_fixed([2]).with(level.name()),
            }
        })
    }

    fn into_config(
        mut self,
        game: &Description,
        id: &str,
        tenant: String,
        issuer: &TokenIssuer,
        random: &Random,
    ) -> Result<SessionConfig> {
        let setup = Setup::checked(game, self.seats.len(), &self.options, self.position)?;
        self.seats.resize(setup.seats, SeatRequest::default());
        let salt: [u8; 16] = random.bytes();
        let token = |role: &str| hash_token(&issuer.token(&salt, role));
        let invite =
            self.seats.iter().any(|seat| seat.holder == SeatHolder::Open).then(|| token(INVITE));
        let seats = self.seats.into_iter().enumerate().map(|(seat, request)| SeatSpec {
            name: request.name,
            player_id: request.player_id,
            token: (request.holder == SeatHolder::Caller).then(|| token(seat_role(seat))),
            bot: if let SeatHolder::Bot(level) = request.holder { Some(level) } else { None },
        });
        Ok(SessionConfig {
            start: None,
            lowest_wins: false,
            id: id.into(),
            tenant,
            game: game.id.clone(),
            setup,
            format: self.format,
            clock: self.clock,
            seats: seats.collect(),
            public: self.public,
            labels: self.labels,
            seed: Some(Seed::new(random.bytes())),
            salt: salt.into(),
            owner: token(OWNER),
            invite,
            spectator: Some(token(SPECTATOR)),
            policy: self.policy,
            pairing: None,
            set_back: 0,
        })
    }
}

impl Created {
    pub(crate) fn new(table: Arc<Table>, issuer: &TokenIssuer) -> Self {
        let config = &table.session.config;
        let token = |is_issued: bool, role: &str| {
            if is_issued { issuer.token(&config.salt, role) } else { String::new() }
        };
        let seat_tokens = (config.seats.iter().enumerate())
            .map(|(seat, spec)| token(spec.token.is_some(), seat_role(seat)))
            .collect();
        let (owner_token, invite_code) =
            (token(true, OWNER), token(config.invite.is_some(), INVITE));
        let spectator_token = token(config.spectator.is_some(), SPECTATOR);
        Self { table, seat_tokens, owner_token, invite_code, spectator_token }
    }
}
