//! Opens a session, once, however often the request arrives.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::access::{self, INVITE, Mint, OWNER, seat_role};
use super::live::Live;
use super::retry::{Receipt, Receipts};
use super::{Hub, RequestId, SessionId, list, log, tenant_of};
use crate::caller::Caller;
use crate::digest::Fields;
use crate::error::{Reason, Result};
use crate::metrics;
use crate::referee::{
    self, Charter, Context, Event, NoLog, SeatSpec, Seed, Session, Table, TimeControl,
};
use crate::rules::{Description, Level, MatchFormat, Options, Setup};
use crate::store::{NewSession, SessionKey};

pub struct SessionOrder {
    pub game: String,
    pub options: Options,
    pub position: String,
    /// If empty, the caller holds the game's fewest seats.
    pub seats: Vec<SeatOrder>,
    pub format: Option<MatchFormat>,
    pub clock: Option<TimeControl>,
    pub public: bool,
    pub labels: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
pub struct SeatOrder {
    pub name: String,
    pub player_id: String,
    pub holder: Holder,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Holder {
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
}

impl Hub {
    pub async fn create(
        &self,
        caller: &Caller,
        request: Option<RequestId>,
        order: SessionOrder,
    ) -> Result<Created> {
        let tenant = tenant_of(caller)?.to_owned();
        let mint = Mint::new(request.as_ref());
        let receipt = request.map(|id| id.receipt(&format!("create/{tenant}"), order.content()));
        // Trying first spares a new request the lookup. A retry then fails, one way or another,
        // and finds its original.
        let table = match self.open(order, tenant, &mint, receipt).await {
            Ok(table) => table,
            Err(refusal) => Box::pin(self.created_before(receipt)).await?.ok_or(refusal)?,
        };
        Ok(Created::of(table, &mint))
    }

    async fn open(
        &self,
        order: SessionOrder,
        tenant: String,
        mint: &Mint,
        receipt: Option<Receipt>,
    ) -> Result<Arc<Table>> {
        let rules = self.games.newest(&order.game)?;
        let now = self.store.now();
        let id = SessionId::new(now);
        let charter = order.into_charter(rules.description(), &id, tenant, mint)?;
        let (rules, max_events) = (Ok(rules), self.settings.limits.session_events);
        let context = Context { rules: &rules, log: &NoLog, now, max_events };
        let frames = referee::open(charter, &context).await?;
        let table = frames.last().map(|frame| frame.table.clone());
        let table = table.ok_or_else(|| Reason::EngineFault.because("a session has no events"))?;
        self.reserve_session(&table.session.charter.tenant).await?;

        // Held from before the commit, so that nobody loads and changes the session first.
        let mut slot = self.slots.lease(&id).await;
        let events = frames.iter().map(|frame| &frame.event);
        let key = self.store_new(&table.session, events, receipt).await?;
        let mut receipts = Receipts::default();
        receipts.keep(receipt, table.session.version);
        slot.live = Some(Live::new(key, table.clone(), rules, receipts));
        self.bots.rouse(&table.session);
        Ok(table)
    }

    pub(super) async fn store_new(
        &self,
        session: &Session,
        events: impl Iterator<Item = &Event>,
        receipt: Option<Receipt>,
    ) -> Result<SessionKey> {
        let charter = &session.charter;
        let new = NewSession {
            id: charter.id.clone(),
            tenant: charter.tenant.clone(),
            request: receipt.map(|receipt| receipt.id.into_array()),
            game: charter.game.clone(),
            rules_version: charter.setup.rules_version,
            public: charter.public,
            tags: list::tags(charter),
            listing: list::listing(session)?,
            head: log::head(session),
            due: self.due(session),
            commit: log::write_commit(events, session.updated, receipt)?,
        };
        let taken = || Reason::StoreUnavailable.because("the new session's id was taken");
        let key = self.store.create(new).await?.ok_or_else(taken)?;
        metrics::events_stored(session.version as usize);
        Ok(key)
    }

    pub(super) async fn created_before(
        &self,
        receipt: Option<Receipt>,
    ) -> Result<Option<Arc<Table>>> {
        let Some(request) = receipt.map(|receipt| receipt.id.into_array()) else { return Ok(None) };
        let Some(id) = self.store.created_by(request).await? else { return Ok(None) };
        let id = SessionId::parse(&id)?;
        let mut slot = self.slots.lease(&id).await;
        let live = self.fresh(&mut slot, &id).await?;
        self.first_answer(live, receipt).await
    }
}

impl SessionOrder {
    /// Stored to tell a retry from another request, so it must not change between releases.
    fn content(&self) -> Fields {
        let fields = Fields::new("create")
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
        self.seats.iter().fold(fields, |fields, seat| {
            let fields = fields.with(&seat.name).with(&seat.player_id);
            match seat.holder {
                Holder::Caller => fields.with_fixed([0]),
                Holder::Open => fields.with_fixed([1]),
                Holder::Bot(level) => fields.with_fixed([2]).with(level.name()),
            }
        })
    }

    fn into_charter(
        mut self,
        game: &Description,
        id: &str,
        tenant: String,
        mint: &Mint,
    ) -> Result<Charter> {
        let setup = Setup::checked(game, self.seats.len(), &self.options, self.position)?;
        self.seats.resize(setup.seats, SeatOrder::default());
        let salt: [u8; 16] = rand::random();
        let token = |role: &str| access::hash(&mint.token(&salt, role));
        let invite =
            self.seats.iter().any(|seat| seat.holder == Holder::Open).then(|| token(INVITE));
        let seats = self.seats.into_iter().enumerate().map(|(seat, order)| SeatSpec {
            name: order.name,
            player_id: order.player_id,
            token: (order.holder == Holder::Caller).then(|| token(seat_role(seat))),
            bot: if let Holder::Bot(level) = order.holder { Some(level) } else { None },
        });
        Ok(Charter {
            id: id.into(),
            tenant,
            game: game.id.clone(),
            setup,
            format: self.format,
            clock: self.clock,
            seats: seats.collect(),
            public: self.public,
            labels: self.labels,
            seed: Some(Seed::new(rand::random())),
            salt: salt.into(),
            owner: token(OWNER),
            invite,
        })
    }
}

impl Created {
    pub(super) fn of(table: Arc<Table>, mint: &Mint) -> Self {
        let charter = &table.session.charter;
        let token = |is_issued: bool, role: &str| {
            if is_issued { mint.token(&charter.salt, role) } else { String::new() }
        };
        let seat_tokens = (charter.seats.iter().enumerate())
            .map(|(seat, spec)| token(spec.token.is_some(), seat_role(seat)))
            .collect();
        let (owner_token, invite_code) =
            (token(true, OWNER), token(charter.invite.is_some(), INVITE));
        Self { table, seat_tokens, owner_token, invite_code }
    }
}
