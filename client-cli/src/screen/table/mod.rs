//! One session on the screen: what is shown, and what the player is in the middle of.

mod bars;
mod board;
mod history;
mod input;
mod line;
mod page;
mod panel;
mod picker;

use parlor_proto::v1::event::Kind;
use parlor_proto::v1::{Game, Session, SuggestMoveResponse};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::widgets::{Paragraph, Wrap};

use super::look::Look;
use crate::failure::Failure;
use crate::output::Narrator;
use crate::play::{PASS, Word};
use crate::remote::{Invite, Link, Step, has_ended};
use crate::scene::Fit;
use history::History;
use line::TypedLine;
use page::Page;
use picker::Picker;

const LEAST_SIZE: (u16, u16) = (44, 12);

pub enum Part {
    Playing { seats: Vec<u32>, invite: Option<Invite> },
    Watching,
    Replaying,
}

/// What the player wants that the screen cannot do by itself.
pub enum Wish {
    /// The scene after these picks.
    Picks(Vec<String>),
    Move(String),
    Word(Word),
    Leave,
}

enum Notice {
    News(String),
    Refusal(String),
    /// Asks before it resigns.
    Resign {
        whole_match: bool,
    },
}

pub struct TableScreen {
    game: Game,
    part: Part,
    /// The present, as the seat to move sees it if that is ours.
    session: Session,
    history: History,
    /// `None` unless one of our seats is to move.
    picker: Option<Picker>,
    line: TypedLine,
    hint: Option<SuggestMoveResponse>,
    notice: Option<Notice>,
    /// Why the connection is lost, while it is.
    outage: Option<String>,
    page: Option<Page>,
    scroll: [f32; 2],
    /// Whether the board scrolls to keep the cursor in view.
    follows_cursor: bool,
    /// Where the last frame put the board, and the keys that can be clicked.
    fit: Fit,
    buttons: Vec<(Rect, KeyCode)>,
}

impl TableScreen {
    pub fn new(game: Game, session: Session, part: Part) -> Self {
        Self {
            game,
            part,
            session,
            history: History::default(),
            picker: None,
            line: TypedLine::default(),
            hint: None,
            notice: None,
            outage: None,
            page: None,
            scroll: [0.0; 2],
            follows_cursor: true,
            fit: Fit::default(),
            buttons: Vec::new(),
        }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Adds a step of the past to the history.
    pub fn remember(&mut self, step: Step) {
        self.history.push(&self.game, step);
    }

    /// Takes on a step that has just happened.
    pub fn tell(&mut self, step: Step) {
        match step.event.as_ref().and_then(|event| event.kind.as_ref()) {
            Some(Kind::GameEnded(_) | Kind::TookBack(_) | Kind::OfferAnswered(_)) => {
                let news = Narrator::new(&self.game, &step.session).event(step.event.as_ref());
                self.notice = (!news.is_empty()).then_some(Notice::News(news));
            }
            Some(Kind::Offered(_) | Kind::Finished(_) | Kind::Aborted(_)) => self.notice = None,
            // A forced pass is news itself.
            Some(Kind::Moved(moved)) if moved.r#move != PASS => {
                self.notice.take_if(|notice| matches!(notice, Notice::News(_)));
            }
            None
            | Some(
                Kind::Created(_)
                | Kind::Joined(_)
                | Kind::GameStarted(_)
                | Kind::Chance(_)
                | Kind::Moved(_)
                | Kind::Resigned(_)
                | Kind::TimedOut(_)
                | Kind::TimeGivenBack(_)
                | Kind::SeatTokenReset(_),
            ) => {}
        }
        self.session = step.session.clone();
        self.remember(step);
    }

    /// Shows the present. Picks outlast an event that leaves the board alone, such as an offer.
    pub fn show(&mut self, session: Session, is_our_turn: bool) {
        let view = session.view.as_ref().filter(|_| is_our_turn);
        if view != self.picker.as_ref().map(Picker::view) {
            (self.picker, self.hint) = (view.cloned().map(Picker::new), None);
            if is_our_turn {
                self.history.return_to_present();
            }
        }
        self.session = session;
    }

    /// Takes the session after some picks, and gives the move if it is to be sent at once.
    pub fn picked(&mut self, picks: Vec<String>, session: Session) -> Option<String> {
        self.line.clear();
        self.picker.as_mut()?.advance(picks, session.view?)
    }

    pub fn hinted(&mut self, hint: SuggestMoveResponse) {
        self.line.set(&hint.r#move);
        (self.hint, self.notice) = (Some(hint), None);
    }

    /// The engine did what the player wished.
    pub fn accepted(&mut self) {
        self.line.clear();
        (self.picker, self.hint) = (None, None);
    }

    pub fn refused(&mut self, failure: &Failure) {
        self.notice = Some(Notice::Refusal(failure.message.clone()));
        self.line.expire();
    }

    pub fn notify(&mut self, news: String) {
        self.notice = Some(Notice::News(news));
    }

    pub fn note_link(&mut self, link: Link) {
        self.outage = if let Link::Lost { why } = link { Some(why) } else { None };
    }

    /// Goes to the first step that has a board.
    pub fn rewind(&mut self) {
        self.history.go_to(0);
    }

    pub fn is_connected(&self) -> bool {
        self.outage.is_none()
    }

    pub fn is_ticking(&self) -> bool {
        self.session.clock.is_some() && self.is_live() && !has_ended(&self.session)
    }

    pub fn shows_invite(&self) -> bool {
        self.invite().is_some()
    }

    fn invite(&self) -> Option<&Invite> {
        let Part::Playing { invite, .. } = &self.part else { return None };
        invite.as_ref().filter(|_| self.session.view.is_none() && !has_ended(&self.session))
    }

    /// The seats at this keyboard, while they can still do anything.
    fn seats(&self) -> &[u32] {
        match &self.part {
            Part::Playing { seats, .. } if !has_ended(&self.session) => seats,
            _ => &[],
        }
    }

    fn is_live(&self) -> bool {
        self.history.visited().is_none() && !matches!(self.part, Part::Replaying)
    }

    /// The session on show, which may be an earlier one.
    fn shown(&self) -> &Session {
        self.history.visited().unwrap_or(&self.session)
    }

    fn narrator(&self) -> Narrator<'_> {
        Narrator::new(&self.game, self.shown())
    }

    pub fn draw(&mut self, frame: &mut Frame, look: Look) {
        let whole = frame.area();
        if whole.width < LEAST_SIZE.0 || whole.height < LEAST_SIZE.1 {
            let plea = Paragraph::new("This window is too small. Ctrl-C leaves.");
            return frame.render_widget(plea.wrap(Wrap { trim: true }), whole);
        }
        let bar = Constraint::Length(1);
        let [title, middle, message, line, keys] =
            Layout::vertical([bar, Constraint::Fill(1), bar, bar, bar]).areas(whole);
        self.draw_title(frame, title);
        if let Some(page) = &mut self.page {
            page.draw(frame, middle);
        } else if self.shown().view.is_none() {
            self.draw_lobby(frame, middle);
        } else {
            let side = Constraint::Length((whole.width / 4).clamp(25, 40).min(whole.width * 2 / 5));
            let [board, side] =
                Layout::horizontal([Constraint::Fill(1), side]).spacing(1).areas(middle);
            self.draw_board(frame, board, look);
            self.draw_panel(frame, side, look);
        }
        self.draw_line(frame, line);
        self.draw_message(frame, message);
        self.draw_keys(frame, keys);
    }
}
