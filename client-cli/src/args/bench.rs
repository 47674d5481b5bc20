//! The arguments of `bench`.

use std::time::Duration;

use clap::{ValueEnum, value_parser};
use serde::Serialize;

use super::values::{Pair, duration, duration_or_zero, pair};

#[derive(clap::Args)]
pub struct Bench {
    /// The game, or the start of its name
    #[arg(long)]
    pub game: String,
    /// Set one of the game's options
    #[arg(short = 'o', long = "option", value_name = "KEY=VALUE", value_parser = pair)]
    pub game_options: Vec<Pair>,
    /// Make each session a match of this many games
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub games: Option<u32>,
    /// How many sessions are in play at once
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub sessions: u32,
    /// How long to measure [default: 10, or with --idle until interrupted]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub seconds: Option<Duration>,
    /// How long to play before measuring
    #[arg(long, value_name = "TIME", default_value = "1", value_parser = duration_or_zero)]
    pub warm_up: Duration,
    /// Single calls, or the Play stream
    #[arg(long, default_value = "unary", ignore_case = true)]
    pub transport: Transport,
    /// Whether replies and events hold the whole session, or only what changed
    #[arg(long, default_value = "changes", ignore_case = true)]
    pub detail: Detail,
    /// How many connections to share [default: one for each watcher if unary, else 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub connections: Option<u32>,
    /// Send this many moves a second, and count latency from when each was due
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub rate: Option<u32>,
    /// Begin each session with these moves, separated by commas; the rest are random
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    pub moves: Vec<String>,
    /// Seeds the random moves
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// How many watch each session besides its seats
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=1_000_000))]
    pub spectators: u32,
    /// Only open and watch the sessions, say when all are open, and hold them
    #[arg(long, conflicts_with_all = ["rate", "moves", "warm_up"])]
    pub idle: bool,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
pub enum Transport {
    #[serde(rename = "unary")]
    Unary,
    #[serde(rename = "stream")]
    Stream,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
pub enum Detail {
    #[serde(rename = "changes")]
    Changes,
    #[serde(rename = "full")]
    Full,
}
