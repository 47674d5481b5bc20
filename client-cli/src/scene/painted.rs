//! A scene in its own colours, which so looks alike on light and dark terminals.

use parlor_proto::v1::{Cell, Form, Scene, Shape};
use unicode_width::UnicodeWidthStr;

use super::arrange::{Arranger, Item, Kind, pips};
use super::canvas::Canvas;
use super::sheet::Sheet;
use super::{Area, Depth, Fit, Rgb};

pub fn draw(scene: &Scene, fit: &Fit, cursor: &str, depth: Depth, sheet: &mut Sheet) {
    let mut canvas = Canvas::new(sheet.window, fit.whole(), Rgb::of(scene.color));
    let arranger = Arranger { scene, snaps: true };
    for cell in &scene.cells {
        let is_pointed_at = cell.held || (cell.pickable && cell.id == cursor);
        let light = if is_pointed_at { Rgb::CURSOR } else { Rgb::PICKABLE };
        let light = (is_pointed_at || cell.pickable).then_some(light);
        let area = fit.place(cell);
        if cell.shape() == Shape::Button {
            button(&mut canvas, cell, area, is_pointed_at);
            continue;
        }
        // A backdrop that was put between two characters is meant to be there.
        let is_between = cell.id.is_empty() && (cell.x.fract(), cell.y.fract()) != (0.0, 0.0);
        ground(&mut canvas, cell, if is_between { fit.exactly(cell) } else { area }, light);
        let (items, spot) = (arranger.items(cell, area), arranger.spot(cell, area));
        for item in &items {
            // Around a piece, enough of a square or a hexagon shows to be lit itself.
            let is_in_spot = !matches!(cell.shape(), Shape::Square | Shape::Hexagon)
                && spot.contains(item.area.x, item.area.y);
            let halo = light.filter(|_| is_in_spot).or(item.is_changed.then_some(Rgb::CHANGED));
            thing(&mut canvas, item, halo);
        }
        if items.is_empty() {
            canvas.write(area, &cell.text, Rgb::faint_ink);
        }
    }
    for label in &scene.labels {
        canvas.write(fit.line(label), &label.text, |under| under.mixed(under.ink(), 0.8));
    }
    canvas.print(depth, sheet);
}

fn everywhere(_: f32, _: f32) -> bool {
    true
}

fn round(across: f32, down: f32) -> bool {
    across * across + down * down <= 1.0
}

/// The largest area in the middle of this one that looks square, less a gap.
fn squared(area: Area) -> Area {
    let area = area.inset(0.25, 0.125);
    area.at_most(2.3 * area.height, area.width / 2.0)
}

/// A square of a grid. Its gaps are halves of characters, since only those can turn a corner.
fn tiled(area: Area) -> Area {
    let height = if area.height > 1.0 { area.height - 0.5 } else { area.height };
    Area { height, ..area.inset(0.5, 0.0) }
}

fn ground(canvas: &mut Canvas, cell: &Cell, area: Area, light: Option<Rgb>) {
    let strength = match cell.shape() {
        _ if light == Some(Rgb::CURSOR) => 0.75,
        Shape::Panel | Shape::Square if area.height > 2.0 && area.width > 5.0 => 0.2,
        _ => 0.65,
    };
    let lit = |colour: Rgb| light.map_or(colour, |light| colour.mixed(light, strength));
    let colour = lit(Rgb::of(cell.color));
    match cell.shape() {
        Shape::Panel | Shape::Button => canvas.fill(area, everywhere, colour),
        Shape::Square => canvas.fill(tiled(area), everywhere, colour),
        Shape::Round => canvas.fill(squared(area), round, colour),
        Shape::Hexagon => {
            // A little too large, or rows that are snapped apart would leave specks between them.
            let inside = |across: f32, down: f32| down.abs() <= 1.15 - across.abs() / 2.0;
            canvas.fill(area.inset(0.0, -area.height / 6.0), inside, colour);
        }
        Shape::Up => canvas.fill(area, |across, down| across.abs() <= 0.6 + down * 0.35, colour),
        Shape::Down => canvas.fill(area, |across, down| across.abs() <= 0.6 - down * 0.35, colour),
        Shape::Unspecified => canvas.shade(area, everywhere, lit),
    }
}

