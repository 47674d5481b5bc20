//! Limits the number of open watches and feeds, with a fair share for each tenant.

use std::sync::Arc;

use parlor_core::budget::{Budget, Reservation};
use parlor_core::error::{Limit, Reason, Result};
use parlor_core::metrics::GaugeGuard;

use crate::metrics::WATCHERS;
use crate::{Config, Role};

/// Clones share one count.
#[derive(Clone)]
pub(crate) struct WatcherLimit {
    all: Arc<Budget<Holder>>,
    /// Divides the spectators' share among the tenants whose sessions they watch.
    spectators: Arc<Budget<String>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Holder {
    /// A tenant's backend and players.
    Tenant(String),
    /// Anyone may be a spectator, so all of them together get no more than one tenant.
    Spectators,
}

pub(crate) struct WatcherPermit {
    _reservations: (Reservation, Option<Reservation>),
    _gauge: GaugeGuard,
}

impl WatcherLimit {
    pub(crate) fn new(&Config { max_watchers, has_tenants, .. }: &Config) -> Self {
        let for_spectators =
            if has_tenants { max_watchers - max_watchers / 4 } else { max_watchers };
        Self {
            all: Arc::new(Budget::new(max_watchers, has_tenants)),
            spectators: Arc::new(Budget::new(for_spectators, has_tenants)),
        }
    }

    /// Counts one who watches the tenant's sessions in this role.
    pub(crate) fn acquire(&self, tenant: &str, role: Role) -> Result<WatcherPermit> {
        let reserve = |holder| self.all.account(holder).try_reserve(1);
        let reservations = match role {
            Role::Seat(_) | Role::Owner => {
                reserve(Holder::Tenant(tenant.into())).map(|it| (it, None))
            }
            Role::Guest | Role::InvitedSpectator | Role::Spectator => {
                let among_spectators = self.spectators.account(tenant.into()).try_reserve(1);
                reserve(Holder::Spectators).zip(among_spectators.map(Some))
            }
        };
        let _reservations = reservations.ok_or_else(|| {
            let limit = self.all.limit();
            let why = match self.all.used() < limit {
                true => format!("such callers have their share of this engine's {limit} watchers"),
                false => format!("this engine has its limit of {limit} watchers"),
            };
            Reason::LimitExceeded.because(why).with_limit(Limit::Watchers)
        })?;
        Ok(WatcherPermit { _reservations, _gauge: GaugeGuard::new(&WATCHERS) })
    }
}
