//! Replays a file through the referee, by sending it the commands that the file implies.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use data_encoding::HEXLOWER_PERMISSIVE;
use parlor_core::error::{Limit, Reason, Refusal, Result};
use parlor_core::referee::{
    self, AppliedEvent, Command, Context, Entropy, History, Holder, ImportedStep,
    MAX_ENTROPY_BYTES, OfferKind, OfferRequest, Person, Ruling, SeatChoice, SessionConfig,
    ShortClocks, Table, Timeouts, TokenHash,
};
use parlor_core::rules::{GameResult, MAX_SEATS, Rules, Seats};
use parlor_core::time::Timestamp;

use super::format::{Entry, Header, Kind};
use super::json::compact_json;
use super::{at_event, invalid};
use crate::move_text::is_order;

/// A hash that no token has. It fills the seats of a replayed session, which have no players.
pub(crate) const NO_TOKEN: TokenHash = TokenHash::new([0; 32]);

pub(crate) struct Replayer {
    pub table: Arc<Table>,
    pub history: History,
    /// Whether the events are played at the times at which they happened. If not, the file is trusted
    /// when it says that time ran out.
    pub has_real_times: bool,
    rules: Result<Arc<dyn Rules>>,
    max_events: u64,
    /// Events that the referee has produced, and that have not yet been matched with the file's.
    unmatched: VecDeque<Kind>,
}

impl Replayer {
    pub(crate) async fn open(
        config: SessionConfig,
        rules: Arc<dyn Rules>,
        now: Timestamp,
        max_events: u64,
    ) -> Result<Self> {
        let rules = Ok(rules);
        let (history, short_clocks) = (History::default(), ShortClocks::Protect);
        let context = Context { rules: &rules, log: &history, now, max_events, short_clocks };
        let events = referee::open(config, &context).await?;
        let table = events.first().ok_or_else(|| invalid("it is empty"))?.table.clone();
        let mut replayer = Self {
            table,
            history,
            has_real_times: false,
            rules,
            max_events,
            unmatched: VecDeque::new(),
        };
        replayer.append_events(events);
        Ok(replayer)
    }

    pub(crate) async fn run(&mut self, command: Command, now: Timestamp) -> Result<()> {
        self.judge(command, now, Seats::NONE).await
    }

    /// `kept` are the seats that keep their increments, if the command leads to a takeback.
    async fn judge(&mut self, command: Command, now: Timestamp, kept: Seats) -> Result<()> {
        // A replay may never wait for I/O, so it must yield to other tasks explicitly.
        tokio::task::coop::consume_budget().await;
        if self.table.session.version >= self.max_events.saturating_add(MAX_SEATS as u64) {
            let why = format!("it has over {} events", self.max_events);
            return Err(Reason::LimitExceeded.because(why).with_limit(Limit::SessionEvents));
        }
        let (max_events, short_clocks) = (self.max_events, ShortClocks::AsRecorded { kept });
        let context =
            Context { rules: &self.rules, log: &self.history, now, max_events, short_clocks };
        let events = referee::judge(&self.table, command, &context).await?;
        self.unmatched.clear();
        self.append_events(events);
        Ok(())
    }

    /// Plays an event of a record, and checks that the referee comes to the same one.
    pub(crate) async fn play_and_compare(
        &mut self,
        header: &Header,
        version: u64,
        kind: &Kind,
        next: Option<&Entry>,
        now: Timestamp,
    ) -> Result<()> {
        let location = format!("event {version}");
        if self.unmatched.is_empty() {
            let is_timers = matches!(
                kind,
                Kind::Moved { timed_out: true, .. } | Kind::TimedOut { .. } | Kind::PhaseEnded
            );
            let command = if is_timers && self.has_real_times && self.has_timing() {
                self.timers_command(now).ok_or("no time had run out by then")
            } else {
                command_for(kind, header.imported, self.table.session.config.lowest_wins)
            };
            let command = command.map_err(|why| at_event(version, why))?;
            let kept = match next.map(|next| &next.kind) {
                Some(Kind::TookBack { kept_increments, .. }) => seats(kept_increments),
                _ => Seats::NONE,
            };
            self.judge(command, now, kept)
                .await
                .map_err(|refusal| as_file_error(&location, refusal))?;
        }
        let has_dice = !self.table.session.config.is_imported();
        let written = if has_dice { kind.clone() } else { kind.clone().into_imported() };
        match self.unmatched.pop_front() {
            Some(played) if played == written => Ok(()),
            played => {
                let (written, played) = (compact_json(&written), compact_json(&played));
                Err(at_event(
                    version,
                    format!("the file has {written:.500}, but a replay gives {played}"),
                ))
            }
        }
    }

    pub(crate) fn has_timing(&self) -> bool {
        self.rules.as_ref().is_ok_and(|rules| rules.description().abilities.timing)
    }

    /// What a timer would do. Several deadlines may have passed, and a file cannot choose among them.
    fn timers_command(&self, now: Timestamp) -> Option<Command> {
        let session = &self.table.session;
        let (to_join, to_move) = (Duration::ZERO, Duration::ZERO);
        session.first_deadline()?;
        session.overdue(now, 0, Timeouts { to_join, to_move, max_events: self.max_events })
    }

    /// Whether the last command led to events that the record does not show.
    pub(crate) fn has_unmatched_events(&self) -> bool {
        !self.unmatched.is_empty()
    }

    fn append_events(&mut self, events: impl IntoIterator<Item = AppliedEvent>) {
        for applied in events {
            self.history.push(&applied);
            self.unmatched.push_back(Kind::of(&applied.event, &applied.table.session));
            self.table = applied.table;
        }
    }
}

/// Reports a refusal as an error at `location` in the file. It keeps its reason if a limit was
/// exceeded, or if the engine or the game failed.
pub(crate) fn as_file_error(location: &str, refusal: Refusal) -> Refusal {
    use Reason::{EngineFault, LimitExceeded, PluginFault, RulesUnavailable};
    let keeps_reason =
        matches!(refusal.reason, EngineFault | LimitExceeded | PluginFault | RulesUnavailable);
    let reason = if keeps_reason { refusal.reason } else { Reason::InvalidRecord };
    Refusal { reason, message: format!("{location}: {}", refusal.message), ..refusal }
}

/// Returns the command that produces this event. It is used for events that the previous command
/// did not already produce.
fn command_for(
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
fn seats(numbers: &[usize]) -> Seats {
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
