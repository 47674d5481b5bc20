//! The bots' minds, lent to callers.

use std::num::NonZeroU32;
use std::sync::Arc;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use super::turn::{MOST_THINKING_TIME, from_here};
use crate::caller::Caller;
use crate::error::{Reason, Result};
use crate::hub::{Credentials, Hub, SessionId, Sight, tenant_of};
use crate::referee::rules_refusal;
use crate::rules::{Advice, Level, Mind, Rules, RulesError, Script, Seat};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Asker {
    Session(SessionId),
    Tenant(String),
}

pub struct HintRates {
    rate: NonZeroU32,
    buckets: DefaultKeyedRateLimiter<Asker>,
}

impl HintRates {
    pub fn new(rate: NonZeroU32) -> Self {
        /// A bucket counts in nanoseconds.
        const HIGHEST: NonZeroU32 = NonZeroU32::new(1_000_000_000).unwrap();
        Self { rate, buckets: RateLimiter::keyed(Quota::per_second(rate.min(HIGHEST))) }
    }

    pub fn forget_idle(&self) {
        self.buckets.retain_recent();
    }

    fn spend(&self, asker: &Asker) -> Result<()> {
        self.buckets.check_key(asker).map_err(|_| {
            Reason::RateLimited
                .because(format!("more than {} hints a second (max_hint_rate)", self.rate))
        })
    }
}

impl Hub {
    /// For the token's seat, from what it may know. Also returns the version that was looked at.
    pub async fn hint(
        &self,
        id: &SessionId,
        credentials: &Credentials,
        level: Level,
    ) -> Result<(Advice, u64)> {
        let Sight { table, role } = self.get(id, credentials).await?;
        let (session, seat) = (&table.session, role.as_seat()?);
        session.check_turn(seat)?;
        let board =
            table.board.as_ref().ok_or(Reason::EngineFault.because("no game is in play"))?;
        self.bots.hint_rates.spend(&Asker::Session(id.clone()))?;
        let advice =
            self.suggest(board.rules.clone(), from_here(session, board), Some(seat), level);
        let refused = |error| rules_refusal(board.rules.description(), error);
        Ok((advice.await?.map_err(refused)?, session.version))
    }

    /// For the lowest seat that may move after the script. The inner error is the game's.
    pub async fn hint_after(
        &self,
        caller: &Caller,
        rules: Arc<dyn Rules>,
        script: Script,
        level: Level,
    ) -> Result<Result<Advice, RulesError>> {
        self.bots.hint_rates.spend(&Asker::Tenant(tenant_of(caller)?.into()))?;
        self.suggest(rules, script, None, level).await
    }

    async fn suggest(
        &self,
        rules: Arc<dyn Rules>,
        script: Script,
        seat: Option<Seat>,
        level: Level,
    ) -> Result<Result<Advice, RulesError>> {
        let mind = Mind { level, time: MOST_THINKING_TIME, noise: rand::random() };
        let place = self.bots.pool.place_for_hint().await?;
        Ok(place.run(async move { rules.suggest(script, seat, mind).await }).await)
    }
}
