//! The arguments of `play` and `new`.

use std::time::Duration;

use clap::value_parser;
use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::{ClockSettings, MatchFormat, OfferKind, Policy};

use super::sessions::OfferKindArg;
use super::values::{Pair, duration, pair};
use super::{BOTS, clock};

#[derive(clap::Args)]
pub struct Setup {
    /// The game, or the start of its name
    pub game: String,
    /// Hold the first seat, leave the rest open and print an invite
    #[arg(long)]
    pub invite: bool,
    /// Meet whoever else asks for the same game and settings
    #[arg(long, conflicts_with_all = ["invite", "bots", "bot_count", "position", "public"])]
    pub find: bool,
    /// With --find, meet only those who name the same pool
    #[arg(long, value_name = "NAME", requires = "find")]
    #[arg(conflicts_with_all = ["invite", "bots", "bot_count", "position", "public"])]
    pub pool: Option<String>,
    /// Let a bot play the last seat; repeat it for more seats
    #[arg(long = "vs", value_name = "BOT", value_parser = BOTS, ignore_case = true)]
    pub bots: Vec<String>,
    /// Seat this many bots; those that --vs does not name are like its last, or casual
    #[arg(long = "bots", value_name = "N")]
    pub bot_count: Option<u8>,
    /// Set one of the game's options
    #[arg(short, long = "option", value_name = "KEY=VALUE", value_parser = pair)]
    pub options: Vec<Pair>,
    /// Begin from this position, in the game's notation
    #[arg(long, allow_hyphen_values = true)]
    pub position: Option<String>,
    /// A player's name; repeat it for each seat in turn
    #[arg(long = "name", value_name = "NAME")]
    pub names: Vec<String>,
    /// Your backend's id for a player; repeat it for each seat in turn
    #[arg(long = "player-id", value_name = "ID")]
    pub player_ids: Vec<String>,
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
    #[command(flatten)]
    pub policy_args: PolicyArgs,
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
pub struct PolicyArgs {
    /// Forbid hints
    #[arg(long)]
    no_hints: bool,
    /// Forbid these offers, with commas between
    #[arg(long, value_name = "KINDS", ignore_case = true, value_delimiter = ',')]
    no_offers: Vec<OfferKindArg>,
    /// Let anyone watch a public session, but take a seat only by invite
    #[arg(long, requires = "public", conflicts_with = "find")]
    invite_only: bool,
    /// Call the session off unless each seat makes its first move within this time
    #[arg(long, value_name = "TIME", value_parser = duration)]
    first_move: Option<Duration>,
}

impl PolicyArgs {
    /// `None` if nothing is forbidden.
    pub fn policy(&self) -> Option<Policy> {
        let mut no_offers: Vec<i32> =
            self.no_offers.iter().map(|&kind| OfferKind::from(kind).into()).collect();
        no_offers.sort_unstable();
        no_offers.dedup();
        let policy = Policy {
            no_hints: self.no_hints,
            no_offers,
            invite_only: self.invite_only,
            first_move: self.first_move.and_then(|time| time.try_into().ok()),
        };
        (policy != Policy::default()).then_some(policy)
    }
}
