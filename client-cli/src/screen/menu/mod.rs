//! The menu that `parlor` opens when it is given no command. Each choice becomes a command line,
//! which is then run as if it had been typed.

mod draw;
mod form;

use parlor_proto::v1::{Game, Scene};
use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::console::Console;
use crate::failure::Result;
use form::Field;

pub struct Entry {
    /// The heading that the entry is listed under.
    pub group: &'static str,
    pub title: String,
    pub about: String,
    pub scene: Option<Scene>,
    pub action: Action,
}

pub enum Action {
    Start(Game),
    /// The words of a command line, after `parlor`.
    Run(Vec<String>),
}

pub struct Menu {
    entries: Vec<Entry>,
    entry: usize,
    /// The chosen game's fields, once it is chosen.
    form: Option<Form>,
    /// Why the last choice was refused.
    refusal: String,
    /// Where the last frame put each entry or field.
    rows: Vec<(Rect, usize)>,
}

struct Form {
    fields: Vec<Field>,
    /// The selected field. One past the last field is the Start button.
    field: usize,
}

enum Outcome {
    Run(Vec<String>),
    Leave,
}

impl Menu {
    pub fn new(entries: Vec<Entry>) -> Self {
        Self { entries, entry: 0, form: None, refusal: String::new(), rows: Vec::new() }
    }

    pub fn show_refusal(&mut self, why: String) {
        self.refusal = why;
    }

    /// Runs the menu. Returns the words of the chosen command line, or `None` if the player leaves.
    pub async fn choose(&mut self) -> Result<Option<Vec<String>>> {
        let mut console = Console::open()?;
        console.capture_mouse(true)?;
        loop {
            console.draw(|frame, capabilities| self.draw(frame, capabilities))?;
            match console.next().await.map_or(Some(Outcome::Leave), |event| self.handle(&event)) {
                Some(Outcome::Run(words)) => return Ok(Some(words)),
                Some(Outcome::Leave) => return Ok(None),
                None => {}
            }
        }
    }

    fn handle(&mut self, event: &Event) -> Option<Outcome> {
        let code = match event.as_mouse_event() {
            None => {
                let is_plain = |modifiers: KeyModifiers| !modifiers.contains(KeyModifiers::CONTROL);
                event.as_key_press_event().filter(|key| is_plain(key.modifiers))?.code
            }
            Some(mouse) => match mouse.kind {
                MouseEventKind::ScrollUp => KeyCode::Up,
                MouseEventKind::ScrollDown => KeyCode::Down,
                MouseEventKind::Down(MouseButton::Right) => KeyCode::Esc,
                MouseEventKind::Down(MouseButton::Left) => {
                    self.click(Position::new(mouse.column, mouse.row))?
                }
                _ => return None,
            },
        };
        self.refusal.clear();
        if self.form.is_some() { self.form_key(code) } else { self.list_key(code) }
    }

    /// Selects the clicked row, and returns the key press that the click is equivalent to.
    fn click(&mut self, at: Position) -> Option<KeyCode> {
        let &(_, row) = self.rows.iter().find(|(area, _)| area.contains(at))?;
        let Some(form) = &mut self.form else {
            self.entry = row;
            return Some(KeyCode::Enter);
        };
        form.field = row;
        Some(if row == form.fields.len() { KeyCode::Enter } else { KeyCode::Right })
    }

    fn list_key(&mut self, code: KeyCode) -> Option<Outcome> {
        match code {
            KeyCode::Esc | KeyCode::Char('q') => return Some(Outcome::Leave),
            KeyCode::Enter | KeyCode::Right => match &self.entries.get(self.entry)?.action {
                Action::Start(game) => {
                    self.form = Some(Form { fields: form::fields(game), field: 0 })
                }
                Action::Run(words) => return Some(Outcome::Run(words.clone())),
            },
            code => self.entry = stepped(self.entry, self.entries.len(), code)?,
        }
        None
    }

    fn form_key(&mut self, code: KeyCode) -> Option<Outcome> {
        let Form { fields, field } = self.form.as_mut()?;
        match code {
            KeyCode::Esc => self.form = None,
            KeyCode::Enter => {
                let Action::Start(game) = &self.entries[self.entry].action else { return None };
                return Some(Outcome::Run(form::command(game, fields)));
            }
            KeyCode::Left => fields.get_mut(*field)?.step(-1),
            KeyCode::Right => fields.get_mut(*field)?.step(1),
            KeyCode::Char(letter) => fields.get_mut(*field)?.push(letter),
            KeyCode::Backspace => _ = fields.get_mut(*field)?.typed_text()?.pop(),
            code => *field = stepped(*field, fields.len() + 1, code)?,
        }
        None
    }
}

fn stepped(row: usize, count: usize, code: KeyCode) -> Option<usize> {
    match code {
        KeyCode::Up | KeyCode::BackTab => (row + count.checked_sub(1)?).checked_rem(count),
        KeyCode::Down | KeyCode::Tab => (row + 1).checked_rem(count),
        _ => None,
    }
}
