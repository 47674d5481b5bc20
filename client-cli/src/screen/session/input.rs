//! Handles key presses and mouse events.

use parlor_proto::v1::{Cell, Scene};
use ratatui::crossterm::event::{
    Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Position;

use super::move_form::KeyOutcome;
use super::page::{KEYS, PAGE_STEP, Page};
use super::{Notice, Picker, SessionScreen, UserRequest};
use crate::output::describe_game;
use crate::output::text::paragraph;
use crate::play::{PromptCommand, RematchOffer, Typed, command_names, help};
use crate::remote::{allows_hints, legal_moves, seat_to_answer, takes_free_text};

impl SessionScreen {
    pub fn handle(&mut self, event: &Event) -> Option<UserRequest> {
        match self.offer_to_fields(event) {
            KeyOutcome::Ignored => {}
            KeyOutcome::Move(text) => return Some(UserRequest::Move(text)),
            KeyOutcome::Edited | KeyOutcome::Refused(_) => return None,
        }
        match event {
            Event::Mouse(mouse) => self.mouse(*mouse),
            Event::Paste(text) if !self.seats().is_empty() => {
                (self.page, self.notice) = (None, None);
                self.history.return_to_present();
                self.line.insert(text);
                None
            }
            event => self.key(event.as_key_press_event()?),
        }
    }

    /// Handles input while the connection is lost, when the player can only browse. Returns whether
    /// they want to leave.
    pub fn handle_offline(&mut self, event: &Event) -> bool {
        matches!(self.handle(event), Some(UserRequest::Leave))
    }

    /// The legal moves and commands that the typed line can be completed to. A player's own words
    /// are never completed.
    pub(super) fn choices(&self) -> Vec<&str> {
        if self.expects_free_text() {
            return Vec::new();
        }
        let moves = self.picker.iter().flat_map(|picker| &picker.view().legal_moves);
        let mut choices: Vec<&str> = moves.map(String::as_str).collect();
        command_names(&self.session).for_each(|name| choices.push(name));
        choices
    }

    fn key(&mut self, key: KeyEvent) -> Option<UserRequest> {
        if let Some(Notice::Resign { whole_match }) = self.notice.take() {
            let is_sure = matches!(key.code, KeyCode::Char('y' | 'Y'));
            self.line.clear();
            return is_sure
                .then_some(UserRequest::PromptCommand(PromptCommand::Resign { whole_match }));
        }
        let is_typed = !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        let is_asked = seat_to_answer(&self.session, self.seats()).is_some();
        let is_writing = self.expects_free_text()
            && !(self.line.is_empty() || self.seats().is_empty())
            && self.shows_present();
        match key.code {
            KeyCode::F(1) => return self.run_command(PromptCommand::Help),
            KeyCode::F(2) => return self.run_command(PromptCommand::Rules),
            KeyCode::F(7) => self.page = Some(Page::new("Players", self.players_text())),
            KeyCode::F(8) => self.show_history_page(),
            code if self.page.is_some() => self.page = self.page.take()?.handle_key(code),
            KeyCode::F(3) => return self.run_command(PromptCommand::Hint),
            KeyCode::F(5) if is_asked => {
                return self.run_command(PromptCommand::Answer { accept: true });
            }
            KeyCode::F(6) if is_asked => {
                return self.run_command(PromptCommand::Answer { accept: false });
            }
            KeyCode::Left | KeyCode::Right | KeyCode::Home | KeyCode::End | KeyCode::Delete
                if is_writing && key.modifiers.is_empty() =>
            {
                self.line.edit(key.code)
            }
            KeyCode::Up | KeyCode::Down if is_writing && key.modifiers.is_empty() => {}
            KeyCode::PageUp => self.history.step(-1),
            KeyCode::PageDown => self.history.step(1),
            KeyCode::Home => self.history.go_to(0),
            KeyCode::End => self.history.return_to_present(),
            code if key.modifiers.contains(KeyModifiers::SHIFT) && arrow(code).is_some() => {
                self.scroll_by(arrow(code)?);
            }
            code if self.seats().is_empty() => return self.spectator_key(code),
            KeyCode::Char('u') if !is_typed => self.line.clear(),
            // A line feed is how Enter arrives in some pasted text.
            KeyCode::Char('j') if !is_typed => return self.player_key(KeyCode::Enter),
            KeyCode::Char(_) if !is_typed => {}
            code => return self.player_key(code),
        }
        None
    }

    fn show_history_page(&mut self) {
        let sentences = self.history.entries().iter().map(|entry| entry.sentence.clone());
        let mut page = Page::new("History", paragraph(sentences));
        page.scroll(isize::MAX);
        self.page = Some(page);
    }

    fn spectator_key(&mut self, code: KeyCode) -> Option<UserRequest> {
        let is_asked = matches!(self.rematch_offer, RematchOffer::Asked(_));
        match code {
            // Not a letter, since the session can end while the player is typing.
            KeyCode::F(4) if self.rematch_offer != RematchOffer::Impossible => {
                return Some(UserRequest::Rematch { accept: true });
            }
            KeyCode::F(key @ (5 | 6)) if is_asked => {
                return Some(UserRequest::Rematch { accept: key == 5 });
            }
            KeyCode::Char('q') | KeyCode::Esc => return Some(UserRequest::Leave),
            KeyCode::Char('?') => return self.run_command(PromptCommand::Help),
            KeyCode::Left | KeyCode::Backspace => self.history.step(-1),
            KeyCode::Right | KeyCode::Char(' ') | KeyCode::Enter => self.history.step(1),
            KeyCode::Up => self.history.step(-PAGE_STEP),
            KeyCode::Down => self.history.step(PAGE_STEP),
            _ => {}
        }
        None
    }

    fn player_key(&mut self, code: KeyCode) -> Option<UserRequest> {
        if !self.shows_present() {
            // The player cannot move while viewing an earlier board, so the key only returns to the
            // present, unless it is the first letter of their text.
            self.history.return_to_present();
            if !(self.expects_free_text() && matches!(code, KeyCode::Char(_))) {
                return None;
            }
        }
        let back = if code == KeyCode::BackTab { -1 } else { 1 };
        self.follows_cursor = true;
        match (code, self.line.is_empty(), &mut self.picker) {
            // Text may begin with a space, and a stray Enter must not lead to an example.
            (KeyCode::Char(' '), true, Some(picker)) if picker.view().free_text => {}
            (KeyCode::Enter, true, Some(picker))
                if picker.view().free_text && picker.cursor().is_none() && !picker.has_picks() => {}
            (KeyCode::Char(' ') | KeyCode::Enter, true, picker) => {
                return picker.as_mut()?.confirm();
            }
            (KeyCode::Char(letter), ..) => self.line.insert(&letter.to_string()),
            (KeyCode::Enter, false, _) => return self.enter(),
            (KeyCode::Backspace, false, _) => self.line.edit(code),
            (KeyCode::Esc, false, _) => self.line.clear(),
            (KeyCode::Tab | KeyCode::BackTab, false, _) => {
                let choices: Vec<String> = self.choices().into_iter().map(String::from).collect();
                self.line.complete(&Vec::from_iter(choices.iter().map(String::as_str)), back);
            }
            (KeyCode::Tab | KeyCode::BackTab, true, Some(picker)) => picker.cycle(back),
            (KeyCode::Backspace, true, Some(picker)) => picker.undo(),
            (KeyCode::Esc, true, Some(picker)) => picker.undo_all(),
            (code, _, Some(picker)) => {
                picker.move_cursor(arrow(code)?);
                self.line.clear();
            }
            (code, _, None) => self.scroll_by(arrow(code)?),
        }
        None
    }

    /// Submits the typed line, which is a command, a move, or the name of a cell to pick.
    fn enter(&mut self) -> Option<UserRequest> {
        let text = match Typed::parse(self.line.text().trim(), &self.session) {
            Typed::Move(text) => text.to_owned(),
            Typed::Command(command) => {
                self.line.clear();
                return self.run_command(command);
            }
        };
        let Some(picker) = &mut self.picker else {
            let why =
                if self.session.paused { "Play is paused." } else { "It is not your turn yet." };
            self.notice = Some(Notice::Refusal(why.into()));
            return None;
        };
        let is_named = |name: &String| name.eq_ignore_ascii_case(&text);
        let cell = picker.pickable_cells().map(|cell| &cell.id).find(|id| is_named(id)).cloned();
        let is_move =
            takes_free_text(&self.session) || legal_moves(&self.session).iter().any(is_named);
        match cell.filter(|_| picker.has_picks() || !is_move) {
            Some(id) => picker.pick(&[id]),
            None => Some(UserRequest::Move(text)),
        }
    }

    fn run_command(&mut self, command: PromptCommand) -> Option<UserRequest> {
        match command {
            PromptCommand::Help => {
                let commands = help(&self.session, self.seats());
                self.page = Some(Page::new("Help", format!("{KEYS}\n\n{commands}")))
            }
            PromptCommand::Rules => self.page = Some(Page::new("Rules", describe_game(&self.game))),
            PromptCommand::Moves => {
                self.page = Some(Page::new("Legal moves", self.narrator().moves()))
            }
            PromptCommand::Board => {}
            PromptCommand::Quit => return Some(UserRequest::Leave),
            PromptCommand::Resign { whole_match } => {
                self.notice = Some(Notice::Resign { whole_match })
            }
            PromptCommand::Hint if !allows_hints(&self.session) => {
                self.notice = Some(Notice::Refusal("This session allows no hints.".into()));
            }
            PromptCommand::Hint if self.picker.is_none() => {
                self.notice = Some(Notice::Refusal("A hint is for your own turn.".into()));
            }
            command => return Some(UserRequest::PromptCommand(command)),
        }
        None
    }

    fn mouse(&mut self, mouse: MouseEvent) -> Option<UserRequest> {
        let at = Position::new(mouse.column, mouse.row);
        let wheel = match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => return self.click(at),
            MouseEventKind::Down(MouseButton::Right) => return self.key(KeyCode::Backspace.into()),
            MouseEventKind::Moved => return self.hover(at),
            MouseEventKind::ScrollUp => (0.0, -1.0),
            MouseEventKind::ScrollDown => (0.0, 1.0),
            MouseEventKind::ScrollLeft => (-1.0, 0.0),
            MouseEventKind::ScrollRight => (1.0, 0.0),
            _ => return None,
        };
        match &mut self.page {
            Some(page) => page.scroll(2 * wheel.1 as isize),
            None if self.viewport.window.contains(at) => self.scroll_by(wheel),
            None => self.history.step(wheel.1 as isize),
        }
        None
    }

    fn click(&mut self, at: Position) -> Option<UserRequest> {
        if let Some(&(_, code)) = self.buttons.iter().find(|(area, _)| area.contains(at)) {
            return self.handle(&Event::Key(code.into()));
        }
        if self.page.take().is_some() || !self.shows_present() {
            return None;
        }
        let ids = self.cells_at(at, |_| true);
        (self.notice, self.follows_cursor) = (None, false);
        // A click that only brings the window to the front must not cost the player their text.
        if !self.expects_free_text() {
            self.line.clear();
        }
        self.picker.as_mut()?.pick(&ids)
    }

    fn hover(&mut self, at: Position) -> Option<UserRequest> {
        let id = self.cells_at(at, |cell| cell.pickable).into_iter().next()?;
        self.follows_cursor = false;
        self.picker.as_mut()?.point_at(&id);
        None
    }

    fn cells_at(&self, at: Position, is_wanted: fn(&Cell) -> bool) -> Vec<String> {
        let scene: Option<&Scene> = self.picker.as_ref().map(Picker::scene);
        let cells = scene.into_iter().flat_map(|scene| self.viewport.cells_at(scene, at));
        cells.filter(|cell| is_wanted(cell)).map(|cell| cell.id.clone()).collect()
    }

    fn scroll_by(&mut self, (right, down): (f32, f32)) {
        self.scroll = [self.scroll[0] + 4.0 * right, self.scroll[1] + 2.0 * down];
        self.follows_cursor = false;
    }
}

fn arrow(code: KeyCode) -> Option<(f32, f32)> {
    match code {
        KeyCode::Left => Some((-1.0, 0.0)),
        KeyCode::Right => Some((1.0, 0.0)),
        KeyCode::Up => Some((0.0, -1.0)),
        KeyCode::Down => Some((0.0, 1.0)),
        _ => None,
    }
}
