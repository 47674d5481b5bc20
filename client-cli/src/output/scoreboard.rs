//! The score of a match, and the clocks.

use std::time::{Duration, SystemTime};

use parlor_proto::v1::SeatClock;
use parlor_proto::v1::match_format::Format;

use super::Narrator;
use super::text::{counted, paragraph};
use crate::remote::has_ended;

impl Narrator<'_> {
    /// The match and the clocks as they stand now. Empty with neither, and once play is over.
    pub fn scoreboard(&self) -> String {
        if has_ended(self.session) {
            return String::new();
        }
        paragraph([self.series(), self.clocks(self.elapsed())])
    }

    /// The clocks as they stood at the session's version.
    pub fn clocks_then(&self) -> String {
        self.clocks(Duration::ZERO)
    }

    pub(super) fn score(&self) -> String {
        let seats = (0..).zip(&self.session.seats);
        let scores = seats.map(|(number, seat)| format!("{} {}", self.player(number), seat.score));
        format!("Score: {}.", scores.collect::<Vec<_>>().join(", "))
    }

    /// The match and which game of it this is. Empty for a single game.
    pub fn match_name(&self) -> String {
        let name = match self.session.r#match.and_then(|series| series.format) {
            None => return String::new(),
            Some(Format::BestOf(games)) => format!("Best of {games}"),
            Some(Format::Points(points)) => format!("Match to {}", counted(points, "point")),
            Some(Format::Games(games)) => format!("Match of {}", counted(games, "game")),
        };
        match self.session.game_number {
            0 => name,
            number => format!("{name}, game {number}"),
        }
    }

    /// A seat's time, now or at the session's version, and the time for this move if that differs.
    pub fn clock_faces(&self, seat: u32, is_now: bool) -> Option<(String, Option<String>)> {
        let clock = self.session.seats.get(seat as usize)?.clock?;
        Some(self.faces(clock, if is_now { self.elapsed() } else { Duration::ZERO }))
    }

    fn elapsed(&self) -> Duration {
        let since = self.session.update_time.and_then(|time| SystemTime::try_from(time).ok());
        since.and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }

    fn series(&self) -> String {
        match (self.session.r#match, self.session.game_number) {
            (None, _) => String::new(),
            (_, 0) => format!("{}.", self.match_name()),
            _ => format!("{}. {}", self.match_name(), self.score()),
        }
    }

    fn clocks(&self, elapsed: Duration) -> String {
        let clocks = (0..).zip(&self.session.seats).filter_map(|(number, seat)| {
            Some(format!("{} {}", self.player(number), self.clock(seat.clock?, elapsed)))
        });
        match &clocks.collect::<Vec<_>>()[..] {
            [] => String::new(),
            clocks => format!("Clocks: {}.", clocks.join(", ")),
        }
    }

    fn clock(&self, clock: SeatClock, elapsed: Duration) -> String {
        match self.faces(clock, elapsed) {
            (bank, Some(for_move)) => format!("{bank} (running, {for_move} for this move)"),
            (bank, None) if clock.deadline.is_some() => format!("{bank} (running)"),
            (bank, None) => bank,
        }
    }

    fn faces(&self, clock: SeatClock, elapsed: Duration) -> (String, Option<String>) {
        let remaining = duration(clock.remaining);
        let Some(allowed) = self.time_to_flag(clock) else { return (clock_face(remaining), None) };
        // What the move may take beyond the clock's own time is delay, which is used up first.
        let bank = clock_face(remaining.min(allowed.max(remaining).saturating_sub(elapsed)));
        let for_move = Some(clock_face(allowed.saturating_sub(elapsed))).filter(|it| *it != bank);
        (bank, for_move)
    }

    /// From the session's last event. `None` unless the clock runs.
    fn time_to_flag(&self, clock: SeatClock) -> Option<Duration> {
        let flag = SystemTime::try_from(clock.deadline?).ok()?;
        let then = SystemTime::try_from(self.session.update_time?).ok()?;
        Some(flag.duration_since(then).unwrap_or_default())
    }
}

pub(super) fn duration(time: Option<impl TryInto<Duration>>) -> Duration {
    time.and_then(|time| time.try_into().ok()).unwrap_or_default()
}

/// Rounds up, so that 0:00 means that the flag has fallen.
pub(super) fn clock_face(time: Duration) -> String {
    let all = time.as_millis().div_ceil(1000);
    match (all / 86_400, all / 3600 % 24, all / 60 % 60, all % 60) {
        (0, 0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (0, hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
        (days, hours, minutes, _) => format!("{days}d {hours}h {minutes}m"),
    }
}

#[cfg(test)]
mod tests {
    use parlor_proto::v1::{Game, Seat, Session};

    use super::*;

    /// A clock of a minute whose flag falls `allowed` seconds after the last event.
    fn shown(allowed: u64, elapsed: u64) -> String {
        let at = |seconds| Some((SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).into());
        let remaining = Duration::from_secs(60).try_into().ok();
        let clock = Some(SeatClock { remaining, deadline: at(allowed) });
        let seats = vec![Seat { name: "Ann".into(), clock, ..Seat::default() }];
        let session = Session { seats, update_time: at(0), ..Session::default() };
        Narrator::new(&Game::default(), &session).clocks(Duration::from_secs(elapsed))
    }

    #[test]
    fn a_running_clock_counts_its_delay_and_its_cap() {
        assert_eq!(shown(60, 5), "Clocks: Ann 0:55 (running).");
        assert_eq!(shown(72, 5), "Clocks: Ann 1:00 (running, 1:07 for this move).");
        assert_eq!(shown(72, 20), "Clocks: Ann 0:52 (running).");
        assert_eq!(shown(10, 5), "Clocks: Ann 0:55 (running, 0:05 for this move).");
        assert_eq!(shown(60, 99), "Clocks: Ann 0:00 (running).");
    }

    #[test]
    fn a_face_fits_seconds_to_days() {
        let faces = [1, 59_001, 3_600_000, 90_060_000].map(Duration::from_millis).map(clock_face);
        assert_eq!(faces, ["0:01", "1:00", "1:00:00", "1d 1h 1m"]);
    }
}
