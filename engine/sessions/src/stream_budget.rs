//! Shares a number of open streams, such as watches, between tenants and spectators.

use parlor_core::budget::{Budget, Reservation};

use crate::Role;

pub(crate) struct StreamBudget {
    all: Budget<Holder>,
    /// Divides the spectators' share among the tenants whose sessions they follow.
    spectators: Budget<String>,
    /// What a refusal calls the streams.
    name: &'static str,
}

#[derive(PartialEq, Eq, Hash)]
enum Holder {
    /// A tenant's backend and players.
    Tenant(String),
    /// Anyone may be a spectator, so all of them together get no more than one tenant.
    Spectators,
}

/// The second is a spectator's. It is boxed, so that a seat's watch has no room for it.
pub(crate) type StreamReservation = (Reservation, Option<Box<Reservation>>);

impl StreamBudget {
    pub(crate) fn new(limit: usize, has_tenants: bool, name: &'static str) -> Self {
        let for_spectators = if has_tenants { limit - limit / 4 } else { limit };
        Self {
            all: Budget::new(limit, has_tenants),
            spectators: Budget::new(for_spectators, has_tenants),
            name,
        }
    }

    /// Counts one stream of the tenant's sessions in this role, or says why there is no room.
    pub(crate) fn reserve(&self, tenant: &str, role: Role) -> Result<StreamReservation, String> {
        let reserve = |holder| self.all.account(holder).try_reserve(1);
        let reservation = match role {
            Role::Seat(_) | Role::Owner => {
                reserve(Holder::Tenant(tenant.into())).map(|it| (it, None))
            }
            Role::Guest | Role::InvitedSpectator | Role::Spectator => {
                let among_spectators = self.spectators.account(tenant.into()).try_reserve(1);
                reserve(Holder::Spectators).zip(among_spectators.map(Box::new).map(Some))
            }
        };
        reservation.ok_or_else(|| {
            let (limit, name) = (self.all.limit(), self.name);
            match self.all.used() < limit {
                true => format!("such callers have their share of this engine's {limit} {name}"),
                false => format!("this engine has its limit of {limit} {name}"),
            }
        })
    }
}
