//! Fills in a scene's inputs, and tells which moves they can make.

use parlor_abi::scene::{Input, InputKind};
use parlor_core::rules::Scene;

/// Some moves that the inputs make: with the least values, middling ones and the greatest.
pub(super) fn fillings(scene: &Scene) -> [String; 3] {
    [0, 1, 2].map(|halves| {
        scene.filled(scene.inputs.iter().map(|input| {
            let (min, max) = (i64::from(input.min), i64::from(input.max));
            let value = min + (max - min) * halves / 2;
            match input.kind {
                InputKind::Number => value.to_string(),
                _ => "word".chars().cycle().take(value as usize).collect(),
            }
        }))
    })
}

/// Whether some values of the inputs make this move, whatever the case of its letters.
pub(super) fn can_make(scene: &Scene, play: &str) -> bool {
    let template = scene.template.to_lowercase();
    let parts: Vec<&str> = template.split("{}").collect();
    !scene.inputs.is_empty() && fits(&parts, &scene.inputs, &play.to_lowercase())
}

/// Whether `text` is the parts, with a value of each input between them.
fn fits(parts: &[&str], inputs: &[Input], text: &str) -> bool {
    let Some(rest) = parts.first().and_then(|part| text.strip_prefix(part)) else { return false };
    let [input, later @ ..] = inputs else { return rest.is_empty() };
    let mut ends = rest.char_indices().map(|(end, _)| end).chain([rest.len()]);
    ends.any(|end| {
        let value = match input.kind {
            InputKind::Number => rest[..end].parse().ok(),
            _ => i32::try_from(rest[..end].chars().count()).ok(),
        };
        value.is_some_and(|value| (input.min..=input.max).contains(&value))
            && fits(&parts[1..], later, &rest[end..])
    })
}
