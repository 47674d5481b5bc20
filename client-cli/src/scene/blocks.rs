//! The block characters, each as the dots that it sets.

/// Eight rows of eight dots. The lowest byte is the top row, and its lowest bit the left dot.
pub type Dots = u64;

const EVERY_ROW: Dots = 0x0101_0101_0101_0101;
const TOP_LEFT: Dots = 0x0f0f_0f0f;
const BOTTOM_LEFT: Dots = TOP_LEFT << 32;

/// With its colours swapped, each also stands for its opposite.
fn blocks() -> impl Iterator<Item = (char, Dots)> {
    let low = "▁▂▃▄▅▆▇".chars().zip(1..).map(|(block, rows)| (block, Dots::MAX << (64 - 8 * rows)));
    let left =
        "▏▎▍▌▋▊▉".chars().zip(1..).map(|(block, wide)| (block, ((1 << wide) - 1) * EVERY_ROW));
    let quarters = [TOP_LEFT, TOP_LEFT << 4, BOTTOM_LEFT, BOTTOM_LEFT << 4];
    [(' ', 0)].into_iter().chain(low).chain(left).chain("▘▝▖▗".chars().zip(quarters))
}

/// The block that best parts two sets of dots, and whether it sets the first or the second.
pub fn parting(first: Dots, second: Dots) -> (char, bool) {
    let ways = blocks().flat_map(|(block, set)| [(block, false, !set), (block, true, set)]);
    let misses = |firsts: Dots| (first & !firsts).count_ones() + (second & firsts).count_ones();
    ways.min_by_key(|way| misses(way.2)).map_or((' ', false), |way| (way.0, way.1))
}
