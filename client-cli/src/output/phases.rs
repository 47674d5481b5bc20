//! Describes a game's phases, such as a night in which the players have 30 seconds to act.

use std::time::SystemTime;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Event, Phase, Session};

use super::Narrator;
use super::scoreboard::{duration, format_clock};
use super::text::inline;
use crate::remote::{current_phase, has_optional_move, to_move};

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
        // The next phase may have the same name and length as the last.
        if matches!(kind, Kind::PhaseEnded(_) | Kind::GameStarted(_)) {
            self.announced = None;
        }
        // A phase has no length while a roll or a shuffle is next, so it is announced after that.
        let has_length = current_phase(session).is_some_and(|phase| phase.length.is_some());
        if !has_length && to_move(session).is_empty() && !has_optional_move(session) {
            return String::new();
        }
        let before = std::mem::replace(self, Self::after(session));
        let is_new = before.announced != self.announced;
        let Some(phase) = self.announced.as_ref().filter(|_| is_new) else { return String::new() };
        let name = name_or(phase, "A new phase");
        match phase.length {
            None => format!("{name} begins."),
            length => format!("{name} begins, with {} to go.", format_clock(duration(length))),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use parlor_proto::v1::{Chance, Moved, PhaseEnded, View};

    use super::*;

    #[test]
    fn a_phase_is_announced_once_even_if_a_roll_interrupts_it() {
        let mut news = PhaseNews::default();
        let mut tell = |kind, seconds: Option<u64>| {
            let length = seconds.and_then(|it| Duration::from_secs(it).try_into().ok());
            let phase = Some(Phase { name: "Bids".into(), length, deadline: None });
            let view = Some(View { phase, ..View::default() });
            let event = Event { kind: Some(kind), ..Event::default() };
            news.tell(Some(&event), &Session { view, ..Session::default() })
        };
        let (rolled, moved) =
            (|| Kind::Chance(Chance::default()), || Kind::Moved(Moved::default()));
        let announcement = "Bids begins, with 0:30 to go.";
        assert_eq!(tell(moved(), None), "");
        assert_eq!(tell(rolled(), Some(30)), announcement);
        assert_eq!(tell(moved(), None) + &tell(rolled(), Some(30)), "");
        assert_eq!(tell(Kind::PhaseEnded(PhaseEnded {}), Some(30)), announcement);
    }
}
