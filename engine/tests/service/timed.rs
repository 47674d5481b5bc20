//! An engine whose time stands still until a test moves it.

use std::net::SocketAddr;
use std::ops::Deref;
use std::time::Duration;

use parlor_core::time::{Clock, Timestamp};
use parlor_store::Location;

use crate::support::*;

/// With this setting, no jump of the clock is treated as an outage.
pub const NO_OUTAGES: (&str, &str) = ("outage_after", "366d");

pub struct ManualClockEngine {
    engine: InProcess,
    clock: Clock,
    store: TestStore,
    settings: Vec<(&'static str, &'static str)>,
}

impl ManualClockEngine {
    pub async fn on(store: TestStore, settings: &[(&'static str, &'static str)]) -> Self {
        Self::start(store, Clock::manual(Timestamp(1_800_000_000_000)), settings.into()).await
    }

    async fn start(
        store: TestStore,
        clock: Clock,
        settings: Vec<(&'static str, &'static str)>,
    ) -> Self {
        let opened = store.setting.parse::<Location>().unwrap().open(clock.clone()).await.unwrap();
        Self { engine: InProcess::start(opened, &settings).await, clock, store, settings }
    }

    pub fn address(&self) -> SocketAddr {
        self.engine.address
    }

    pub fn advance_seconds(&self, seconds: f64) {
        self.clock.advance(Duration::from_secs_f64(seconds));
    }

    /// Sets the system's clock forward, or back.
    pub fn step_seconds(&self, seconds: i64) {
        self.clock.step(seconds * 1000);
    }

    pub async fn restart_after(self, seconds: f64) -> Self {
        self.engine.stop().await;
        self.clock.advance(Duration::from_secs_f64(seconds));
        Self::start(self.store, self.clock, self.settings).await
    }

    /// Waits until a public session is listed with this status. Listing does not load the session,
    /// so only its timer can have changed it.
    pub async fn until_listed_as(&self, status: pb::SessionStatus) {
        let list = pb::ListSessionsRequest { status: status.into(), ..Default::default() };
        let is_listed = async || !self.call(list.clone()).await.unwrap().sessions.is_empty();
        eventually("the session has ended by itself", is_listed).await;
    }
}

impl Deref for ManualClockEngine {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.engine
    }
}
