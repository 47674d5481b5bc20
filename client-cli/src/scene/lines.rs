//! Turns a cell's lines into box-drawing characters.

use std::collections::BTreeMap;

use parlor_proto::v1::Line;

use super::{Area, Rgb, Viewport};

/// The character for each set of arms. From the lowest bit, they are left, right, up and down.
const JUNCTIONS: [&str; 16] =
    ["·", "─", "─", "─", "│", "┘", "└", "┴", "│", "┐", "┌", "┬", "│", "┤", "├", "┼"];

/// One character of a line.
pub struct Stroke {
    arms: usize,
    slant: Option<&'static str>,
    pub colour: Rgb,
}

impl Stroke {
    pub fn symbol(&self) -> &'static str {
        self.slant.filter(|_| self.arms == 0).unwrap_or(JUNCTIONS[self.arms])
    }
}

/// Where a line's ends are on the screen, to a fraction of a character.
pub fn ends(line: &Line, viewport: &Viewport) -> [Area; 2] {
    [(line.x1, line.y1), (line.x2, line.y2)]
        .map(|(x, y)| viewport.exact_area(Area { x, y, width: 0.0, height: 0.0 }))
}

/// The characters in the window that the lines pass through, by column and row.
pub fn strokes<'a>(
    lines: impl IntoIterator<Item = &'a Line>,
    viewport: &Viewport,
) -> BTreeMap<(u16, u16), Stroke> {
    let (mut strokes, whole) = (BTreeMap::new(), viewport.whole());
    for line in lines {
        // A point between two characters goes in the earlier one, as a cell's text does.
        let snap = |end: Area| {
            [(end.x, whole.x), (end.y, whole.y)].map(|(at, least)| (at - 0.01).max(least).floor())
        };
        let [[x1, y1], [x2, y2]] = ends(line, viewport).map(snap);
        let (across, down) = (x2 - x1, y2 - y1);
        // A line is one character thick. A slanting one gets one in each row, unless it is flat.
        let is_flat = across.abs() > 3.0 * down.abs();
        let steps = if is_flat { across.abs() } else { down.abs() } as u16;
        let [back, forward] = match () {
            () if is_flat => {
                if across > 0.0 {
                    [1, 2]
                } else {
                    [2, 1]
                }
            }
            () if 2.0 * across.abs() < down.abs() => {
                if down > 0.0 {
                    [4, 8]
                } else {
                    [8, 4]
                }
            }
            () => [0, 0],
        };
        let slant = (steps > 0).then_some(if across * down > 0.0 { "╲" } else { "╱" });
        for step in 0..=steps {
            let share = f32::from(step) / f32::from(steps.max(1));
            let (x, y) = ((x1 + across * share).round(), (y1 + down * share).round());
            if x < 0.0 || y < 0.0 || !viewport.window.contains((x as u16, y as u16).into()) {
                continue;
            }
            let colour = Rgb::of(line.color);
            let stroke =
                strokes.entry((x as u16, y as u16)).or_insert(Stroke { arms: 0, slant, colour });
            stroke.arms |= if step > 0 { back } else { 0 } | if step < steps { forward } else { 0 };
            stroke.colour = colour;
        }
    }
    strokes
}
