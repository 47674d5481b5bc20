//! Writes and parses a game's pictures, in the text format that `parlor_game.h` describes.

use std::collections::BTreeMap;

use super::read::is_id;

pub const MAX_PICTURES: usize = 256;
pub const MAX_PICTURE_BYTES: usize = 128 * 1024;
/// The limit for all of a game's pictures together.
pub const MAX_PICTURES_BYTES: usize = 1024 * 1024;

/// Writes pairs of an id and an SVG document.
pub fn write_pictures<'a>(pictures: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let line = |(id, svg): (&str, &str)| format!("{id} {}\n", svg.replace(['\n', '\r'], " "));
    pictures.into_iter().map(line).collect()
}

/// Returns each SVG document by its id.
pub fn read_pictures(text: &str) -> Result<BTreeMap<&str, &str>, String> {
    let mut pictures = BTreeMap::new();
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.is_empty()) {
        let Some((id, svg)) = line.split_once(' ').filter(|(id, _)| is_id(id)) else {
            return Err(format!("picture {number} has no id of 1 to 32 visible ASCII characters"));
        };
        if svg.len() > MAX_PICTURE_BYTES {
            return Err(format!("the picture {id} has over {MAX_PICTURE_BYTES} bytes"));
        }
        if pictures.insert(id, svg.trim()).is_some() {
            return Err(format!("two pictures have the id {id}"));
        }
        if pictures.len() > MAX_PICTURES {
            return Err(format!("there are over {MAX_PICTURES} pictures"));
        }
    }
    Ok(pictures)
}
