//! Describes games and sessions in words.

use parlor_proto::v1::{self, Game, OptionKind, OptionSpec, Seat, Session, SessionStatus};

use super::status::{status_text, summarize};
use super::text::{inline, paragraph, wrapped};
use crate::play::RematchOffer;
use crate::remote::legal_moves;

/// Describes one session as it stood at one version.
pub struct Narrator<'a> {
    game: &'a Game,
    pub(super) session: &'a Session,
}

impl<'a> Narrator<'a> {
    pub fn new(game: &'a Game, session: &'a Session) -> Self {
        Self { game, session }
    }

    pub fn player(&self, seat: u32) -> String {
        player(&self.session.seats, &self.game.seat_names, seat)
    }

    pub fn players(&self, seats: &[u32]) -> String {
        players(&self.session.seats, &self.game.seat_names, seats)
    }

    pub fn heading(&self) -> String {
        let imported = if self.session.imported { " (imported)" } else { "" };
        inline(&format!("{}, session {}{imported}", self.game.title, self.session.id))
    }

    /// The board with a blank line above and below, or nothing before play begins.
    pub fn board(&self) -> String {
        let Some(view) = &self.session.view else { return String::new() };
        let board = if view.text.is_empty() { &view.position } else { &view.text };
        format!("\n{}\n\n", board.trim_end())
    }

    /// Whose turn it is, or how the session ended.
    pub fn status(&self) -> String {
        let Session { winners, results, .. } = self.session;
        match (self.session.status(), &results[..]) {
            (SessionStatus::Finished, _) if self.session.r#match.is_some() => match &winners[..] {
                [] => format!("Match over, with no winner. {}", self.score()),
                seats => format!("Match over: won by {}. {}", self.players(seats), self.score()),
            },
            (SessionStatus::Finished, [result]) => format!("Game over: {}.", self.result(result)),
            _ => status_text(&summarize(self.session), &self.game.seat_names) + ".",
        }
    }

    /// The whole text that `parlor show` prints.
    pub fn overview(&self) -> String {
        let seats = (0..).zip(&self.session.seats).map(|(number, seat)| {
            let note = match seat.connected {
                _ if seat.open => ", open",
                Some(true) if seat.bot.is_empty() => ", connected",
                _ => "",
            };
            format!("Seat {number}: {}{note}\n", self.player(number))
        });
        let seats: String = seats.collect();
        let version = self.session.version;
        let rematch = match RematchOffer::of(self.session, self.session.viewer_seat.as_slice()) {
            RematchOffer::Asked(seats) => self.rematch_request(&seats),
            RematchOffer::Possible | RematchOffer::Impossible => String::new(),
        };
        let summary = paragraph([
            self.policy(),
            self.scoreboard(),
            self.open_offer(),
            self.status(),
            rematch,
        ]);
        format!("{}, version {version}\n{seats}{}{summary}", self.heading(), self.board())
    }

    pub fn moves(&self) -> String {
        match legal_moves(self.session) {
            [] => "You have no move now.".into(),
            moves if self.session.view.as_ref().is_some_and(|view| view.legal_moves_truncated) => {
                wrapped(moves) + ", and more"
            }
            moves => wrapped(moves),
        }
    }

    pub(super) fn result(&self, result: &v1::Result) -> String {
        let mut text = match &result.winners[..] {
            [] if self.session.seats.len() == 1 => "not solved".to_owned(),
            [] => "a draw".to_owned(),
            [seat] => match result.points.get(*seat as usize) {
                Some(points @ 2..) => format!("{} wins {points} points", self.player(*seat)),
                _ => format!("{} wins", self.player(*seat)),
            },
            seats => format!("{} win", self.players(seats)),
        };
        if !result.reason.is_empty() {
            text += &format!(" ({})", inline(&result.reason));
        }
        text
    }
}

/// Names a player, such as "Ann (White)" or "Black (strong bot)".
fn player(seats: &[Seat], seat_names: &[String], seat: u32) -> String {
    let (name, bot) = seats.get(seat as usize).map_or(("", ""), |seat| (&seat.name, &seat.bot));
    let side = seat_names.get(seat as usize).cloned();
    let bot = (!bot.is_empty()).then(|| format!("{bot} bot"));
    let (name, side) = match name {
        "" => (side.unwrap_or_else(|| format!("Seat {seat}")), None),
        name => (name.to_owned(), side),
    };
    inline(&match Vec::from_iter(side.into_iter().chain(bot)).join(", ") {
        notes if notes.is_empty() => name,
        notes => format!("{name} ({notes})"),
    })
}

pub(super) fn players(seats: &[Seat], seat_names: &[String], chosen: &[u32]) -> String {
    chosen.iter().map(|&seat| player(seats, seat_names, seat)).collect::<Vec<_>>().join(" and ")
}

/// The whole text that `parlor rules` prints.
pub fn describe_game(game: &Game) -> String {
    let mut parts = vec![inline(&game.title), game.rules.clone(), game.notation.clone()];
    if !game.options.is_empty() {
        let options: Vec<_> = game.options.iter().map(describe_option).collect();
        parts.push(format!("Options, set with -o KEY=VALUE:\n{}", options.join("\n")));
    }
    parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n")
}

fn describe_option(option: &OptionSpec) -> String {
    let values = match option.kind() {
        OptionKind::Boolean => "true|false".to_owned(),
        OptionKind::Integer => format!("{}..{}", option.min, option.max),
        OptionKind::Choice => option.choices.join("|"),
        OptionKind::Text | OptionKind::Unspecified => "TEXT".to_owned(),
    };
    let default = match &option.default_value[..] {
        "" => String::new(),
        value => format!(" (default: {value})"),
    };
    format!("  {}={values}{default}\n      {}", option.name, inline(&option.help))
}
