//! The gRPC handlers. They check and translate, and leave every decision to the hub.

mod drawings;
mod games;
mod hints;
mod input;
mod outbox;
mod output;
mod play;
mod scene;
mod sessions;
mod shared;
mod status;
mod wire;

pub use games::Games;
pub use sessions::Sessions;
pub use wire::game_service_server::GameServiceServer;
pub use wire::session_service_server::SessionServiceServer;
