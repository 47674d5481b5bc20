//! The rules of a session, as opposed to those of its game. Nothing here does I/O or reads a
//! clock: a command and the time give events, and events give the next session.

mod absorb;
mod bots;
mod charter;
mod checks;
mod clock;
mod command;
mod dice;
mod draft;
mod event;
mod history;
mod offer;
mod series;
mod session;
mod table;
mod timer;

pub use bots::Duty;
pub use charter::{Charter, SeatSpec, TokenHash};
pub use clock::{Clocks, Millis, TimeControl};
pub use command::{Command, Context, Dictation, judge, open};
pub use dice::{Entropy, MAX_ENTROPY_BYTES, Seed};
pub use event::Event;
pub use history::{Entry, History, Line, Log, NoLog};
pub use offer::{Offer, Proposal, Wish};
pub use series::check_match_format;
pub use session::{Session, Status};
pub use table::{Board, Frame, Table, rules_refusal};
pub use timer::Patience;
