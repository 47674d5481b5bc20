//! Finds the command that an event of a record stands for.

use data_encoding::HEXLOWER_PERMISSIVE;
use parlor_core::referee::{
    Command, Entropy, Holder, ImportedStep, MAX_ENTROPY_BYTES, OfferKind, OfferRequest, Person,
    Ruling, SeatChoice,
};
use parlor_core::rules::{GameResult, MAX_SEATS, Seats};

use super::format::Kind;
use super::replayer::NO_TOKEN;
use crate::move_text::is_order;

/// Returns the command that produces this event. It is used for events that the previous command
/// did not already produce.
pub(super) fn command_for(
    kind: &Kind,
    was_imported: bool,
    lowest_wins: bool,
) -> Result<Command, &'static str> {
    let expected_version = None;
    Ok(match kind.clone() {
        Kind::Joined { seat, name, entropy } => Command::Join {
            seat: SeatChoice::Exactly(seat),
            person: person(name)?,
            entropy: parse_entropy(&entropy)?,
        },
        Kind::Moved { seat, timed_out: true, .. } => Command::TimeOut { seat },
        Kind::PhaseEnded => Command::Imported(ImportedStep::EndPhase),
        Kind::Moved { seat, r#move, entropy, .. } => Command::Move {
            seat,
            text: checked_text(r#move)?,
            expected_version,
            entropy: parse_entropy(&entropy)?,
        },
        Kind::Resigned { seat, whole_match } => {
            Command::Resign { seat, game_number: None, whole_match }
        }
        Kind::Offered { seat, offer, value, until_reply, .. } => {
            let request = match offer {
                OfferKind::Draw => OfferRequest::Draw,
                OfferKind::Takeback => OfferRequest::Takeback,
                OfferKind::Concession => {
                    OfferRequest::Concession { value: value.unwrap_or_default() }
                }
            };
            Command::Offer { seat, request, until_reply, expected_version }
        }
        Kind::OfferAnswered { seat, offer_version, accepted } => {
            Command::Answer { seat, offer: offer_version, accept: accepted }
        }
        Kind::TimedOut { seat } => Command::TimeOut { seat },
        Kind::TimeGivenBack { ms } if ms > 0 => Command::GiveBack { time: ms },
        Kind::SeatTokenReset { seat } => Command::ResetToken { seat, token: NO_TOKEN },
        Kind::Left { seat } => Command::Leave { seat },
        Kind::SeatReplaced { seat, name, bot } => {
            let person = Holder::Person(person(name)?);
            Command::Replace { seat, holder: bot.map_or(person, Holder::Bot) }
        }
        Kind::Adjudicated { winners, reason } => Command::Rule(Ruling::Adjudicate {
            winners: seats(&winners),
            reason: checked_text(reason)?,
        }),
        Kind::ClockAdjusted { seat, ms } => Command::Rule(Ruling::AdjustClock { seat, add: ms }),
        Kind::Paused => Command::Rule(Ruling::Pause),
        Kind::Resumed => Command::Rule(Ruling::Resume),
        Kind::Aborted { reason, .. } => Command::Abort { reason: checked_text(reason)? },
        Kind::GameStarted { .. } => Command::Imported(ImportedStep::NextGame),
        Kind::Chance { outcome, .. } if is_order(&outcome) => {
            Command::Imported(ImportedStep::Chance(outcome))
        }
        Kind::Chance { outcome, .. } => {
            Command::Imported(ImportedStep::Chance(checked_text(outcome)?))
        }
        // A game can end without a move, an offer or a resignation only if it was imported from a
        // game's own format.
        Kind::GameEnded { winners, points, reason, all_lost, .. } if was_imported => {
            let (winners, reason) = (seats(&winners), checked_text(reason)?);
            let result = GameResult { winners, points, reason, all_lost, ..GameResult::default() };
            check_agreed(&result, lowest_wins)?;
            Command::Imported(ImportedStep::Ending(result))
        }
        Kind::Created
        | Kind::GameEnded { .. }
        | Kind::TookBack { .. }
        | Kind::TimeGivenBack { .. }
        | Kind::Finished { .. } => {
            return Err("nothing before it leads to this");
        }
    })
}

fn check_agreed(result: &GameResult, lowest_wins: bool) -> Result<(), &'static str> {
    let is_loser =
        |seat| !result.winners.contains(seat) && (result.all_lost || !result.winners.is_empty());
    let scores = |seat| if lowest_wins { is_loser(seat) } else { result.winners.contains(seat) };
    if result.all_lost && !result.winners.is_empty() {
        Err("it has winners, although all lost")
    } else if (0..).zip(&result.points).all(|(seat, it)| it.signum() == i32::from(scores(seat))) {
        Ok(())
    } else if lowest_wins {
        Err("each loser must score, and nobody else")
    } else {
        Err("each winner must score, and nobody else")
    }
}

/// A number that is no seat is left out, and so the replayed event differs from the file's.
pub(super) fn seats(numbers: &[usize]) -> Seats {
    numbers.iter().copied().filter(|&seat| seat < MAX_SEATS).collect()
}

fn person(name: String) -> Result<Person, &'static str> {
    Ok(Person { name: checked_text(name)?, player_id: String::new(), token: NO_TOKEN })
}

/// Refuses text that a call to the API could not have sent.
fn checked_text(text: String) -> Result<String, &'static str> {
    if text.chars().count() > parlor_core::limits::NOTE_CHARS || text.contains(char::is_control) {
        return Err("a text is too long, or holds a control character");
    }
    Ok(text)
}

fn parse_entropy(hex: &str) -> Result<Entropy, &'static str> {
    let bytes = HEXLOWER_PERMISSIVE.decode(hex.as_bytes()).ok();
    let bytes = bytes.filter(|bytes| bytes.len() <= MAX_ENTROPY_BYTES);
    bytes.map(Entropy::from).ok_or("entropy must be at most 64 bytes in hexadecimal")
}
