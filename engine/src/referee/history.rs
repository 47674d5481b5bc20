//! Rebuilds a session, as of any event, from its log.

use std::sync::Arc;

use super::session::damaged;
use super::{Charter, Event, Frame, Session, Table};
use crate::error::{Reason, Refusal, Result};
use crate::rules::{PerViewer, Rules, Script};
use crate::time::Timestamp;

pub struct History {
    charter: Arc<Charter>,
    /// Event `n` is at index `n - 1`.
    events: Vec<(Timestamp, Event)>,
}

impl History {
    pub fn new(events: Vec<(Timestamp, Event)>) -> Result<Self> {
        match events.first() {
            Some((_, Event::Created(charter))) => Ok(Self { charter: charter.clone(), events }),
            _ => Err(damaged(1)),
        }
    }

    pub fn charter(&self) -> &Charter {
        &self.charter
    }

    /// The table after the last event, without the game's rules. It has views only if the
    /// session has ended.
    pub fn without_rules(&self) -> Result<Table> {
        let mut table = self.first_table()?;
        for (time, event) in &self.events[1..] {
            table.session.absorb(event, *time)?;
            if let Event::Finished { views, .. } | Event::Aborted { views, .. } = event {
                table.views.clone_from(views);
            }
        }
        Ok(table)
    }

    /// The event of this version and the table as of it. An `earlier` table saves replaying
    /// what led to that one.
    pub async fn replay(
        &self,
        rules: &Arc<dyn Rules>,
        earlier: Option<Table>,
        version: u64,
    ) -> Result<Frame> {
        let mut table = earlier.map_or_else(|| self.first_table(), Ok)?;
        let events = self.events.get(..version as usize).unwrap_or_default();
        let (_, event) = events.last().ok_or_else(|| damaged(version))?;

        // Only the present game is played, and in one call.
        let (mut origin, mut steps, mut mark) = (table.origin(), Vec::new(), None);
        for (time, event) in events.iter().skip(table.session.version as usize) {
            if let Event::GameStarted { .. } = event {
                (origin, steps) = (Some(table.next_game()), Vec::new());
            }
            steps.extend(event.step());
            mark = event.mark().or(mark);
            table.session.absorb(event, *time)?;
        }
        let mut notation = PerViewer::default();
        if let (Some(origin), Some(mark)) = (origin, mark) {
            let played = (rules.play(Script { origin, steps }).await.ok())
                .filter(|played| played.checksum == mark.checksum)
                .filter(|played| played.turn.movers() == mark.to_move)
                .ok_or_else(|| self.replays_differently(rules))?;
            notation = table.show(rules, played);
        }
        Ok(Frame { event: event.clone(), notation, table })
    }

    fn first_table(&self) -> Result<Table> {
        Session::new(self.charter.clone(), self.events[0].0).map(Table::without_game)
    }

    fn replays_differently(&self, rules: &Arc<dyn Rules>) -> Refusal {
        Reason::RulesUnavailable.because(format!(
            "build {:.12} of {} does not replay this session as version {} of the rules played it",
            rules.description().digest,
            self.charter.game,
            self.charter.setup.rules_version,
        ))
    }
}
