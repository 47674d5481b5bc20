//! Carries out each command.

mod context;
mod games;
mod list;
mod menu;
mod offers;
mod owner;
mod reach;
mod records;
mod resume;
mod script;
mod start;

use clap::CommandFactory;

pub use context::Context;

use crate::args::{Args, Command};
use crate::bench;
use crate::failure::{Failure, Result};

pub async fn run(context: &Context, command: Option<Command>) -> Result<()> {
    let command = match command {
        Some(command) => command,
        None if context.is_full_screen() => return menu::open(context).await,
        None => return Err(Failure::usage("give a command; `parlor --help` lists them")),
    };
    match command {
        Command::Games => games::list(context).await,
        Command::Rules { game } => games::rules(context, &game).await,
        Command::Play(setup) => start::play(context, setup).await,
        Command::New(setup) => start::new(context, setup).await,
        Command::Join(join) => start::join(context, join).await,
        Command::Resume(resume) => resume::resume(context, resume).await,
        Command::List(filters) if filters.public || filters.tenant => {
            list::remote(context, filters).await
        }
        Command::List(_) => list::remembered(context).await,
        Command::Show { seated, svg: false } => script::show(context, &seated).await,
        Command::Show { seated, svg: true } => script::show_svg(context, &seated).await,
        Command::Moves(seated) => script::moves(context, &seated).await,
        Command::Hint(request) => script::hint(context, request).await,
        Command::Move(request) => script::play_move(context, request).await,
        Command::Watch { seated, after: None } if context.is_full_screen() => {
            script::watch_on_screen(context, &seated).await
        }
        Command::Watch { seated, after } => script::watch(context, &seated, after).await,
        Command::Offer(offer) => offers::make(context, offer).await,
        Command::Accept(answer) => offers::answer(context, answer, true).await,
        Command::Decline(answer) => offers::answer(context, answer, false).await,
        Command::Resign { seated, whole_match } => {
            script::resign(context, &seated, whole_match).await
        }
        Command::Abort { owned, reason } => owner::abort(context, owned, reason).await,
        Command::Delete(owned) => owner::delete(context, owned).await,
        Command::ResetToken { owned, seat } => owner::reset_token(context, owned, seat).await,
        Command::Import(import) => records::import(context, import).await,
        Command::Export(export) => records::export(context, export).await,
        Command::Replay(seated) => records::replay(context, &seated).await,
        Command::Bench(options) => {
            let client = context.client_of_running(None)?;
            let game = games::find(&client, &options.game).await?;
            bench::run(&client, &game, options, context.timeout(), &context.output).await
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "parlor", &mut script);
            context.output.file(&script)
        }
    }
}
