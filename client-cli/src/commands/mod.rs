//! Carries out each command.

mod context;
mod games;
mod list;
mod resume;
mod script;
mod start;

pub use context::Context;

use crate::args::Command;
use crate::failure::Result;

pub async fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::Games => games::list(context).await,
        Command::Rules { game } => games::rules(context, &game).await,
        Command::Play(setup) => start::play(context, setup).await,
        Command::New(setup) => start::new(context, setup).await,
        Command::Join(join) => start::join(context, join).await,
        Command::Resume(resume) => resume::resume(context, resume).await,
        Command::List(filters) if filters.public => list::public(context, filters).await,
        Command::List(_) => list::remembered(context).await,
        Command::Show(seated) => script::show(context, &seated).await,
        Command::Moves(seated) => script::moves(context, &seated).await,
        Command::Move(request) => script::play_move(context, request).await,
        Command::Watch { seated, after } => script::watch(context, &seated, after).await,
        Command::Resign(seated) => script::resign(context, &seated).await,
        Command::Abort { owned, reason } => script::abort(context, owned, reason).await,
        Command::Delete(owned) => script::delete(context, owned).await,
    }
}
