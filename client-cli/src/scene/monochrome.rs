//! A scene in plain characters, for terminals without colour.
//!
//! Brackets replace the highlight colours: `[ ]` can be picked, `> <` is under the cursor, `{ }` is
//! held, and `( )` has just changed.

use parlor_proto::v1::{Cell, Form, Scene, Shape};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::clipped::{ClippedBuffer, covered_characters};
use super::layout::{Item, ItemLayout, Kind};
use super::{Area, Rgb, Viewport};

const FAINT: Style = Style::new().dim();
const STRONG: Style = Style::new().not_dim().bold();

pub fn draw(scene: &Scene, viewport: &Viewport, cursor: &str, clipped: &mut ClippedBuffer) {
    let layout = ItemLayout { scene, snaps: true };
    let (mut brackets, panels) = (Vec::new(), panels(scene, viewport));
    for cell in &scene.cells {
        let area = viewport.snapped_area(cell);
        let items = layout.items(cell, area);
        outline(clipped, cell, area, &panels);
        items.iter().for_each(|item| draw_item(clipped, item));
        if items.is_empty() && !cell.text.is_empty() {
            let is_enabled = cell.shape() == Shape::Button && (cell.pickable || cell.held);
            clipped.write(area, &cell.text, if is_enabled { Style::new() } else { FAINT });
        }
        let pair = match (cell.held, cell.pickable) {
            (true, _) => (['{', '}'], STRONG.reversed()),
            (_, true) if cell.id == cursor => (['>', '<'], STRONG.reversed()),
            (_, true) => (['[', ']'], STRONG),
            _ => continue,
        };
        let marked = layout.highlight_area(cell, area);
        let marked = match cell.shape() {
            Shape::Button => marked,
            // A tall cell is marked at its top.
            _ if marked.height > marked.width => {
                Area { height: 1.0, ..marked.at_most(5.0, marked.height) }
            }
            _ => marked.at_most(5.0, marked.height),
        };
        brackets.push((marked, pair));
    }
    // The brackets are drawn last, so that no cell on top of a pickable one hides them.
    brackets.into_iter().for_each(|(area, (pair, style))| bracket(clipped, area, pair, style));
    for label in &scene.labels {
        clipped.write(viewport.label_area(label), &label.text, Style::new().not_dim());
    }
}

fn panels(scene: &Scene, viewport: &Viewport) -> Vec<Area> {
    let panels = scene.cells.iter().filter(|cell| cell.shape() == Shape::Panel);
    panels.map(|cell| viewport.snapped_area(cell)).collect()
}

fn bracket(clipped: &mut ClippedBuffer, area: Area, [left, right]: [char; 2], style: Style) {
    clipped.put(area.x, area.middle_row(), left, style);
    clipped.put(area.right() - 1.0, area.middle_row(), right, style);
}

fn outline(clipped: &mut ClippedBuffer, cell: &Cell, area: Area, panels: &[Area]) {
    let rows = covered_characters(clipped.window, area).1.map(f32::from);
    match cell.shape() {
        Shape::Square if area.height >= 3.0 => frame(clipped, area, FAINT),
        Shape::Button if area.height >= 3.0 => frame(clipped, area, FAINT),
        Shape::Square | Shape::Round => clipped.write(area, "·", FAINT),
        // Panels that touch or overlap share one outline.
        Shape::Panel => {
            let walls = rows.flat_map(|y| [(area.x - 1.0, y), (area.right(), y)]);
            for (x, y) in walls.filter(|&(x, y)| !panels.iter().any(|it| it.contains(x, y))) {
                clipped.put(x, y, '│', FAINT);
            }
        }
        Shape::Hexagon => {
            let floor = Area { y: area.bottom() - 1.0, height: 1.0, ..area };
            clipped.write(floor, &"_".repeat(floor.width.min(99.0) as usize), FAINT);
            bracket(clipped, floor, ['\\', '/'], FAINT);
            bracket(clipped, Area { y: area.y, ..floor }, ['/', '\\'], FAINT);
        }
        Shape::Up | Shape::Down => {
            let letter = if Rgb::of(cell.color).is_light() { "." } else { ":" };
            rows.for_each(|y| clipped.write(Area { y, height: 1.0, ..area }, letter, FAINT));
        }
        Shape::Button | Shape::Unspecified => {}
    }
}

fn frame(clipped: &mut ClippedBuffer, area: Area, style: Style) {
    let (columns, rows) = covered_characters(clipped.window, area);
    let side = |at: f32, low: f32, high: f32| usize::from(at > low) + usize::from(at + 1.0 >= high);
    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (f32::from(x), f32::from(y)))) {
        let row =
            [['┌', '─', '┐'], ['│', ' ', '│'], ['└', '─', '┘']][side(y, area.y, area.bottom())];
        clipped.put(x, y, row[side(x, area.x, area.right())], style);
    }
}

fn draw_item(clipped: &mut ClippedBuffer, item: &Item) {
    let width = item.text.width().max(1) as f32;
    let x = (item.area.x + (item.area.width - width) / 2.0 + 0.01).floor();
    let around = Area { x: x - 1.0, y: item.area.middle_row(), width: width + 2.0, height: 1.0 };
    let style = match item.kind {
        Kind::Die { is_spent: true, .. } => FAINT,
        _ => STRONG,
    };
    let is_boxed = matches!(item.kind, Kind::Die { .. } | Kind::Piece(Form::Tile));
    if is_boxed && item.area.height >= 3.0 && item.area.width >= around.width {
        let margin = if item.area.width >= around.width + 2.0 { -1.0 } else { 0.0 };
        frame(clipped, around.inset(margin, -1.0), style);
    }
    let text = match item.kind {
        Kind::Vacated => " ",
        Kind::Die { is_spent: true, .. } => "-",
        _ => &item.text,
    };
    clipped.write(item.area, text, style);
    if item.is_changed && item.area.width >= around.width {
        bracket(clipped, around, ['(', ')'], Style::new().not_dim());
    }
}
