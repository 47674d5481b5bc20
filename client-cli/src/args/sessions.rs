//! The arguments of the commands that start, find and act on sessions.

use std::path::PathBuf;

use clap::{ValueEnum, value_parser};
use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::{ClockSettings, MatchFormat, OfferKind, SessionStatus};

use super::clock;
use super::values::{Pair, pair};

const BOTS: [&str; 3] = ["random", "casual", "strong"];

#[derive(clap::Args)]
pub struct Setup {
    /// The game, or the start of its name
    pub game: String,
    /// Hold the first seat, leave the rest open and print an invite
    #[arg(long)]
    pub invite: bool,
    /// Let a bot play the last seat; repeat it for more seats
    #[arg(long = "vs", value_name = "BOT", value_parser = BOTS, ignore_case = true)]
    pub bots: Vec<String>,
    /// Set one of the game's options
    #[arg(short, long = "option", value_name = "KEY=VALUE", value_parser = pair)]
    pub options: Vec<Pair>,
    /// Begin from this position, in the game's notation
    #[arg(long, allow_hyphen_values = true)]
    pub position: Option<String>,
    /// A player's name; repeat it for each seat in turn
    #[arg(long = "name", value_name = "NAME")]
    pub names: Vec<String>,
    /// How many play [default: the game's fewest, or one for each name and bot]
    #[arg(long, value_name = "N")]
    pub seats: Option<usize>,
    /// Let anyone list and watch the session, and take its open seats
    #[arg(long)]
    pub public: bool,
    /// A note to find the session by
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = pair)]
    pub labels: Vec<Pair>,
    #[command(flatten)]
    pub match_args: MatchArgs,
    /// A time control: 5m+3s (increment), 10m,delay=12s or 2d/move
    #[arg(long, value_parser = clock::parse)]
    pub clock: Option<ClockSettings>,
}

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct MatchArgs {
    /// Play a match of at most N games
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    best_of: Option<u32>,
    /// Play a match to N points
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    points: Option<u32>,
    /// Play exactly N games, for points
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    games: Option<u32>,
}

impl MatchArgs {
    pub fn format(&self) -> Option<MatchFormat> {
        let format = (self.best_of.map(Format::BestOf))
            .or(self.points.map(Format::Points))
            .or(self.games.map(Format::Games));
        format.is_some().then_some(MatchFormat { format })
    }
}

#[derive(clap::Args)]
pub struct Hint {
    #[command(flatten)]
    pub seat_args: SeatArgs,
    /// The bot to ask [default: strong]
    #[arg(long, value_parser = BOTS, ignore_case = true)]
    pub bot: Option<String>,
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
    #[arg(long, group = "source")]
    pub public: bool,
    /// List the sessions of your API key's tenant
    #[arg(long, group = "source")]
    pub tenant: bool,
    /// Only sessions of this game
    #[arg(long, requires = "source")]
    pub game: Option<String>,
    /// Only sessions with this status
    #[arg(long, requires = "source", ignore_case = true)]
    pub status: Option<Status>,
    /// Only sessions with this label
    #[arg(long = "label", requires = "source", value_name = "KEY=VALUE", value_parser = pair)]
    pub labels: Vec<Pair>,
    /// Only sessions in which this player has a seat
    #[arg(long, requires = "source", value_name = "ID")]
    pub player_id: Option<String>,
    /// Only sessions in which that player may move
    #[arg(long, requires = "player_id")]
    pub players_turn: bool,
    /// The most sessions to list [default: 50]
    #[arg(long, requires = "source", value_name = "N")]
    pub page_size: Option<u16>,
    /// Go on from an earlier page with the same filters
    #[arg(long, requires = "source", value_name = "TOKEN", allow_hyphen_values = true)]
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
pub struct SeatArgs {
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
pub struct OwnerArgs {
    /// The session's id, or its start or end
    pub session: String,
    /// The owner's token [default: the remembered one]
    #[arg(long, allow_hyphen_values = true)]
    pub token: Option<String>,
}

#[derive(clap::Args)]
pub struct Move {
    #[command(flatten)]
    pub seat_args: SeatArgs,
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

#[derive(clap::Args)]
pub struct Offer {
    #[command(flatten)]
    pub seat_args: SeatArgs,
    /// What to propose
    #[arg(ignore_case = true)]
    pub kind: OfferKindArg,
    /// What to concede, by its name in the game [default: the least]
    pub value: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum OfferKindArg {
    Draw,
    Takeback,
    #[value(alias = "concession")]
    Concede,
}

impl From<OfferKindArg> for OfferKind {
    fn from(proposal: OfferKindArg) -> Self {
        match proposal {
            OfferKindArg::Draw => Self::Draw,
            OfferKindArg::Takeback => Self::Takeback,
            OfferKindArg::Concede => Self::Concession,
        }
    }
}

#[derive(clap::Args)]
pub struct Answer {
    #[command(flatten)]
    pub seat_args: SeatArgs,
    /// Answer only the offer made at this version [default: the open one]
    #[arg(long, value_name = "N")]
    pub offer_version: Option<u64>,
}

#[derive(clap::Args)]
pub struct Import {
    /// A match file or a JSON record, or - for standard input
    pub file: PathBuf,
    /// The file's format [default: from its extension, else its content]
    #[arg(long)]
    pub format: Option<String>,
    /// The game, if several read this format
    #[arg(long)]
    pub game: Option<String>,
    /// Let anyone list and watch the session
    #[arg(long)]
    pub public: bool,
    /// A note to find the session by
    #[arg(long = "label", value_name = "KEY=VALUE", value_parser = pair)]
    pub labels: Vec<Pair>,
    /// The largest file to send; raise it with the engine's max_upload_bytes
    #[arg(long, value_name = "N", default_value_t = 32 << 20)]
    pub max_bytes: u32,
}

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    pub seat_args: SeatArgs,
    /// json, or one of the game's own [default: from the extension of --output, else json]
    #[arg(long)]
    pub format: Option<String>,
    /// Write this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}
