//! Clients that behave as the manual tells them to, and record all that they send and get.

mod feed;
mod fleet;
mod party;
mod play_stream;
mod player;
mod stage;
mod watcher;

pub use feed::follow_feed;
pub use fleet::{Fleet, Route};
pub use party::{Party, clocked};
pub use player::{Temper, keep_playing};
pub use stage::Stage;
