//! What a caller of `FindSession` asks for.

use parlor_core::digest::FieldHasher;
use parlor_core::error::{Reason, Result};
use parlor_core::referee::{Command, Entropy, Person, SeatChoice, SessionConfig};
use parlor_core::rules::{Description, MAX_SEATS};

use crate::access::Receipt;
use crate::access::tokens::{TokenIssuer, hash_token};
use crate::{CreateRequest, SeatHolder, SeatRequest};

const FEWEST_SEATS: usize = 2;

pub struct FindRequest {
    /// The table to open if none is waiting. Its seats are ignored.
    pub table: CreateRequest,
    /// 0 means the fewest that the game allows, but at least two.
    pub seat_count: usize,
    pub pool: String,
    pub name: String,
    pub player_id: String,
}

impl FindRequest {
    /// This is stored to tell a retry from another request, so it must never change.
    pub(super) fn fingerprint(&self) -> FieldHasher {
        let fields =
            self.table.fingerprint().with("find").with_optional(Some(self.seat_count as u64));
        fields.with(&self.pool).with(&self.name).with(&self.player_id)
    }

    /// The table with all its seats open.
    pub(super) fn empty_table(&self, game: &Description) -> Result<CreateRequest> {
        let count = match self.seat_count {
            0 => FEWEST_SEATS.max(*game.seats.start()),
            count @ FEWEST_SEATS..=MAX_SEATS => count,
            _ => Err(Reason::InvalidField
                .because(format!("seat_count must be 0, or from {FEWEST_SEATS} to {MAX_SEATS}")))?,
        };
        let open = SeatRequest { holder: SeatHolder::Open, ..SeatRequest::default() };
        Ok(CreateRequest { seats: vec![open; count], ..self.table.clone() })
    }
}

/// One call, from its first look into the pool until it has a seat.
pub(super) struct Seeker {
    pub tenant: String,
    pub request: FindRequest,
    pub receipt: Option<Receipt>,
    pub issuer: TokenIssuer,
}

impl Seeker {
    pub(super) fn token(&self, config: &SessionConfig) -> String {
        self.issuer.token(&config.salt, "find")
    }

    pub(super) fn join(&self, config: &SessionConfig) -> Command {
        let FindRequest { name, player_id, .. } = &self.request;
        let token = hash_token(&self.token(config));
        let person = Person { name: name.clone(), player_id: player_id.clone(), token };
        Command::Join { seat: SeatChoice::First, person, entropy: Entropy::new() }
    }
}
