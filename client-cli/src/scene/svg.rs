//! Draws a scene as an SVG picture.

use std::fmt::Write;

use parlor_proto::v1::{Cell, Form, Scene, Shape};
use unicode_width::UnicodeWidthStr;

use super::layout::{Item, ItemLayout, Kind, pips};
use super::{Area, Rgb};
use crate::output::text::inline;

/// The size of one scene unit in pixels, across and down.
const UNIT: (f32, f32) = (12.0, 24.0);
const OUTLINE: &str = r##"stroke="#000" stroke-opacity=".45" stroke-width="1.5""##;

pub fn draw(scene: &Scene, title: &str) -> String {
    let (width, height) = (scene.width * UNIT.0, scene.height * UNIT.1);
    let mut picture = Picture(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"Verdana, DejaVu Sans, sans-serif\" \
         text-anchor=\"middle\">\n<title>{}</title>\n",
        escaped(title)
    ));
    let background = Rgb::of(scene.color);
    picture.rect(Area { x: 0.0, y: 0.0, width, height }, 10.0, &filled(background));
    let layout = ItemLayout { scene, snaps: false };
    scene.cells.iter().for_each(|cell| picture.cell(cell, background));
    for cell in &scene.cells {
        let items = layout.items(cell, cell.into());
        items.iter().for_each(|item| picture.draw_item(item));
        if items.is_empty() && cell.shape() != Shape::Button {
            picture.text(
                pixels(cell.into()),
                &cell.text,
                12.0,
                Rgb::of(cell.color).faint_text_colour(),
            );
        }
    }
    for label in &scene.labels {
        let (x, y) = Area::from(label).centre();
        let is_under = |cell: &&Cell| Area::from(*cell).contains(x, y);
        let mut shapes = scene.cells.iter().rev().filter(|cell| cell.shape() != Shape::Unspecified);
        let under = shapes.find(is_under).map_or(background, |cell| Rgb::of(cell.color));
        picture.text(
            pixels(label.into()),
            &label.text,
            14.0,
            under.mixed(under.text_colour(), 0.8),
        );
    }
    picture.0 + "</svg>\n"
}

fn pixels(area: Area) -> Area {
    let (x, y) = (area.x * UNIT.0, area.y * UNIT.1);
    Area { x, y, width: area.width * UNIT.0, height: area.height * UNIT.1 }
}

