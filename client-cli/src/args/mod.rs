//! The command line. The doc comments in these modules are the text of `--help`.

mod bench;
mod clock;
mod list;
mod owner;
mod sessions;
mod setup;
mod study;
mod values;

use std::path::PathBuf;
use std::time::Duration;

use clap::{Parser, Subcommand};
use clap_complete::Shell;

pub use bench::{Bench, Detail, Transport};
#[cfg(test)]
pub use clock::parse as parse_clock;
pub use list::{Changes, List};
pub use owner::{Adjudicate, AdjustClock, OwnerArgs, ReplaceSeat};
pub use sessions::{
    Answer, ChosenSeats, Export, Hint, Import, Join, Leave, Move, Offer, Rematch, Resume, SeatArgs,
};
pub use setup::Setup;
pub use study::{Analyse, MovePlace, Replay, Review};
pub use values::{duration_or_zero, to_map};

use crate::remote::Address;

const BOTS: [&str; 3] = ["random", "casual", "strong"];

/// Play Parlor games from a terminal or a script. With no command, open a menu
#[derive(Parser)]
#[command(name = "parlor", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The engine: HOST:PORT, https://HOST:PORT, a host or a port [default: the session's own, else
    /// $PARLOR_SERVER, else 127.0.0.1:50051]
    #[arg(long, global = true, value_name = "ADDR")]
    pub server: Option<Address>,
    /// Print one JSON object per line
    #[arg(long, global = true)]
    pub json: bool,
    /// Keep to plain lines in a terminal, as for a screen reader
    #[arg(long, global = true)]
    pub plain: bool,
    /// With --plain, stay after the end of a game, to review it, go back or play again
    #[arg(long, global = true)]
    pub stay: bool,
    /// How long to keep trying the engine, such as 30 or 500ms [default: 10s]
    #[arg(long, global = true, value_name = "TIME", value_parser = values::duration)]
    pub timeout: Option<Duration>,
    /// An API key, never sent to a server that only an invite names [default: $PARLOR_KEY]
    #[arg(long, global = true)]
    pub key: Option<String>,
    /// Trust these authorities (PEM) instead of the system's [default: $PARLOR_CA]
    #[arg(long, global = true, value_name = "FILE")]
    pub ca: Option<PathBuf>,
    /// A client certificate (PEM), for mutual TLS [default: $PARLOR_CERT]
    #[arg(long, global = true, value_name = "FILE")]
    pub cert: Option<PathBuf>,
    /// Its private key (PEM) [default: $PARLOR_CERT_KEY]
    #[arg(long, global = true, value_name = "FILE")]
    pub cert_key: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the engine's games
    Games,
    /// Explain a game: its rules, notation and options
    Rules {
        /// The game, or the start of its name
        game: String,
    },
    /// Start a game and play it
    Play(Setup),
    /// Take an open seat and play
    Join(Join),
    /// Carry on with a session
    Resume(Resume),
    /// Play an ended session again, or answer another player who asked to
    Rematch(Rematch),
    /// Leave or cancel a table before play begins, or decline an invite
    Leave(Leave),
    /// Print a link with which others can watch a session that you started
    Share {
        /// The session's id, or its start or end
        session: String,
    },
    /// List your sessions, your tenant's or the public ones
    List(List),
    /// List your tenant's sessions that have changed since a cursor
    Changes(Changes),
    /// Start a session and print its id
    New(Setup),
    /// Show a session's board
    Show {
        #[command(flatten)]
        seat_args: SeatArgs,
        /// Print it as an SVG picture
        #[arg(long, conflicts_with = "json")]
        svg: bool,
    },
    /// List the legal moves
    Moves(SeatArgs),
    /// Ask a bot what it would play
    Hint(Hint),
    /// Play one move
    Move(Move),
    /// Follow a session until it ends
    Watch {
        #[command(flatten)]
        seat_args: SeatArgs,
        /// Print the events after this version; 0 replays the whole session
        #[arg(long, value_name = "N")]
        after: Option<u64>,
        /// Also print who is connected, whenever that changes
        #[arg(long)]
        connected: bool,
    },
    /// Propose a draw, a takeback or a concession
    Offer(Offer),
    /// Accept the open offer
    Accept(Answer),
    /// Decline the open offer, or withdraw your own
    Decline(Answer),
    /// Give up the game
    Resign {
        #[command(flatten)]
        seat_args: SeatArgs,
        /// Give up the whole match
        #[arg(long = "match")]
        whole_match: bool,
    },
    /// Call off a session that you started, with no winner
    Abort {
        #[command(flatten)]
        owner_args: OwnerArgs,
        /// Why, for the players to read
        #[arg(long)]
        reason: Option<String>,
    },
    /// End a session that you started, with the result that you name
    Adjudicate(Adjudicate),
    /// Give a seat time, or take some away
    AdjustClock(AdjustClock),
    /// Stop play and the clocks in a session that you started
    Pause(OwnerArgs),
    /// Let a paused session go on
    Unpause(OwnerArgs),
    /// Hand a seat to a bot, or to another person and print their token
    ReplaceSeat(ReplaceSeat),
    /// Remove a player's name and id from all your tenant's sessions, for good
    ErasePlayer {
        /// Your backend's id for the player
        player_id: String,
    },
    /// Erase an ended session that you started
    Delete(OwnerArgs),
    /// Replace a seat's lost or leaked token, and print the new one
    ResetToken {
        #[command(flatten)]
        owner_args: OwnerArgs,
        /// The seat, counting from 0
        #[arg(long, value_name = "N")]
        seat: u32,
    },
    /// Store a file as a session, and print its id
    Import(Import),
    /// Write a session as a file
    Export(Export),
    /// Step through a session or a match file
    Replay(Replay),
    /// List each player's error rate and worst mistakes, in a session or a match file
    Review(Review),
    /// Rank the moves of a position, such as a GNU ID or an XGID
    #[command(visible_alias = "analyze")]
    Analyse(Analyse),
    /// Measure an engine's speed
    Bench(Bench),
    /// Print a shell's completion script
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}
