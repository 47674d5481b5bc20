//! Checks that a scene can be played in a terminal that shows neither pictures nor symbols.

use anyhow::{Result, bail};
use parlor_core::rules::Scene;

use crate::describe::Quoted;

/// Fails if two kinds of piece differ only in what such a terminal cannot show.
pub(super) fn check(scene: &Scene) -> Result<()> {
    let pieces = scene.cells.iter().flat_map(|cell| &cell.pieces);
    // Two pictures may be of one kind of piece, such as two trees. Its name then says so.
    let mut kinds: Vec<_> =
        pieces.filter(|it| !it.glyph.is_empty() || !it.picture.is_empty()).collect();
    kinds.dedup();
    for (index, one) in kinds.iter().enumerate() {
        for other in &kinds[..index] {
            let [plain, other_plain] =
                [one, other].map(|it| (it.owner, it.form, it.card, &it.text));
            let [rich, other_rich] =
                [one, other].map(|it| if it.glyph.is_empty() { &it.picture } else { &it.glyph });
            let is_one_kind = !one.name.is_empty() && one.name == other.name;
            if plain == other_plain && rich != other_rich && !is_one_kind {
                bail!(
                    "in the scene, the pieces {} and {} look the same in plain ASCII\n\
                     hint:    give each its own text, or both one name if they are one kind of piece",
                    Quoted(other_rich),
                    Quoted(rich)
                );
            }
        }
    }
    Ok(())
}
