//! The gRPC handlers. They check requests and translate messages, and leave every decision to
//! `parlor_sessions`.

mod calls;
mod files;
mod games;
mod hints;
mod input;
mod outbox;
mod output;
mod play;
mod render_cache;
mod replies;
mod scene;
mod sessions;
mod shown_text;
mod status;
mod watch;

pub use calls::SessionsApi;
pub use games::GamesApi;
pub use replies::{Batch, Batches, PREFIX_BYTES, Rebuild, StreamedReplies, prefix};
pub use status::{ApiError, handler_failed};
