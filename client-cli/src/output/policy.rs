//! Describes what a session forbids, and the time for a first move.

use std::time::SystemTime;

use parlor_proto::v1::OfferKind;

use super::Narrator;
use super::scoreboard::{duration, format_clock};
use super::text::paragraph;

impl Narrator<'_> {
    /// Describes the session's policy. The text is empty if it forbids nothing.
    pub fn policy(&self) -> String {
        let Some(policy) = &self.session.policy else { return String::new() };
        let offers = policy.no_offers().filter_map(|kind| match kind {
            OfferKind::Draw => Some("draw offers"),
            OfferKind::Takeback => Some("takebacks"),
            OfferKind::Concession => Some("concessions"),
            OfferKind::Unspecified => None,
        });
        let forbidden = (policy.no_hints.then_some("hints").into_iter().chain(offers))
            .chain(policy.invite_only.then_some("joining without an invite"));
        let forbidden = match Vec::from_iter(forbidden).join(", ") {
            list if list.is_empty() => list,
            list => format!("Not allowed: {list}."),
        };
        let first_move = policy.first_move.map(|time| {
            format!("Each player has {} for their first move.", format_clock(duration(Some(time))))
        });
        paragraph([forbidden, first_move.unwrap_or_default()])
    }

    /// Formats the time that the seat now has left for its first move, if that is awaited.
    pub fn first_move_time(&self, seat: u32) -> Option<String> {
        let deadline = self.session.seats.get(seat as usize)?.first_move_deadline?;
        let left = SystemTime::try_from(deadline).ok()?.duration_since(SystemTime::now());
        Some(format_clock(left.unwrap_or_default()))
    }

    pub(super) fn first_move_warnings(&self) -> String {
        paragraph((0..self.session.seats.len() as u32).filter_map(|seat| {
            let (time, player) = (self.first_move_time(seat)?, self.player(seat));
            Some(format!("{player} must move within {time}, or the session is called off."))
        }))
    }
}
