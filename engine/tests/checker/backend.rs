//! Builds the requests that a tenant's backend sends with its key alone.

use parlor_proto::v1 as pb;

use super::{Operation, Ruling};

pub struct Backend {
    pub session_id: String,
    pub request_id: String,
}

macro_rules! request {
    ($backend:ident, $kind:ident $(, $field:ident: $value:expr)*) => {
        pb::$kind {
            session_id: $backend.session_id,
            request_id: $backend.request_id,
            $($field: $value,)*
            ..Default::default()
        }
    };
}

impl Backend {
    pub fn adjudicate(self, winners: Vec<u32>) -> Operation {
        Operation::Rule(Ruling::Adjudicate(
            request!(self, AdjudicateSessionRequest, winners: winners, reason: "ruled".into()),
        ))
    }

    pub fn adjust_clock(self, seat: u32, millis: i32) -> Operation {
        let add = prost_types::Duration {
            seconds: (millis / 1000).into(),
            nanos: millis % 1000 * 1_000_000,
        };
        Operation::Rule(Ruling::AdjustClock(
            request!(self, AdjustClockRequest, seat: seat, add: Some(add)),
        ))
    }

    pub fn pause(self) -> Operation {
        Operation::Rule(Ruling::Pause(request!(self, PauseSessionRequest)))
    }

    pub fn resume(self) -> Operation {
        Operation::Rule(Ruling::Resume(request!(self, ResumeSessionRequest)))
    }

    pub fn replace(self, seat: u32) -> Operation {
        let name = self.request_id.clone();
        Operation::Rule(Ruling::Replace(
            request!(self, ReplaceSeatRequest, seat: seat, name: name.clone(), player_id: name),
        ))
    }

    pub fn leave(self, seat_token: String) -> Operation {
        Operation::Leave(request!(self, LeaveSessionRequest, seat_token: seat_token))
    }

    pub fn rematch(self, seat: u32) -> Operation {
        Operation::Rematch(request!(self, RematchRequest, as_seat: Some(seat)))
    }
}
