//! The arguments of the commands for a session's owner.

use super::BOTS;
use super::values::signed_duration;

#[derive(clap::Args)]
pub struct OwnerArgs {
    /// The session's id, or its start or end
    pub session: String,
    /// The owner's token [default: the remembered one]
    #[arg(long, allow_hyphen_values = true)]
    pub token: Option<String>,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("result").required(true))]
pub struct Adjudicate {
    #[command(flatten)]
    pub owner_args: OwnerArgs,
    /// The seat that wins, counting from 0; may be repeated
    #[arg(long = "winner", value_name = "N", group = "result")]
    pub winners: Vec<u32>,
    /// Nobody wins
    #[arg(long, group = "result")]
    draw: bool,
    /// Why, for the players to read
    #[arg(long)]
    pub reason: Option<String>,
}

#[derive(clap::Args)]
pub struct AdjustClock {
    #[command(flatten)]
    pub owner_args: OwnerArgs,
    /// The time to give, such as 2m, or to take away, such as -30s
    #[arg(allow_hyphen_values = true, value_parser = signed_duration)]
    pub time: prost_types::Duration,
    /// The seat, counting from 0
    #[arg(long, value_name = "N")]
    pub seat: u32,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("player").required(true).multiple(true))]
pub struct ReplaceSeat {
    #[command(flatten)]
    pub owner_args: OwnerArgs,
    /// The seat, counting from 0
    #[arg(long, value_name = "N")]
    pub seat: u32,
    /// The bot that takes the seat
    #[arg(long, group = "player", value_parser = BOTS, ignore_case = true)]
    #[arg(conflicts_with_all = ["name", "player_id"])]
    pub bot: Option<String>,
    /// The name of the person who takes the seat
    #[arg(long, group = "player")]
    pub name: Option<String>,
    /// Your backend's id for that person
    #[arg(long, group = "player", value_name = "ID")]
    pub player_id: Option<String>,
}
