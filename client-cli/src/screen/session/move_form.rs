//! The fields of a scene's inputs, which a player fills in to make a move.

use parlor_proto::v1::{self as pb, Input, InputKind};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::line::TypedLine;
use crate::output::text::{inline, pluralize};
use crate::screen::wrap::{fitting_bytes, truncate};

const MAX_LABEL_WIDTH: usize = 20;
const MIN_TEXT_WIDTH: usize = 10;

pub struct MoveForm {
    spec: pb::MoveForm,
    values: Vec<TypedLine>,
    /// The field that keys go to.
    focus: Option<usize>,
    /// Where the last frame drew each field, for handling clicks.
    places: Vec<(Rect, usize)>,
}

/// What a key did in a form.
#[derive(Debug, PartialEq)]
pub enum KeyOutcome {
    Edited,
    /// The key is for the board or for the typed line.
    Ignored,
    Refused(String),
    Move(String),
}

impl MoveForm {
    /// The first field has the focus, unless typing a cell's name must be able to pick it.
    pub fn new(spec: &pb::MoveForm, has_pickable_cells: bool) -> Option<Self> {
        let is_number = spec.inputs.first()?.kind() == InputKind::Number;
        let (focus, places) = ((is_number || !has_pickable_cells).then_some(0), Vec::new());
        Some(Self {
            spec: spec.clone(),
            values: spec.inputs.iter().map(|_| TypedLine::default()).collect(),
            focus,
            places,
        })
    }

    /// Takes over what was typed in an earlier form that asked for the same, even with other limits.
    pub fn continue_from(&mut self, earlier: Self) {
        let [now, then] = [&self.spec, &earlier.spec].map(|spec| {
            (&spec.move_template, Vec::from_iter(spec.inputs.iter().map(|it| &it.label)))
        });
        if now == then {
            (self.values, self.focus) = (earlier.values, earlier.focus);
        }
    }

    pub fn has_focus(&self) -> bool {
        self.focus.is_some()
    }

    pub fn set_focus(&mut self, has_focus: bool) {
        self.focus = has_focus.then_some(0);
    }

    /// Gives the focus to the field at this place, and returns whether there is one.
    pub fn click(&mut self, at: Position) -> bool {
        let field = self.places.iter().find(|(place, _)| place.contains(at));
        field.inspect(|(_, nth)| self.focus = Some(*nth)).is_some()
    }

    /// The field that has the focus.
    pub fn field(&mut self) -> Option<&mut TypedLine> {
        self.values.get_mut(self.focus?)
    }

    /// A value that is too long is refused at Enter, and never cut short.
    pub fn key(&mut self, code: KeyCode) -> KeyOutcome {
        use KeyCode::{Backspace, Delete, End, Home, Left, Right};
        let Some(nth) = self.focus else { return KeyOutcome::Ignored };
        let is_blank = self.values.iter().all(TypedLine::is_empty);
        let (input, value) = (&self.spec.inputs[nth], &mut self.values[nth]);
        let is_text = input.kind() != InputKind::Number;
        match code {
            KeyCode::Char(letter) if is_text || letter.is_ascii_digit() || letter == '-' => {
                value.insert(&letter.to_string());
            }
            // A word in place of a first number is a move or a command, such as "fold".
            KeyCode::Char(letter) if is_blank && letter.is_alphabetic() => {
                return KeyOutcome::Ignored;
            }
            KeyCode::Char(_) => return KeyOutcome::Refused(requirement(input)),
            Backspace | Delete | Left | Right | Home | End if !value.is_empty() => value.edit(code),
            Backspace if nth > 0 => self.focus = Some(nth - 1),
            KeyCode::Esc if !value.is_empty() => value.clear(),
            KeyCode::Esc => self.focus = None,
            KeyCode::Tab if nth + 1 < self.values.len() => self.focus = Some(nth + 1),
            KeyCode::BackTab if nth > 0 => self.focus = Some(nth - 1),
            KeyCode::Enter => return self.enter(nth),
            _ => return KeyOutcome::Ignored,
        }
        KeyOutcome::Edited
    }

    /// Goes on to the next field. After the last, makes the move if every value is good.
    fn enter(&mut self, nth: usize) -> KeyOutcome {
        let mut parts = self.spec.move_template.split("{}");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (index, (input, value)) in self.spec.inputs.iter().zip(&self.values).enumerate() {
            if index > nth {
                self.focus = Some(index);
                return KeyOutcome::Edited;
            }
            let Some(value) = checked(input, value.text()) else {
                self.focus = Some(index);
                return KeyOutcome::Refused(requirement(input));
            };
            text.extend([&value, parts.next().unwrap_or_default()]);
        }
        KeyOutcome::Move(text)
    }

