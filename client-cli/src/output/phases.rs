//! Describes a game's phases, such as a night in which the players have 30 seconds to act.

use std::time::SystemTime;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Event, Phase, Session};

use super::Narrator;
use super::scoreboard::{duration, format_clock};
use super::text::inline;
use crate::remote::current_phase;

impl Narrator<'_> {
    /// The phase's name, with the time that is left if `is_now`. Empty if there is nothing to say.
    pub fn phase(&self, is_now: bool) -> String {
        let Some(phase) = current_phase(self.session) else { return String::new() };
        let deadline = phase.deadline.and_then(|time| SystemTime::try_from(time).ok());
        let Some(deadline) = deadline.filter(|_| is_now) else { return inline(&phase.name) };
        let left = format_clock(deadline.duration_since(SystemTime::now()).unwrap_or_default());
        format!("{}: {left} left", name_or(phase, "This phase"))
    }

    /// The status of a game that waits for no player, but for its phase's time to be up.
    pub(super) fn waiting_for_time(&self) -> Option<String> {
        let phase = current_phase(self.session).filter(|phase| phase.deadline.is_some())?;
        Some(format!("Waiting for {} to end", name_or(phase, "this phase")))
    }
}

fn name_or(phase: &Phase, otherwise: &str) -> String {
    inline(if phase.name.is_empty() { otherwise } else { &phase.name })
}

/// Remembers the phase that was last announced, so that only a new one is.
#[derive(Default)]
pub struct PhaseNews {
    announced: Option<Phase>,
}

impl PhaseNews {
    /// For a reader who already knows this session's phase.
    pub fn after(session: &Session) -> Self {
        let announced = current_phase(session).map(|it| Phase { deadline: None, ..it.clone() });
        Self { announced }
    }

    /// Announces the phase that the event began. The text is empty if it began none.
    pub fn tell(&mut self, event: Option<&Event>, session: &Session) -> String {
        let Some(kind) = event.and_then(|event| event.kind.as_ref()) else { return String::new() };
        let before = std::mem::replace(self, Self::after(session));
        // The next phase may have the same name and length as the last.
        let is_new = matches!(kind, Kind::PhaseEnded(_) | Kind::GameStarted(_))
            || before.announced != self.announced;
        let Some(phase) = self.announced.as_ref().filter(|_| is_new) else { return String::new() };
        let name = name_or(phase, "A new phase");
        match phase.length {
            None => format!("{name} begins."),
            length => format!("{name} begins, with {} to go.", format_clock(duration(length))),
        }
    }
}
