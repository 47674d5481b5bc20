//! A hint in words.

use parlor_proto::v1::{RankedMove, SuggestMoveResponse, Verdict};

use super::text::inline;

const OTHERS_SHOWN: usize = 4;

pub fn describe_hint(hint: &SuggestMoveResponse) -> String {
    let best = inline(&hint.r#move);
    let advice = match (hint.verdict(), hint.alternatives.first()) {
        (Verdict::Won, _) => format!("Play {best}, which leads to a win."),
        (Verdict::Drawn, _) => format!("Play {best}, which holds the draw."),
        (Verdict::Lost, _) => return format!("The position is lost, but try {best}."),
        (Verdict::Estimate, Some(first)) => format!("Play {}.", valued(first)),
        _ => return format!("Try {best}. It is a guess: no answer was found within the budget."),
    };
    match Vec::from_iter(hint.alternatives.iter().skip(1).take(OTHERS_SHOWN).map(valued)) {
        others if others.is_empty() => advice,
        others => format!("{advice} Next best: {}.", others.join(", ")),
    }
}

fn valued(ranked: &RankedMove) -> String {
    // Adding zero takes the sign off a negative zero.
    format!("{} ({:+.2})", inline(&ranked.r#move), ranked.value + 0.0)
}
