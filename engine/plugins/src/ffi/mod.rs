//! The host's side of `parlor_game.h`.
//!
//! A library is trusted to follow the header: its pointers cannot be checked. All that it
//! writes or returns is.

mod advice;
mod calls;
mod describe;
mod load;
mod playout;
mod records;
mod scene;
mod sink;

pub(super) use describe::check as check_description;
pub use load::LoadError;
use parlor_abi as abi;
use parlor_core::rules::{Description, Seat, Viewer};
pub use playout::{Playout, Score};
pub use sink::interrupting_writes;

/// A loaded game. It is never unloaded: Rust libraries do not survive that reliably.
pub struct Library {
    description: Description,
    functions: Functions,
}

impl Library {
    pub fn description(&self) -> &Description {
        &self.description
    }
}

struct Functions {
    start: abi::StartFn,
    turn: abi::TurnFn,
    legal_moves: abi::QueryFn,
    apply: abi::ApplyFn,
    parse_move: abi::ParseMoveFn,
    write_move: abi::WriteMoveFn,
    write_position: abi::QueryFn,
    write_json: abi::QueryFn,
    write_board: abi::QueryFn,
    forfeit: Option<abi::QueryFn>,
    carry: Option<abi::QueryFn>,
    sample: Option<abi::ApplyFn>,
    playout: Option<abi::PlayoutFn>,
    evaluate: Option<abi::QueryFn>,
    worth: Option<abi::WorthFn>,
    advise: Option<abi::AdviseFn>,
    concessions: Option<abi::QueryFn>,
    scene: Option<abi::DrawFn>,
    read_record: Option<abi::TranslateFn>,
    write_record: Option<abi::TranslateFn>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Illegal(String),
    #[error("{0}")]
    Fault(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Actor {
    Seat(Seat),
    Chance,
}

impl Actor {
    fn code(self) -> u32 {
        match self {
            Self::Seat(seat) => seat as u32,
            Self::Chance => abi::CHANCE,
        }
    }
}

fn viewer_code(viewer: Viewer) -> u32 {
    match viewer {
        Viewer::Seat(seat) => seat as u32,
        Viewer::Spectator => abi::SPECTATOR,
        Viewer::Referee => abi::REFEREE,
    }
}
