//! Converts between the referee's types and those of the JSON record.

use data_encoding::HEXLOWER;
use parlor_core::referee::{Event, OfferKind, Player, Proposal, Session, TimeControl};
use parlor_core::rules::MatchFormat;

use super::format::{Clock, Draw, FORMAT, Format, Header, Kind, SeatEntry, Shuffle};

impl Header {
    /// `players` are as they were when play began, since later changes have events of their own.
    pub(super) fn of(session: &Session, players: &[Player]) -> Self {
        let config = &session.config;
        let seats = players.iter().zip(&config.seats);
        Self {
            format: FORMAT.into(),
            session_id: config.id.clone(),
            game_id: config.game.clone(),
            rules_version: config.setup.rules_version,
            options: config.setup.options.clone(),
            position: config.setup.position.clone(),
            seats: seats
                .map(|(player, spec)| SeatEntry {
                    name: player.name.clone(),
                    open: spec.is_open(),
                    bot: spec.bot,
                })
                .collect(),
            r#match: config.format.map(|format| match format {
                MatchFormat::BestOf(games) => Format::BestOf(games),
                MatchFormat::Points(points) => Format::Points(points),
                MatchFormat::Games(games) => Format::Games(games),
            }),
            start: config.start.as_deref().cloned(),
            clock: config.clock.map(|control| Clock {
                initial_ms: control.initial,
                increment_ms: control.increment,
                delay_ms: control.delay,
                per_move_ms: control.per_move,
            }),
            policy: config.policy.clone(),
            imported: config.is_imported(),
            dice_commitment: session.commitment.map(|commitment| HEXLOWER.encode(&commitment)),
        }
    }

    pub(super) fn match_format(&self) -> Option<MatchFormat> {
        self.r#match.map(|format| match format {
            Format::BestOf(games) => MatchFormat::BestOf(games),
            Format::Points(points) => MatchFormat::Points(points),
            Format::Games(games) => MatchFormat::Games(games),
        })
    }

    pub(super) fn time_control(&self) -> Option<TimeControl> {
        self.clock.map(|clock| TimeControl {
            initial: clock.initial_ms,
            increment: clock.increment_ms,
            delay: clock.delay_ms,
            per_move: clock.per_move_ms,
        })
    }
}

impl Kind {
    /// Converts an event, with nothing hidden. `session` is the state after the event.
    pub(super) fn of(event: &Event, session: &Session) -> Self {
        let game_number = session.game_number;
        let dice_seed = || session.config.seed.as_ref().map(|seed| HEXLOWER.encode(seed.reveal()));
        match event.clone() {
            Event::Created(_) => Self::Created,
            Event::Joined { seat, name, entropy, .. } => {
                Self::Joined { seat, name, entropy: HEXLOWER.encode(&entropy) }
            }
            Event::GameStarted { .. } => Self::GameStarted { game_number },
            Event::Chance { draw, text, .. } => {
                let number = session.draws - 1;
                let draw = draw.map(|it| Draw { number, range: it.range, value: Some(it.value) });
                Self::Chance { outcome: text, draw, shuffle: None }
            }
            Event::Shuffled { order, .. } => {
                let (number, count) = (session.draws - order.draws(), order.count());
                let shuffle = Some(Shuffle { number, count, order: Some(order.numbers().into()) });
                Self::Chance { outcome: order.to_string(), draw: None, shuffle }
            }
            Event::Moved { seat, text, entropy, timed_out, .. } => {
                Self::Moved { seat, r#move: text, entropy: HEXLOWER.encode(&entropy), timed_out }
            }
            Event::PhaseEnded { .. } => Self::PhaseEnded,
            Event::Resigned { seat, whole_match, .. } => Self::Resigned { seat, whole_match },
            Event::Offered { seat, proposal, until_reply } => {
                let (offer, value, points) = match proposal {
                    Proposal::Draw => (OfferKind::Draw, None, None),
                    Proposal::Takeback => (OfferKind::Takeback, None, None),
                    Proposal::Concession { value, points } => {
                        (OfferKind::Concession, Some(value), Some(points))
                    }
                };
                Self::Offered { seat, offer, value, points, until_reply }
            }
            Event::Answered { seat, offer, accepted } => {
                Self::OfferAnswered { seat, offer_version: offer, accepted }
            }
            Event::TookBack { to, kept, .. } => {
                Self::TookBack { to_version: to, kept_increments: kept.iter().collect() }
            }
            Event::TimedOut { seat, .. } => Self::TimedOut { seat },
            Event::TimeGivenBack { time } => Self::TimeGivenBack { ms: time },
            Event::TokenReset { seat, .. } => Self::SeatTokenReset { seat },
            Event::Left { seat } => Self::Left { seat },
            Event::SeatReplaced { seat, name, bot, .. } => Self::SeatReplaced { seat, name, bot },
            Event::Adjudicated { winners, reason } => {
                Self::Adjudicated { winners: winners.iter().collect(), reason }
            }
            Event::ClockAdjusted { seat, add } => Self::ClockAdjusted { seat, ms: add },
            Event::Paused => Self::Paused,
            Event::Resumed => Self::Resumed,
            Event::GameEnded { result, .. } => Self::GameEnded {
                game_number,
                winners: result.winners.iter().collect(),
                points: result.points,
                reason: result.reason,
                all_lost: result.all_lost,
            },
            Event::Finished { winners, .. } => Self::Finished {
                winners: winners.iter().collect(),
                dice_seed: dice_seed(),
                all_lost: session.all_lost(),
            },
            Event::Aborted { reason, .. } => Self::Aborted { reason, dice_seed: dice_seed() },
        }
    }

    /// Removes what comes from the dice and the clocks, which an imported session does not have.
    pub(super) fn into_imported(mut self) -> Self {
        match &mut self {
            Self::Chance { draw, shuffle, .. } => (*draw, *shuffle) = (None, None),
            Self::Finished { dice_seed, .. } | Self::Aborted { dice_seed, .. } => *dice_seed = None,
            Self::TookBack { kept_increments, .. } => kept_increments.clear(),
            Self::Created
            | Self::Joined { .. }
            | Self::GameStarted { .. }
            | Self::Moved { .. }
            | Self::Resigned { .. }
            | Self::Offered { .. }
            | Self::OfferAnswered { .. }
            | Self::TimedOut { .. }
            | Self::TimeGivenBack { .. }
            | Self::SeatTokenReset { .. }
            | Self::Left { .. }
            | Self::SeatReplaced { .. }
            | Self::Adjudicated { .. }
            | Self::ClockAdjusted { .. }
            | Self::PhaseEnded
            | Self::Paused
            | Self::Resumed
            | Self::GameEnded { .. } => {}
        }
        self
    }
}