    /// Draws the fields in one row. If they do not all fit, it begins at the one with the focus.
    pub fn draw(&mut self, frame: &mut Frame, mut row: Rect) {
        if !self.has_focus() {
            // Keys go to the typed line now, so its prompt comes first.
            let prompt = " > ".bold() + "or type a move ".dim();
            let width = (prompt.width() as u16).min(row.width);
            frame.render_widget(prompt, row);
            frame.set_cursor_position((row.x + 3, row.y));
            row = Rect { x: row.x + width, width: row.width - width, ..row };
        }
        let inputs = &self.spec.inputs;
        let least = |input| caption(input).width() + field_width(input, MIN_TEXT_WIDTH) + 2;
        let spare = usize::from(row.width).checked_sub(inputs.iter().map(least).sum::<usize>() + 1);
        let texts = inputs.iter().filter(|input| input.kind() != InputKind::Number).count();
        let text_width = MIN_TEXT_WIDTH + spare.unwrap_or(0) / texts.max(1);
        let first = self.focus.filter(|_| spare.is_none()).unwrap_or(0);
        let mut x = row.x + 1;
        self.places.clear();
        for (nth, (input, value)) in inputs.iter().zip(&self.values).enumerate().skip(first) {
            let (caption, width) = (caption(input), field_width(input, text_width));
            let (shown, column) = value.visible(width - 1);
            let shown = &shown[..fitting_bytes(shown, width)];
            let padding = "_".repeat(width.saturating_sub(shown.width()));
            let has_focus = self.focus == Some(nth);
            let cursor = x + (caption.width() + column) as u16;
            if has_focus && cursor < row.right() {
                frame.set_cursor_position((cursor, row.y));
            }
            let style = if has_focus { Style::new().bold() } else { Style::new().dim() };
            let line = Span::styled(caption, style) + Span::from(shown) + padding.dim();
            let place = Rect { x, width: line.width() as u16, ..row }.intersection(row);
            frame.render_widget(line, place);
            self.places.push((place, nth));
            x = (place.right() + 2).min(row.right());
        }
    }
}

fn caption(input: &Input) -> String {
    let label = truncate(&input.label, MAX_LABEL_WIDTH);
    match input.kind() {
        InputKind::Number => format!("{label} ({} to {}): ", input.min, input.max),
        InputKind::Unspecified => format!("{label}: "),
    }
}

/// The width of a field, with room for the cursor.
fn field_width(input: &Input, text_width: usize) -> usize {
    match input.kind() {
        InputKind::Number => digits(input) + 1,
        InputKind::Unspecified => text_width.min(input.max.max(2) as usize + 1),
    }
}

fn digits(input: &Input) -> usize {
    input.min.to_string().len().max(input.max.to_string().len())
}

/// The value as it goes into the move, if it is within the input's limits.
fn checked(input: &Input, value: &str) -> Option<String> {
    let (limits, value) = (input.min..=input.max, value.trim());
    match input.kind() {
        InputKind::Number => {
            value.parse().ok().filter(|it| limits.contains(it)).map(|it: i32| it.to_string())
        }
        InputKind::Unspecified => {
            limits.contains(&(value.chars().count() as i32)).then(|| value.into())
        }
    }
}

fn requirement(input: &Input) -> String {
    let (label, Input { min, max, .. }) = (inline(&input.label), input);
    match input.kind() {
        InputKind::Number => format!("{label} takes a whole number from {min} to {max}."),
        InputKind::Unspecified if min == max => {
            format!("{label} takes {}.", pluralize(*max, "character"))
        }
        InputKind::Unspecified => format!("{label} takes {min} to {max} characters."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn form(kinds: &[(InputKind, i32, i32)], template: &str) -> MoveForm {
        let input = |&(kind, min, max): &(InputKind, _, _)| Input {
            label: "It".into(),
            kind: kind.into(),
            min,
            max,
        };
        let inputs = kinds.iter().map(input).collect();
        MoveForm::new(
            &pb::MoveForm { inputs, move_template: template.into(), ..Default::default() },
            false,
        )
        .unwrap()
    }

    fn press(form: &mut MoveForm, keys: &str) -> KeyOutcome {
        let code = |key| match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\u{8}' => KeyCode::Backspace,
            letter => KeyCode::Char(letter),
        };
        keys.chars().map(|key| form.key(code(key))).reduce(|_, last| last).unwrap()
    }

    #[test]
    fn values_must_keep_to_their_limits() {
        let mut form =
            form(&[(InputKind::Unspecified, 1, 5), (InputKind::Number, -2, 20)], "clue {} for {}!");
        let [text, number] =
            ["It takes 1 to 5 characters.", "It takes a whole number from -2 to 20."]
                .map(|why| KeyOutcome::Refused(why.into()));
        assert_eq!(press(&mut form, "\t3\n"), text);
        assert_eq!(press(&mut form, "{}李李éx\n"), text);
        assert_eq!(press(&mut form, "\u{8}\n0\n"), number);
        assert_eq!(press(&mut form, "\u{8}\u{8}x"), number);
        assert_eq!(press(&mut form, "07\n"), KeyOutcome::Move("clue {}李李é for 7!".into()));
    }

    #[test]
    fn a_word_is_left_to_the_typed_line_only_by_a_number() {
        assert_eq!(
            press(&mut form(&[(InputKind::Number, 1, 9)], "raise {}"), "f"),
            KeyOutcome::Ignored
        );
        let mut clue = form(&[(InputKind::Unspecified, 1, 9)], "clue {}");
        assert_eq!(press(&mut clue, "resign\n"), KeyOutcome::Move("clue resign".into()));
    }
}
