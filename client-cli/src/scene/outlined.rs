//! A scene in plain characters, for terminals without colour.
//!
//! Brackets stand for the colours: `[ ]` can be picked, `> <` is pointed at, `{ }` is held, and
//! `( )` has just changed.

use parlor_proto::v1::{Cell, Form, Scene, Shape};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::arrange::{Arranger, Item, Kind};
use super::sheet::{Sheet, touched};
use super::{Area, Fit, Rgb};

const FAINT: Style = Style::new().dim();
const STRONG: Style = Style::new().not_dim().bold();

pub fn draw(scene: &Scene, fit: &Fit, cursor: &str, sheet: &mut Sheet) {
    let arranger = Arranger { scene, snaps: true };
    let (mut later, panels) = (Vec::new(), panels(scene, fit));
    for cell in &scene.cells {
        let area = fit.place(cell);
        let items = arranger.items(cell, area);
        outline(sheet, cell, area, &panels);
        items.iter().for_each(|item| thing(sheet, item));
        if items.is_empty() && !cell.text.is_empty() {
            let is_live = cell.shape() == Shape::Button && (cell.pickable || cell.held);
            sheet.write(area, &cell.text, if is_live { Style::new() } else { FAINT });
        }
        let pair = match (cell.held, cell.pickable) {
            (true, _) => (['{', '}'], STRONG.reversed()),
            (_, true) if cell.id == cursor => (['>', '<'], STRONG.reversed()),
            (_, true) => (['[', ']'], STRONG),
            _ => continue,
        };
        let spot = arranger.spot(cell, area);
        let spot = match cell.shape() {
            Shape::Button => spot,
            // A column is marked at its head.
            _ if spot.height > spot.width => Area { height: 1.0, ..spot.at_most(5.0, spot.height) },
            _ => spot.at_most(5.0, spot.height),
        };
        later.push((spot, pair));
    }
    // Over any cells that lie on top of a pickable one.
    later.into_iter().for_each(|(area, (pair, style))| bracket(sheet, area, pair, style));
    for label in &scene.labels {
        sheet.write(fit.line(label), &label.text, Style::new().not_dim());
    }
}

fn panels(scene: &Scene, fit: &Fit) -> Vec<Area> {
    let panels = scene.cells.iter().filter(|cell| cell.shape() == Shape::Panel);
    panels.map(|cell| fit.place(cell)).collect()
}

fn bracket(sheet: &mut Sheet, area: Area, [left, right]: [char; 2], style: Style) {
    sheet.put(area.x, area.middle_row(), left, style);
    sheet.put(area.right() - 1.0, area.middle_row(), right, style);
}

fn outline(sheet: &mut Sheet, cell: &Cell, area: Area, panels: &[Area]) {
    let rows = touched(sheet.window, area).1.map(f32::from);
    match cell.shape() {
        Shape::Square if area.height >= 3.0 => frame(sheet, area, FAINT),
        Shape::Button if area.height >= 3.0 => frame(sheet, area, FAINT),
        Shape::Square | Shape::Round => sheet.write(area, "·", FAINT),
        // Panels that touch or overlap have one wall around them all.
        Shape::Panel => {
            let walls = rows.flat_map(|y| [(area.x - 1.0, y), (area.right(), y)]);
            for (x, y) in walls.filter(|&(x, y)| !panels.iter().any(|it| it.contains(x, y))) {
                sheet.put(x, y, '│', FAINT);
            }
        }
        Shape::Hexagon => {
            let floor = Area { y: area.bottom() - 1.0, height: 1.0, ..area };
            sheet.write(floor, &"_".repeat(floor.width.min(99.0) as usize), FAINT);
            bracket(sheet, floor, ['\\', '/'], FAINT);
            bracket(sheet, Area { y: area.y, ..floor }, ['/', '\\'], FAINT);
        }
        Shape::Up | Shape::Down => {
            let letter = if Rgb::of(cell.color).is_light() { "." } else { ":" };
            rows.for_each(|y| sheet.write(Area { y, height: 1.0, ..area }, letter, FAINT));
        }
        Shape::Button | Shape::Unspecified => {}
    }
}

fn frame(sheet: &mut Sheet, area: Area, style: Style) {
    let (columns, rows) = touched(sheet.window, area);
    let side = |at: f32, low: f32, high: f32| usize::from(at > low) + usize::from(at + 1.0 >= high);
    for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (f32::from(x), f32::from(y)))) {
        let row =
            [['┌', '─', '┐'], ['│', ' ', '│'], ['└', '─', '┘']][side(y, area.y, area.bottom())];
        sheet.put(x, y, row[side(x, area.x, area.right())], style);
    }
}

fn thing(sheet: &mut Sheet, item: &Item) {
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
        frame(sheet, around.inset(margin, -1.0), style);
    }
    let text = match item.kind {
        Kind::Ghost => " ",
        Kind::Die { is_spent: true, .. } => "-",
        _ => &item.text,
    };
    sheet.write(item.area, text, style);
    if item.is_changed && item.area.width >= around.width {
        bracket(sheet, around, ['(', ')'], Style::new().not_dim());
    }
}
