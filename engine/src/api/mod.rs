//! The gRPC handlers. They check and translate, and leave every decision to the hub.

mod games;
mod hints;
mod input;
mod output;
mod play;
mod scene;
mod sessions;
mod shared;
mod status;

pub use games::Games;
pub use sessions::Sessions;