fn button(canvas: &mut Canvas, cell: &Cell, area: Area, is_pointed_at: bool) {
    let colour = if is_pointed_at { Rgb::CURSOR } else { Rgb::of(cell.color) };
    let is_live = cell.pickable || cell.held;
    let strength = if is_live { 1.0 } else { 0.15 };
    // The caption stays in the middle, even of an even number of rows.
    let height = area.height - 0.5 * (1.0 - area.height % 2.0);
    let face = Area { y: area.middle_row() + (1.0 - height) / 2.0, height, ..area };
    canvas.shade(face.inset(0.5, 0.0), everywhere, |under| under.mixed(colour, strength));
    canvas.write(area, &cell.text, if is_live { Rgb::ink } else { Rgb::faint_ink });
}

fn thing(canvas: &mut Canvas, item: &Item, halo: Option<Rgb>) {
    let (area, colour) = (item.area, item.colour);
    let mut glow = |area, strength| {
        halo.inspect(|&halo| canvas.shade(area, everywhere, |under| under.mixed(halo, strength)));
    };
    let shape = squared(area);
    match item.kind {
        Kind::Ghost if area.height >= 2.0 => {
            let spot = area.at_most(1.0, 0.5);
            return canvas.fill(spot, everywhere, colour);
        }
        Kind::Ghost => return canvas.write(area, "◌", |_| colour),
        Kind::Die { face, is_spent } => return die(canvas, item, face, is_spent),
        Kind::Piece(_) if area.height < 2.0 => {
            let chip = chip(item);
            glow(chip.inset(-0.5, 0.0), 1.0);
            canvas.fill(chip, everywhere, colour);
        }
        Kind::Piece(Form::Unspecified) => {
            // A letter in the upper of two rows reaches the top, and the disc must too.
            let has_high_text = !item.is_plain && area.height < 3.0;
            let disc = if has_high_text { Area { y: area.y, ..shape } } else { shape };
            let rim = area.at_most(disc.width + 1.0, area.height);
            glow(Area { y: disc.y, height: disc.height, ..rim }, 1.0);
            canvas.fill(disc, round, colour);
        }
        Kind::Piece(Form::Tile) => {
            let width = (item.text.width() as f32 + 3.0).max(shape.width - 2.0);
            let tile = Area { y: area.middle_row() - 0.5, height: 2.0, ..area }.at_most(width, 2.0);
            glow(tile.inset(-0.5, 0.0), 1.0);
            canvas.fill(tile, everywhere, colour);
        }
        Kind::Piece(form) => {
            let shape = squared(tiled(area).inset(0.0, if area.height < 4.0 { 0.0 } else { 0.25 }));
            glow(tiled(area), 0.2);
            let inside = |across: f32, down: f32| match form {
                Form::Ring => (0.6..=1.0).contains(&across.hypot(down)),
                _ => (across.abs() - down.abs()).abs() <= 0.3 && across.abs() + down.abs() < 1.7,
            };
            canvas.fill(shape, inside, colour);
        }
    }
    if !item.is_plain {
        // A letter fills its character, which must not cut into the rim of a small disc.
        let under_text = Area { y: area.middle_row(), height: 1.0, ..area };
        let under_text = under_text.at_most(item.text.width() as f32, 1.0);
        canvas.fill(Area { x: (under_text.x + 0.01).floor(), ..under_text }, everywhere, colour);
        canvas.write(area, &item.text, Rgb::ink);
    }
}

/// An item's text with half a character on each side, as far as there is room.
fn chip(item: &Item) -> Area {
    let width = item.text.width() as f32;
    let x = (item.area.x + (item.area.width - width) / 2.0 + 0.01).floor();
    let (left, right) = ((x - 0.5).max(item.area.x), (x + width + 0.5).min(item.area.right()));
    Area { x: left, y: item.area.middle_row(), width: right - left, height: 1.0 }
}

fn die(canvas: &mut Canvas, item: &Item, face: u32, is_spent: bool) {
    let strength = if is_spent { 0.3 } else { 1.0 };
    let ink = if is_spent { Rgb::faint_ink } else { Rgb::ink };
    let has_pips = item.area.height >= 3.0 && item.area.width >= 7.0;
    let body = if has_pips { item.area.at_most(7.0, 3.0).snapped() } else { chip(item) };
    let rim = if has_pips { 0.25 } else { 0.0 };
    canvas.shade(body.inset(rim, 0.0), everywhere, |under| under.mixed(item.colour, strength));
    if !has_pips || pips(face).next().is_none() {
        return canvas.write(if has_pips { body } else { item.area }, &item.text, ink);
    }
    for (across, down) in pips(face) {
        canvas.write(Area { x: body.x + 2.0 * across, y: body.y + down, ..body }, "●", ink);
    }
}
