//! Joins a scene's inputs to the screen. They take the typed line's place while it is empty.

use ratatui::crossterm::event::{Event, KeyCode, KeyModifiers, MouseEventKind};

use super::move_form::{KeyOutcome, MoveForm};
use super::{Notice, Picker, SessionScreen};

impl SessionScreen {
    fn shows_fields(&self) -> bool {
        let has_form = self.picker.as_ref().is_some_and(Picker::has_form);
        has_form && self.line.is_empty() && self.page.is_none() && self.shows_present()
    }

    pub(super) fn is_filling_fields(&self) -> bool {
        self.shows_fields() && self.picker.as_ref().is_some_and(Picker::is_typing)
    }

    pub(super) fn can_reach_fields(&self) -> bool {
        self.shows_fields() && !self.is_filling_fields()
    }

    pub(super) fn shown_form(&mut self) -> Option<&mut MoveForm> {
        if self.shows_fields() { self.picker.as_mut()?.form() } else { None }
    }

    /// Lets the fields handle an event before the rest of the screen does.
    pub(super) fn offer_to_fields(&mut self, event: &Event) -> KeyOutcome {
        let is_asking = matches!(self.notice, Some(Notice::Resign { .. }));
        let picker = if self.shows_fields() && !is_asking { self.picker.as_mut() } else { None };
        let outcome = picker.and_then(|it| handle(it, event)).unwrap_or(KeyOutcome::Ignored);
        match &outcome {
            KeyOutcome::Ignored => {}
            KeyOutcome::Refused(why) => self.notice = Some(Notice::Refusal(why.clone())),
            KeyOutcome::Edited | KeyOutcome::Move(_) => self.notice = None,
        }
        outcome
    }
}

fn handle(picker: &mut Picker, event: &Event) -> Option<KeyOutcome> {
    match event {
        Event::Paste(text) => picker.form()?.field()?.insert(text),
        Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Down(_)) => {
            picker.form()?.click((mouse.column, mouse.row).into()).then_some(())?;
        }
        event => {
            let key = event.as_key_press_event()?;
            let is_typed = !key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
            match key.code {
                code if is_typed => return Some(picker.form_key(code)),
                KeyCode::Char('j') => return Some(picker.form_key(KeyCode::Enter)),
                KeyCode::Char('u') => picker.form()?.field()?.clear(),
                _ => return None,
            }
        }
    }
    Some(KeyOutcome::Edited)
}
