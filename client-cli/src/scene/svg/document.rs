//! Writes the elements of an SVG document.

use std::collections::BTreeMap;
use std::fmt::Write;

use data_encoding::BASE64;
use unicode_width::UnicodeWidthStr;

use crate::output::text::inline;
use crate::scene::{Area, Rgb};

/// The size of one scene unit in pixels, across and down.
pub const UNIT: (f32, f32) = (12.0, 24.0);
pub const OUTLINE: &str = r##"stroke="#000" stroke-opacity=".45" stroke-width="1.5""##;

/// A game's pictures, by id.
pub type Pictures = BTreeMap<String, String>;

pub fn pixels(area: Area) -> Area {
    let (x, y) = (area.x * UNIT.0, area.y * UNIT.1);
    Area { x, y, width: area.width * UNIT.0, height: area.height * UNIT.1 }
}

pub fn escaped(text: &str) -> String {
    let text = inline(text).replace(['\u{fffe}', '\u{ffff}'], "");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn filled(colour: Rgb) -> String {
    format!(r#"fill="{colour}""#)
}

pub fn stroked(colour: Rgb, width: f32) -> String {
    format!(r#"fill="none" stroke="{colour}" stroke-width="{width:.1}" stroke-linecap="round""#)
}

pub fn radius(area: Area) -> f32 {
    area.width.min(area.height) * 0.46
}

pub struct Document<'a> {
    elements: String,
    pictures: &'a Pictures,
    /// The pictures that are embedded so far, and whether each is stretched.
    embedded: Vec<(&'a str, bool)>,
}

impl<'a> Document<'a> {
    pub fn new(width: f32, height: f32, title: &str, pictures: &'a Pictures) -> Self {
        let elements = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"Verdana, DejaVu Sans, sans-serif\" \
             text-anchor=\"middle\">\n<title>{}</title>\n",
            escaped(title)
        );
        Self { elements, pictures, embedded: Vec::new() }
    }

    pub fn finish(self) -> String {
        self.elements + "</svg>\n"
    }

    /// Draws a group that a screen reader calls by this name, if it has one.
    pub fn named(&mut self, name: &str, draw: impl FnOnce(&mut Self)) {
        if name.is_empty() {
            return draw(self);
        }
        _ = writeln!(self.elements, "<g><title>{}</title>", escaped(name));
        draw(self);
        self.elements += "</g>\n";
    }

    /// Shows one of the game's pictures, and returns false if there is none of this id. It goes in
    /// as an image, in which no script runs and nothing is fetched.
    pub fn picture(&mut self, id: &str, area: Area, is_stretched: bool) -> bool {
        let Some((id, svg)) = self.pictures.get_key_value(id) else { return false };
        let key = (id.as_str(), is_stretched);
        let nth = self.embedded.iter().position(|it| *it == key).unwrap_or(self.embedded.len());
        if nth == self.embedded.len() {
            self.embedded.push(key);
            let fit = if is_stretched { "none" } else { "xMidYMid" };
            let href = format!("data:image/svg+xml;base64,{}", BASE64.encode(svg.as_bytes()));
            // Some renderers take a percentage as one of the whole document, so the sizes are fixed.
            let fit = format!(r#"preserveAspectRatio="{fit}""#);
            let image = format!(r#"<image width="100" height="100" {fit} href="{href}"/>"#);
            let symbol = format!(r#"id="picture-{nth}" viewBox="0 0 100 100" {fit}"#);
            _ = writeln!(self.elements, "<symbol {symbol}>{image}</symbol>");
        }
        _ = writeln!(self.elements, r##"<use href="#picture-{nth}" {}/>"##, place(area));
        true
    }

    /// Fills an outline that is drawn from -10 to 10 around its centre.
    pub fn figure(&mut self, outline: &str, (x, y): (f32, f32), size: f32, colour: Rgb) {
        let transform = format!("translate({x:.1} {y:.1}) scale({:.2})", size / 20.0);
        _ = writeln!(
            self.elements,
            r#"<path d="{outline}" transform="{transform}" fill="{colour}"/>"#
        );
    }

    pub fn rect(&mut self, area: Area, corner: f32, paint: &str) {
        _ = writeln!(self.elements, r#"<rect {} rx="{corner:.1}" {paint}/>"#, place(area));
    }

    pub fn circle(&mut self, (x, y): (f32, f32), radius: f32, paint: &str) {
        _ = writeln!(self.elements, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {paint}/>"#);
    }

    pub fn path(&mut self, corners: &[(f32, f32)], paint: &str) {
        let close = if corners.len() > 2 { "z" } else { "" };
        let corners = Vec::from_iter(corners.iter().map(|(x, y)| format!("{x:.1} {y:.1}")));
        _ = writeln!(self.elements, r#"<path d="M{}{close}" {paint}/>"#, corners.join("L"));
    }

    pub fn text(&mut self, area: Area, text: &str, size: f32, text_colour: Rgb) {
        self.painted_text(area, text, size, &filled(text_colour));
    }

    pub fn painted_text(&mut self, area: Area, text: &str, size: f32, paint: &str) {
        if !text.is_empty() {
            let (x, middle) = area.centre();
            let place = format!(r#"x="{x:.1}" y="{:.1}""#, middle + size * 0.36);
            let text = escaped(text);
            _ = writeln!(
                self.elements,
                r#"<text {place} font-size="{size:.1}" {paint}>{text}</text>"#
            );
        }
    }
}

fn place(Area { x, y, width, height }: Area) -> String {
    format!(r#"x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}""#)
}

/// The largest font size, up to `size`, at which a text should fit a width.
pub fn size_to_fit(text: &str, size: f32, width: f32) -> f32 {
    size.min(width / (0.62 * text.width().max(1) as f32))
}
