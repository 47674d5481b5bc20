//! Draws the menu: a list or a form on the left, and the selected entry's board on the right.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;

use super::{Form, Menu};
use crate::output::text::inline;
use crate::scene::{self, Viewport};
use crate::screen::capabilities::Capabilities;
use crate::screen::wrap::{truncate, wrap};

const LIST_WIDTH: u16 = 26;
const FORM_WIDTH: u16 = 40;

/// A line of the left side, with the entry or field that it stands for.
type Row = (Line<'static>, Option<usize>);

impl Menu {
    pub(super) fn draw(&mut self, frame: &mut Frame, capabilities: Capabilities) {
        let bar = Constraint::Length(1);
        let [title, middle, about, keys] =
            Layout::vertical([bar, Constraint::Fill(1), Constraint::Length(2), bar])
                .areas(frame.area());
        let entry = self.entries.get(self.entry);
        let (width, rows, chosen, help, hints) = match &self.form {
            None => {
                let help = entry.map_or("This engine has no games.", |entry| &entry.about);
                (LIST_WIDTH, self.list(), self.entry, help, "↑↓ choose  Enter open  q leave")
            }
            Some(form) => {
                let help = form.fields.get(form.field).map_or("", |field| &field.help);
                let rows = form.rows(entry.map_or("", |entry| &entry.title));
                (FORM_WIDTH, rows, form.field, help, "↑↓ choose  ←→ change  Enter start  Esc back")
            }
        };
        let [left, right] =
            Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(middle);

        frame.render_widget(Span::from(" Parlor").bold(), title);
        frame.render_widget(Span::from(format!(" {hints}")).dim(), keys);
        let (text, style) = match &self.refusal[..] {
            "" => (help, Style::new()),
            why => (why, Style::new().red().bold()),
        };
        let lines = wrap(text, usize::from(about.width).saturating_sub(2)).into_iter();
        let lines = lines.map(|line| Line::styled(format!(" {line}"), style));
        frame.render_widget(Paragraph::new(Vec::from_iter(lines)), about);
        let fits = |scene: &&parlor_proto::v1::Scene| {
            self.form.is_none() || scene.width <= right.width.into()
        };
        if let Some(scene) = entry.and_then(|entry| entry.scene.as_ref()).filter(fits) {
            scene::draw(
                scene,
                &Viewport::largest(scene, right),
                "",
                capabilities.depth,
                frame.buffer_mut(),
            );
        }

        let place = rows.iter().position(|row| row.1 == Some(chosen)).unwrap_or(0);
        let hidden = (place + 1).saturating_sub(left.height.into());
        self.rows.clear();
        for ((line, index), area) in rows.into_iter().skip(hidden).zip(left.rows()) {
            frame.render_widget(line, area);
            self.rows.extend(index.map(|index| -> (Rect, usize) { (area, index) }));
        }
    }

    fn list(&self) -> Vec<Row> {
        let (mut rows, mut group) = (Vec::new(), "");
        for (index, entry) in self.entries.iter().enumerate() {
            if std::mem::replace(&mut group, entry.group) != entry.group {
                rows.extend(heading(entry.group));
            }
            rows.push(row(&entry.title, LIST_WIDTH, index, self.entry));
        }
        rows
    }
}

impl Form {
    fn rows(&self, title: &str) -> Vec<Row> {
        let mut rows = Vec::from(heading(title));
        for (index, field) in self.fields.iter().enumerate() {
            let value = match (index == self.field, field.can_step()) {
                (true, true) => format!("◂ {} ▸", field.text()),
                (true, false) => format!("  {}_", field.text()),
                (false, _) => format!("  {}", field.text()),
            };
            let text = format!("{:12} {value}", truncate(&field.name, 12));
            rows.push(row(&text, FORM_WIDTH, index, self.field));
        }
        rows.extend([
            (Line::default(), None),
            row("Start", FORM_WIDTH, self.fields.len(), self.field),
        ]);
        rows
    }
}

fn heading(text: &str) -> [Row; 2] {
    [(Line::default(), None), (Line::from(format!(" {}", inline(text))).bold(), None)]
}

fn row(text: &str, width: u16, index: usize, chosen: usize) -> Row {
    let text = truncate(text, usize::from(width) - 4);
    let spans = match index == chosen {
        true => vec![" ▸".into(), Span::from(format!(" {text} ")).reversed()],
        false => vec![format!("   {text}").into()],
    };
    (Line::from(spans), Some(index))
}
