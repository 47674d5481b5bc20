//! The rules of a session, as opposed to those of its game. Nothing here does I/O or reads a
//! clock: a command and the time give events, and events give the next session.

mod charter;
mod command;
mod dice;
mod draft;
mod event;
mod history;
mod session;
mod table;

pub use charter::{Charter, SeatSpec, TokenHash};
pub use command::{Command, judge, open};
pub use dice::{Entropy, Seed};
pub use event::Event;
pub use history::History;
pub use session::{Session, Status};
pub use table::{Board, Frame, Table, rules_refusal};
