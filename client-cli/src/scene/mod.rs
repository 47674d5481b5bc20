//! Draws a scene: in colour or in plain characters for a terminal, or as an SVG picture.
//!
//! `layout` decides where each piece goes, so that all three agree.

mod area;
mod ascii;
mod blocks;
mod canvas;
mod cards;
mod clipped;
mod colour;
mod coloured;
mod coloured_cards;
mod fallback;
mod layout;
mod lines;
mod monochrome;
pub mod svg;
#[cfg(test)]
mod tests;
mod viewport;

use parlor_proto::v1::Scene;
use ratatui::buffer::Buffer;

pub use area::Area;
pub use ascii::{ascii_symbol, in_ascii};
pub use colour::{ColourDepth, Rgb};
pub use fallback::fallback_scene;
pub use viewport::Viewport;

use clipped::ClippedBuffer;

/// Draws a scene in colour, or in plain characters if `depth` is `None`. `cursor` is a cell's id.
pub fn draw(
    scene: &Scene,
    viewport: &Viewport,
    cursor: &str,
    depth: Option<ColourDepth>,
    buffer: &mut Buffer,
) {
    let mut clipped = ClippedBuffer::new(buffer, viewport.window);
    match depth {
        Some(depth) => coloured::draw(scene, viewport, cursor, depth, &mut clipped),
        None => monochrome::draw(scene, viewport, cursor, &mut clipped),
    }
}

/// Returns the scene with no cell highlighted as pickable.
pub fn without_pickable_cells(mut scene: Scene) -> Scene {
    scene.cells.iter_mut().for_each(|cell| cell.pickable = false);
    scene
}
