//! Unicode block characters, each described as a grid of 8 by 8 dots.

/// Eight rows of eight dots. The lowest byte is the top row, and its lowest bit the left dot.
pub type Dots = u64;

const EVERY_ROW: Dots = 0x0101_0101_0101_0101;
const TOP_LEFT: Dots = 0x0f0f_0f0f;
const BOTTOM_LEFT: Dots = TOP_LEFT << 32;

/// Lists the block characters and their dots. Swapping a block's two colours gives its inverse.
fn blocks() -> impl Iterator<Item = (char, Dots)> {
    let low = "▁▂▃▄▅▆▇".chars().zip(1..).map(|(block, rows)| (block, Dots::MAX << (64 - 8 * rows)));
    let left =
        "▏▎▍▌▋▊▉".chars().zip(1..).map(|(block, wide)| (block, ((1 << wide) - 1) * EVERY_ROW));
    let quarters = [TOP_LEFT, TOP_LEFT << 4, BOTTOM_LEFT, BOTTOM_LEFT << 4];
    [(' ', 0)].into_iter().chain(low).chain(left).chain("▘▝▖▗".chars().zip(quarters))
}

/// Finds the block character that best separates two sets of dots. The flag is true if the block
/// covers the first set, and false if it covers the second.
pub fn best_block(first: Dots, second: Dots) -> (char, bool) {
    let ways = blocks().flat_map(|(block, set)| [(block, false, !set), (block, true, set)]);
    let misses = |firsts: Dots| (first & !firsts).count_ones() + (second & firsts).count_ones();
    ways.min_by_key(|way| misses(way.2)).map_or((' ', false), |way| (way.0, way.1))
}
