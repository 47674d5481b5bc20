//! Chooses the settings of each session, and how its players behave.

use std::time::Duration;

use parlor_proto::v1 as pb;
use pb::match_format::Format;

use crate::cluster::games::{BACKGAMMON, NOUGHTS, PEBBLES, PEGS};
use crate::world::World;

/// In milliseconds: the initial time, the increment, the delay and the limit for one move.
const CLOCKS: [[u64; 4]; 5] = [
    [2000, 10_000, 0, 0],
    [3000, 1000, 0, 0],
    [10_000, 0, 0, 0],
    [1000, 0, 1000, 5000],
    [0, 0, 0, 1500],
];

pub struct Plan {
    pub request: pb::CreateSessionRequest,
    /// The players end the session once it has this many events.
    pub events: u64,
    /// The probability, at each turn, of each thing that is not a plain move.
    pub unusual_chance: f64,
    /// The longest usual pause between two turns, in milliseconds.
    pub think_millis: u64,
    /// Whether a backend acts for the seats, and moderates the session.
    pub is_moderated: bool,
}

impl Plan {
    /// A match that is long enough to have snapshots, and retries from before them.
    pub fn long(world: &World) -> Self {
        let bot = world.pick(&["", "", "random"]);
        let mut request = new_session(world.pick(&[NOUGHTS, NOUGHTS, BACKGAMMON]), &["", bot]);
        request.r#match = match_format(Format::Games(1000));
        request.clock = clock([3_600_000, 100, 0, 0]).filter(|_| world.chance(0.5));
        let events = world.between(1201..=1500);
        Self { request, events, unusual_chance: 0.06, think_millis: 2, is_moderated: false }
    }

    pub fn random(world: &World) -> Self {
        match world.between(1..=1000) {
            1 => Self::long(world),
            2..=500 => Self::steady(world),
            501..=620 => Self::hesitant(world),
            621..=780 => Self::moderated(world),
            _ => Self::erratic(world),
        }
    }

    /// A plain match, which is cheap enough to play in bulk.
    fn steady(world: &World) -> Self {
        let mut request = new_session(NOUGHTS, &["", ""]);
        request.r#match = match_format(Format::Games(world.between(4..=12) as u32));
        request.clock = clock(world.pick(&CLOCKS)).filter(|_| world.chance(0.3));
        Self { request, events: 200, unusual_chance: 0.005, think_millis: 100, is_moderated: false }
    }

    /// Many takebacks, on a clock whose increments are most of its time.
    fn hesitant(world: &World) -> Self {
        let mut request = new_session(NOUGHTS, &["", ""]);
        request.clock = clock([world.between(1000..=2000), 10_000, 0, 0]);
        Self { request, events: 30, unusual_chance: 0.3, think_millis: 100, is_moderated: false }
    }

    fn moderated(world: &World) -> Self {
        let mut plan = Self::erratic(world);
        let first_move = world.millis(10..=world.pick(&[50, 3000])).try_into().ok();
        plan.request.policy =
            world.chance(0.5).then(|| pb::Policy { first_move, ..Default::default() });
        if let [first, second] = &mut plan.request.seats[..] {
            first.open = first.bot.is_empty() && second.open;
        }
        Self { is_moderated: true, ..plan }
    }

    fn erratic(world: &World) -> Self {
        let game = world.pick(&[NOUGHTS, NOUGHTS, NOUGHTS, PEBBLES, PEBBLES, BACKGAMMON, PEGS]);
        let bot = if game == NOUGHTS && world.chance(0.1) { "casual" } else { "random" };
        let mut request = match (game, world.between(1..=10)) {
            (PEGS, _) => new_session(game, &[""]),
            (NOUGHTS, 1) => new_session(game, &[bot, bot]),
            (_, 2) => new_session(game, &[bot, ""]),
            (_, 3 | 4) => new_session(game, &["", bot]),
            _ => new_session(game, &["", ""]),
        };
        if let [_, second] = &mut request.seats[..] {
            second.open = second.bot.is_empty() && world.chance(0.3);
        }
        let formats = match game {
            NOUGHTS => [Format::BestOf(3), Format::Points(2), Format::Games(2)],
            PEBBLES => [Format::BestOf(3), Format::BestOf(5), Format::Games(3)],
            _ => [Format::Points(3), Format::Points(5), Format::Games(2)],
        };
        request.r#match =
            match_format(world.pick(&formats)).filter(|_| game != PEGS && world.chance(0.6));
        request.clock = clock(world.pick(&CLOCKS)).filter(|_| world.chance(0.7));
        Self {
            request,
            events: world.between(1..=60),
            unusual_chance: 0.12,
            think_millis: 100,
            is_moderated: false,
        }
    }
}

/// Each seat is given as its bot's level, or as an empty text for a person.
pub fn new_session(game: &str, bots: &[&str]) -> pb::CreateSessionRequest {
    let seats = bots.iter().map(|&bot| pb::SeatSpec { bot: bot.into(), ..Default::default() });
    pb::CreateSessionRequest { game_id: game.into(), seats: seats.collect(), ..Default::default() }
}

pub fn match_format(format: Format) -> Option<pb::MatchFormat> {
    Some(pb::MatchFormat { format: Some(format) })
}

pub fn clock(millis: [u64; 4]) -> Option<pb::ClockSettings> {
    let [initial, increment, delay, per_move] =
        millis.map(|millis| Duration::from_millis(millis).try_into().ok().filter(|_| millis > 0));
    Some(pb::ClockSettings { initial, increment, delay, per_move })
}
