//! Gives the referee the commands that a file implies, and keeps the events that come of them.

use std::collections::VecDeque;
use std::sync::Arc;

use data_encoding::HEXLOWER_PERMISSIVE;

use super::json::{Header, Kind, OfferKind};
use super::text::compact;
use super::{at_event, invalid};
use crate::error::{Reason, Refusal, Result};
use crate::referee::{
    self, Charter, Command, Context, Dictation, Entropy, Frame, History, MAX_ENTROPY_BYTES, NoLog,
    Table, TokenHash, Wish,
};
use crate::rules::{GameResult, MAX_SEATS, Rules};
use crate::time::Timestamp;

/// The seats of a replayed session have no players. No token has this hash.
pub const NOBODY: TokenHash = TokenHash::new([0; 32]);

pub struct Replayer {
    pub table: Arc<Table>,
    pub history: History,
    rules: Result<Arc<dyn Rules>>,
    max_events: u64,
    /// Events of the referee's that the file has yet to show.
    unmatched: VecDeque<Kind>,
}

impl Replayer {
    pub async fn open(
        charter: Charter,
        rules: Arc<dyn Rules>,
        now: Timestamp,
        max_events: u64,
    ) -> Result<Self> {
        let rules = Ok(rules);
        let context = Context { rules: &rules, log: &NoLog, now, max_events };
        let mut frames = referee::open(charter, &context).await?.into_iter();
        let Frame { event, table, .. } = frames.next().ok_or_else(|| invalid("it is empty"))?;
        let (history, unmatched) = (History::new(vec![(now, event)])?, [Kind::Created].into());
        let mut replayer = Self { table, history, rules, max_events, unmatched };
        replayer.keep(frames);
        Ok(replayer)
    }

    pub async fn give(&mut self, command: Command, now: Timestamp) -> Result<()> {
        // A replay never has to wait, so it must give way by itself.
        tokio::task::coop::consume_budget().await;
        if self.table.session.version >= self.max_events.saturating_add(MAX_SEATS as u64) {
            let why = format!("it has over {} events (max_session_events)", self.max_events);
            return Err(Reason::LimitExceeded.because(why));
        }
        let max_events = self.max_events;
        let context = Context { rules: &self.rules, log: &self.history, now, max_events };
        let frames = referee::judge(&self.table, command, &context).await?;
        self.unmatched.clear();
        self.keep(frames);
        Ok(())
    }

    /// Plays an event of a record, and checks that the referee comes to the same one.
    pub async fn expect(
        &mut self,
        header: &Header,
        version: u64,
        kind: &Kind,
        now: Timestamp,
    ) -> Result<()> {
        let place = format!("event {version}");
        if self.unmatched.is_empty() {
            let command = cause(kind, header.imported).map_err(|why| at_event(version, why))?;
            self.give(command, now).await.map_err(|refusal| blaming_the_file(&place, refusal))?;
        }
        let has_dice = !self.table.session.charter.is_imported();
        let written = if has_dice { kind.clone() } else { kind.clone().without_dice() };
        match self.unmatched.pop_front() {
            Some(played) if played == written => Ok(()),
            played => {
                let (written, played) = (compact(&written), compact(&played));
                Err(at_event(
                    version,
                    format!("the file has {written:.500}, but a replay gives {played}"),
                ))
            }
        }
    }

    /// Whether the last command led to events that the record does not show.
    pub fn is_ahead(&self) -> bool {
        !self.unmatched.is_empty()
    }

    fn keep(&mut self, frames: impl IntoIterator<Item = Frame>) {
        for frame in frames {
            self.history.push(&frame);
            self.unmatched.push_back(Kind::of(&frame.event, &frame.table.session));
            self.table = frame.table;
        }
    }
}

/// What the referee refuses is the file's fault, unless the engine or the game has failed.
pub fn blaming_the_file(place: &str, refusal: Refusal) -> Refusal {
    use Reason::{EngineFault, LimitExceeded, PluginFault, RulesUnavailable};
    let reason = match refusal.reason {
        own @ (EngineFault | LimitExceeded | PluginFault | RulesUnavailable) => own,
        _ => Reason::InvalidRecord,
    };
    reason.because(format!("{place}: {}", refusal.message))
}

/// The command that gives an event which follows from no earlier command.
fn cause(kind: &Kind, was_imported: bool) -> Result<Command, &'static str> {
    let expected_version = None;
    Ok(match kind.clone() {
        Kind::Joined { name, entropy, .. } => {
            Command::Join { name: plain(name)?, token: NOBODY, entropy: bytes(&entropy)? }
        }
        Kind::Moved { seat, r#move, entropy } => Command::Move {
            seat,
            text: plain(r#move)?,
            expected_version,
            entropy: bytes(&entropy)?,
        },
        Kind::Resigned { seat, whole_match } => {
            Command::Resign { seat, game_number: None, whole_match }
        }
        Kind::Offered { seat, offer, value, .. } => {
            let wish = match offer {
                OfferKind::Draw => Wish::Draw,
                OfferKind::Takeback => Wish::Takeback,
                OfferKind::Concession => Wish::Concession { value: value.unwrap_or_default() },
            };
            Command::Offer { seat, wish, expected_version }
        }
        Kind::OfferAnswered { seat, offer_version, accepted } => {
            Command::Answer { seat, offer: offer_version, accept: accepted }
        }
        Kind::TimedOut { seat } => Command::Flag { seat },
        Kind::TimeGivenBack { ms } if ms > 0 => Command::GiveBack { time: ms },
        Kind::SeatTokenReset { seat } => Command::ResetToken { seat, token: NOBODY },
        Kind::Aborted { reason, .. } => Command::Abort { reason: plain(reason)? },
        Kind::GameStarted { .. } => Command::Dictate(Dictation::NextGame),
        Kind::Chance { outcome, .. } => Command::Dictate(Dictation::Chance(plain(outcome)?)),
        // Only a game's own format can end a game with no offer or resignation to show for it.
        Kind::GameEnded { winners, points, reason, .. } if was_imported => {
            if (0..)
                .zip(&points)
                .any(|(seat, points)| points.signum() != i32::from(winners.contains(&seat)))
            {
                return Err("each winner must score, and nobody else");
            }
            let winners = winners.into_iter().filter(|&seat| seat < MAX_SEATS).collect();
            Command::Dictate(Dictation::Ending(GameResult {
                winners,
                points,
                reason: plain(reason)?,
            }))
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

/// A file may hold no text that a call could not have sent.
fn plain(text: String) -> Result<String, &'static str> {
    if text.chars().count() > crate::limits::NOTE_CHARS || text.contains(char::is_control) {
        return Err("a text is too long, or holds a control character");
    }
    Ok(text)
}

fn bytes(hex: &str) -> Result<Entropy, &'static str> {
    let bytes = HEXLOWER_PERMISSIVE.decode(hex.as_bytes()).ok();
    let bytes = bytes.filter(|bytes| bytes.len() <= MAX_ENTROPY_BYTES);
    bytes.map(Entropy::from).ok_or("entropy must be at most 64 bytes in hexadecimal")
}
