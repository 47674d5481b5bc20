//! Draws a scene: in colour or in plain characters for a terminal, or as an SVG picture.
//!
//! `arrange` decides where each piece lies, so that all three agree.

mod area;
mod arrange;
mod blocks;
mod canvas;
mod colour;
mod fit;
mod listed;
mod outlined;
mod painted;
mod sheet;
pub mod svg;

use parlor_proto::v1::Scene;
use ratatui::buffer::Buffer;

pub use area::Area;
pub use colour::{Depth, Rgb};
pub use fit::Fit;
pub use listed::listed;

use sheet::Sheet;

/// Draws in plain characters unless there is a `depth`. `cursor` is a cell's id.
pub fn draw(scene: &Scene, fit: &Fit, cursor: &str, depth: Option<Depth>, buffer: &mut Buffer) {
    let mut sheet = Sheet::new(buffer, fit.window);
    match depth {
        Some(depth) => painted::draw(scene, fit, cursor, depth, &mut sheet),
        None => outlined::draw(scene, fit, cursor, &mut sheet),
    }
}

/// The scene with nothing lit to be picked.
pub fn idle(mut scene: Scene) -> Scene {
    scene.cells.iter_mut().for_each(|cell| cell.pickable = false);
    scene
}