fn escaped(text: &str) -> String {
    let text = inline(text).replace(['\u{fffe}', '\u{ffff}'], "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn filled(colour: Rgb) -> String {
    format!(r#"fill="{colour}""#)
}

fn stroked(colour: Rgb, width: f32) -> String {
    format!(r#"fill="none" stroke="{colour}" stroke-width="{width:.1}" stroke-linecap="round""#)
}

struct Picture(String);

impl Picture {
    fn cell(&mut self, cell: &Cell, background: Rgb) {
        let (area, colour) = (pixels(cell.into()), Rgb::of(cell.color));
        let (Area { x: left, y: top, .. }, (middle, _)) = (area, area.centre());
        let (right, bottom, paint) = (area.right(), area.bottom(), filled(colour));
        match cell.shape() {
            Shape::Unspecified => {}
            Shape::Panel => self.rect(area, 0.0, &paint),
            Shape::Square => self.rect(area.inset(3.0, 3.0), 6.0, &paint),
            Shape::Round => self.circle(area.centre(), radius(area), &paint),
            Shape::Up => self.path(&[(left, bottom), (middle, top), (right, bottom)], &paint),
            Shape::Down => self.path(&[(left, top), (middle, bottom), (right, top)], &paint),
            Shape::Hexagon => {
                let extent = area.height / 6.0;
                let half = |edge: f32, extent: f32, [from, to]: [f32; 2]| {
                    [(from, edge + extent), (middle, edge - extent), (to, edge + extent)]
                };
                let halves =
                    [half(top, extent, [left, right]), half(bottom, -extent, [right, left])];
                self.path(
                    &halves.concat(),
                    &format!(r#"{paint} stroke="{background}" stroke-width="2""#),
                );
            }
            Shape::Button => {
                let colour = if cell.pickable { colour } else { background.mixed(colour, 0.2) };
                self.rect(area.inset(4.0, 0.0), 6.0, &filled(colour));
                let text_colour =
                    if cell.pickable { colour.text_colour() } else { colour.faint_text_colour() };
                self.text(area, &cell.text, 14.0, text_colour);
            }
        }
    }

    fn draw_item(&mut self, item: &Item) {
        let (area, colour) = (pixels(item.area), item.colour);
        let ((x, y), radius) = (area.centre(), radius(area));
        let body = match item.is_changed {
            true => format!(r#"{} stroke="{}" stroke-width="3""#, filled(colour), Rgb::CHANGED),
            false => format!("{} {OUTLINE}", filled(colour)),
        };
        let size = (radius * 0.8).clamp(11.0, 22.0);
        let needed = item.text.width() as f32 * size * 0.7 + 6.0;
        let fits = needed <= 2.0 * radius + 4.0;
        match item.kind {
            Kind::Vacated => {
                let dashed = stroked(colour, 2.0) + r#" stroke-dasharray="3 5""#;
                self.circle((x, y), radius.min(18.0) - 1.0, &dashed);
            }
            Kind::Die { face, is_spent } => {
                let side = (2.0 * radius).min(52.0);
                let colour = if is_spent { colour.mixed(Rgb::of(0x808080), 0.7) } else { colour };
                self.rect(
                    area.at_most(side, side),
                    side / 6.0,
                    &format!("{} {OUTLINE}", filled(colour)),
                );
                for (across, down) in pips(face) {
                    let centre = (x + across * side * 0.26, y + down * side * 0.26);
                    self.circle(centre, side * 0.09, &filled(colour.text_colour()));
                }
                if pips(face).next().is_some() {
                    return;
                }
            }
            Kind::Piece(Form::Unspecified) if fits => self.circle((x, y), radius, &body),
            Kind::Piece(Form::Unspecified) => {
                self.rect(area.at_most(needed + 6.0, 2.0 * radius), radius, &body);
            }
            Kind::Piece(Form::Tile) => {
                let side = (2.0 * radius).min(46.0);
                self.rect(area.at_most(side.max(needed), side), 6.0, &body);
            }
            Kind::Piece(form) => {
                let (extent, pen) = (radius * 0.62, stroked(colour, radius * 0.24));
                if item.is_changed {
                    self.rect(area.inset(4.0, 4.0), 6.0, &stroked(Rgb::CHANGED, 2.0));
                }
                if form == Form::Ring {
                    self.circle((x, y), extent, &pen);
                } else {
                    self.path(&[(x - extent, y - extent), (x + extent, y + extent)], &pen);
                    self.path(&[(x - extent, y + extent), (x + extent, y - extent)], &pen);
                }
            }
        }
        if !item.can_omit_text {
            // A side's mark is drawn faintly, since only readers who cannot tell the colours apart
            // need it.
            let is_mark = item.text.len() == 1 && item.text.parse::<u8>().is_err();
            let text_colour =
                if is_mark { colour.faint_text_colour() } else { colour.text_colour() };
            self.text(area, &item.text, size, text_colour);
        }
    }

    fn rect(&mut self, Area { x, y, width, height }: Area, corner: f32, paint: &str) {
        let place = format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#);
        _ = writeln!(self.0, r#"<rect {place} rx="{corner:.1}" {paint}/>"#);
    }

    fn circle(&mut self, (x, y): (f32, f32), radius: f32, paint: &str) {
        _ = writeln!(self.0, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {paint}/>"#);
    }

    fn path(&mut self, corners: &[(f32, f32)], paint: &str) {
        let close = if corners.len() > 2 { "z" } else { "" };
        let corners = Vec::from_iter(corners.iter().map(|(x, y)| format!("{x:.1} {y:.1}")));
        _ = writeln!(self.0, r#"<path d="M{}{close}" {paint}/>"#, corners.join("L"));
    }

    fn text(&mut self, area: Area, text: &str, size: f32, text_colour: Rgb) {
        if !text.is_empty() {
            let (x, middle) = area.centre();
            let place = format!(r#"x="{x:.1}" y="{:.1}""#, middle + size * 0.36);
            let text = escaped(text);
            _ = writeln!(
                self.0,
                r#"<text {place} font-size="{size:.1}" fill="{text_colour}">{text}</text>"#
            );
        }
    }
}

fn radius(area: Area) -> f32 {
    area.width.min(area.height) * 0.46
}
