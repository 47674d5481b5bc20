//! The arguments of `list` and `changes`.

use std::time::Duration;

use clap::ValueEnum;
use parlor_proto::v1::{SessionOrder, SessionStatus};
use prost_types::Timestamp;

use super::values::{Pair, duration_or_zero, pair, time};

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
    /// Only sessions with this status, or one of several with commas between
    #[arg(long = "status", value_name = "STATUS")]
    #[arg(requires = "source", ignore_case = true, value_delimiter = ',')]
    pub statuses: Vec<Status>,
    /// Only sessions with this label
    #[arg(long = "label", requires = "source", value_name = "KEY=VALUE", value_parser = pair)]
    pub labels: Vec<Pair>,
    /// Only sessions in which this player has a seat
    #[arg(long, requires = "source", value_name = "ID")]
    pub player_id: Option<String>,
    /// Only sessions in which that player may move
    #[arg(long, requires = "player_id")]
    pub players_turn: bool,
    /// Only sessions in which that player must answer an offer; with --players-turn, either
    #[arg(long, requires = "player_id")]
    pub players_answer: bool,
    /// The time to order by, which --from and --until also use [default: created]
    #[arg(long, requires = "source", ignore_case = true)]
    pub order: Option<Order>,
    /// Only sessions of this time or later, such as 2026-03-01 or 2026-03-01T18:00:00Z
    #[arg(long, requires = "source", value_name = "DATE", value_parser = time)]
    pub from: Option<Timestamp>,
    /// Only sessions before this time
    #[arg(long, requires = "source", value_name = "DATE", value_parser = time)]
    pub until: Option<Timestamp>,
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

#[derive(Clone, Copy, ValueEnum)]
pub enum Order {
    /// The newest first
    Created,
    /// The latest to change first
    Updated,
    /// The soonest to run out of time first
    Deadline,
}

impl From<Order> for SessionOrder {
    fn from(order: Order) -> Self {
        match order {
            Order::Created => Self::Created,
            Order::Updated => Self::Updated,
            Order::Deadline => Self::Deadline,
        }
    }
}

#[derive(clap::Args)]
pub struct Changes {
    /// Go on from an earlier call [default: begin with every stored session]
    #[arg(long, allow_hyphen_values = true)]
    pub cursor: Option<String>,
    /// Without a cursor, leave out what has changed before now
    #[arg(long)]
    pub from_now: bool,
    /// How long to wait if nothing has changed, up to a minute
    #[arg(long, value_name = "TIME", value_parser = duration_or_zero)]
    pub wait: Option<Duration>,
}
