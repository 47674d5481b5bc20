//! Replays a file through the referee, by sending it the commands that the file implies.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parlor_core::error::{Limit, Reason, Refusal, Result};
use parlor_core::referee::{
    self, AppliedEvent, Command, Context, History, SessionConfig, ShortClocks, Table, Timeouts,
    TokenHash,
};
use parlor_core::rules::{MAX_SEATS, Rules, Seat, Seats};
use parlor_core::time::Timestamp;

use super::commands::{command_for, seats};
use super::format::{Entry, Header, Kind};
use super::json::compact_json;
use super::{at_event, invalid};
use crate::move_text::for_game;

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
        let cleaned = self.with_cleaned_move(kind);
        if self.unmatched.is_empty() {
            let is_timers = matches!(
                kind,
                Kind::Moved { timed_out: true, .. } | Kind::TimedOut { .. } | Kind::PhaseEnded
            );
            let command = if is_timers && self.has_real_times && self.has_timing() {
                self.timers_command(now).ok_or("no time had run out by then")
            } else {
                command_for(
                    cleaned.as_ref().unwrap_or(kind),
                    header.imported,
                    self.table.session.config.lowest_wins,
                )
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
            Some(played) if played == written || Some(&played) == cleaned.as_ref() => Ok(()),
            played => {
                let (written, played) = (compact_json(&written), compact_json(&played));
                Err(at_event(
                    version,
                    format!("the file has {written:.500}, but a replay gives {played}"),
                ))
            }
        }
    }

    /// An imported move is shown to people too, so its text is cleaned as a player's is.
    pub(crate) fn cleaned_move(&self, seat: Seat, text: &str) -> Option<String> {
        for_game(text.into(), &self.table, seat).ok().filter(|cleaned| cleaned != text)
    }

    fn with_cleaned_move(&self, kind: &Kind) -> Option<Kind> {
        let Kind::Moved { seat, r#move, entropy, timed_out: false } = kind else { return None };
        let r#move = self.cleaned_move(*seat, r#move).filter(|_| !self.has_real_times)?;
        Some(Kind::Moved { seat: *seat, r#move, entropy: entropy.clone(), timed_out: false })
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
