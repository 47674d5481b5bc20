//! The command line. The comments here are its help.

use std::collections::BTreeMap;
use std::time::Duration;

use clap::{Parser, Subcommand, ValueEnum};
use parlor_proto::v1::SessionStatus;

use crate::failure::{Failure, Result};
use crate::remote::Address;

/// Play Parlor games from a terminal or a script
#[derive(Parser)]
#[command(name = "parlor", version)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The engine: HOST:PORT, a host or a port [default: the session's own, else
    /// $PARLOR_SERVER, else 127.0.0.1:50051]
    #[arg(long, global = true, value_name = "ADDR")]
    pub server: Option<Address>,
    /// Print one JSON object per line
    #[arg(long, global = true)]
    pub json: bool,
    /// How long to keep trying the engine, such as 30 or 500ms [default: 10s]
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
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
    /// List your sessions, or the public ones
    List(List),
    /// Start a session and print its id
    New(Setup),
    /// Show a session's board
    Show(Seated),
    /// List the legal moves
    Moves(Seated),
    /// Play one move
    Move(Move),
    /// Print a session's events until it ends
    Watch {
        #[command(flatten)]
        seated: Seated,
        /// Begin after this version; 0 replays the whole session
        #[arg(long, value_name = "N")]
        after: Option<u64>,
    },
    /// Give up
    Resign(Seated),
    /// Call off a session that you started, with no winner
    Abort {
        #[command(flatten)]
        owned: Owned,
        /// Why, for the players to read
        #[arg(long)]
        reason: Option<String>,
    },
    /// Erase an ended session that you started
    Delete(Owned),
}

#[derive(clap::Args)]
pub struct Setup {
    /// The game, or the start of its name
    pub game: String,
    /// Hold the first seat, leave the rest open and print an invite
    #[arg(long)]
    pub invite: bool,
    /// Set one of the game's options
    #[arg(short, long = "option", value_name = "KEY=VALUE", value_parser = pair)]
    pub options: Vec<Pair>,
    /// Begin from this position, in the game's notation
    #[arg(long, allow_hyphen_values = true)]
    pub position: Option<String>,
    /// A player's name; repeat it for each seat in turn
    #[arg(long = "name", value_name = "NAME")]
    pub names: Vec<String>,
    /// How many play [default: the game's fewest, or one for each name]
    #[arg(long, value_name = "N")]
    pub seats: Option<usize>,
    /// Let anyone list and watch the session, and take its open seats
    #[arg(long)]
    pub public: bool,
    /// A note to find the session by
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = pair)]
    pub labels: Vec<Pair>,
}

#[derive(clap::Args)]
pub struct Join {
    /// An invite, or a public session's id
    pub invite: String,
    /// Your name
    #[arg(long)]
    pub name: Option<String>,
    /// Only take the seat, and print the session's id
    #[arg(long)]
    pub no_play: bool,
}

#[derive(clap::Args)]
pub struct Resume {
    /// The session's id, or its start or end [default: the latest unfinished]
    pub session: Option<String>,
    /// Play only this seat, counting from 0; may be repeated
    #[arg(long = "seat", value_name = "N")]
    pub seats: Vec<u32>,
    /// Play the seat that has this token
    #[arg(long, allow_hyphen_values = true, requires = "session", conflicts_with = "seats")]
    pub token: Option<String>,
}

#[derive(clap::Args)]
pub struct List {
    /// List the engine's public sessions
    #[arg(long)]
    pub public: bool,
    /// Only sessions of this game
    #[arg(long, requires = "public")]
    pub game: Option<String>,
    /// Only sessions with this status
    #[arg(long, requires = "public", ignore_case = true)]
    pub status: Option<Status>,
    /// Only sessions with this label
    #[arg(long = "label", requires = "public", value_name = "KEY=VALUE", value_parser = pair)]
    pub labels: Vec<Pair>,
    /// Only sessions in which this player has a seat
    #[arg(long, requires = "public", value_name = "ID")]
    pub player_id: Option<String>,
    /// Only sessions in which that player may move
    #[arg(long, requires = "player_id")]
    pub players_turn: bool,
    /// The most sessions to list [default: 50]
    #[arg(long, requires = "public", value_name = "N")]
    pub page_size: Option<u16>,
    /// Go on from an earlier page with the same filters
    #[arg(long, requires = "public", value_name = "TOKEN", allow_hyphen_values = true)]
    pub page_token: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Status {
    Waiting,
    Active,
    Finished,
    Aborted,
}

impl From<Status> for SessionStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Waiting => Self::Waiting,
            Status::Active => Self::Active,
            Status::Finished => Self::Finished,
            Status::Aborted => Self::Aborted,
        }
    }
}

#[derive(clap::Args)]
pub struct Seated {
    /// The session's id, or its start or end
    pub session: String,
    /// Act for this seat, counting from 0 [default: the held seat whose turn it is]
    #[arg(long, value_name = "N")]
    pub seat: Option<u32>,
    /// Act with this token
    #[arg(long, allow_hyphen_values = true, conflicts_with = "seat")]
    pub token: Option<String>,
}

#[derive(clap::Args)]
pub struct Owned {
    /// The session's id, or its start or end
    pub session: String,
    /// The owner's token [default: the remembered one]
    #[arg(long, allow_hyphen_values = true)]
    pub token: Option<String>,
}

#[derive(clap::Args)]
pub struct Move {
    #[command(flatten)]
    pub seated: Seated,
    /// The move, in the game's notation; several words are one move
    #[arg(value_name = "MOVE", required = true, allow_negative_numbers = true)]
    pub words: Vec<String>,
    /// Makes it safe to run this command again: the move is played once
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub request_id: Option<String>,
    /// Refuse the move if the seat's turn began after this version
    #[arg(long, value_name = "N")]
    pub expected_version: Option<u64>,
}

pub type Pair = (String, String);

fn pair(text: &str) -> Result<Pair, &'static str> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

/// Collects the pairs of a repeated flag, and refuses a key with two values.
pub fn to_map(flag: &str, pairs: &[Pair]) -> Result<BTreeMap<String, String>> {
    let mut map = BTreeMap::new();
    for (key, value) in pairs {
        if map.insert(key.clone(), value.clone()).is_some_and(|earlier| earlier != *value) {
            return Err(Failure::usage(format!("{flag} gives \"{key}\" two values")));
        }
    }
    Ok(map)
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.filter(|time| !time.is_zero()).ok_or("give a time above zero, such as 30 or 500ms")
}
