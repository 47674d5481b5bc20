//! Clients that behave as the manual tells them to, and record all that they send and get.

mod balancer;
mod driver;
mod eraser;
mod feed;
mod play_stream;
mod player;
mod seeker;
mod shared;
mod watcher;

pub use balancer::{LoadBalancer, Route};
pub use driver::{SessionDriver, with_clock};
pub use eraser::keep_erasing;
pub use feed::follow_feed;
pub use player::{Behaviour, keep_playing};
pub use seeker::keep_finding;
pub use shared::SharedState;
