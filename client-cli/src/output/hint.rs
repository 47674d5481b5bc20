//! Describes a bot's suggested move in words.

use parlor_proto::v1::{RankedMove, SuggestMoveResponse, Verdict};

use super::text::inline;

const OTHERS_SHOWN: usize = 4;

pub fn describe_hint(hint: &SuggestMoveResponse) -> String {
    let best = inline(&hint.r#move);
    let advice = match (hint.verdict(), hint.alternatives.first()) {
        (Verdict::Won, _) => format!("Play {best}, which leads to a win."),
        (Verdict::Drawn, _) => format!("Play {best}, which holds the draw."),
        (Verdict::Lost, _) => return format!("The position is lost, but try {best}."),
        (Verdict::Estimate, Some(first)) => format!("Play {}.", move_with_value(first)),
        _ => return format!("Try {best}. It is a guess: no answer was found within the budget."),
    };
    match Vec::from_iter(hint.alternatives.iter().skip(1).take(OTHERS_SHOWN).map(move_with_value)) {
        others if others.is_empty() => advice,
        others => format!("{advice} Next best: {}.", others.join(", ")),
    }
}

fn move_with_value(ranked: &RankedMove) -> String {
    // Adding zero turns -0.0 into 0.0, so that it is not printed with a minus sign.
    format!("{} ({:+.2})", inline(&ranked.r#move), ranked.value + 0.0)
}
