//! The gRPC handlers. They check requests and translate messages, and leave every decision to
//! `parlor_sessions`.

mod calls;
mod games;
mod hints;
mod input;
mod outbox;
mod output;
mod play;
mod render_cache;
mod scene;
mod sessions;
mod status;
mod watch;

pub use calls::SessionsApi;
pub use games::GamesApi;
pub use status::ApiError;
