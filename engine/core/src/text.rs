//! Cleans text that people are shown, such as names, of characters that hide or reorder it.
//!
//! Some invisible characters are part of correct spelling or of an emoji: the joiners in Persian,
//! in Indic scripts and in a family emoji, for example. Each is kept where it has that job.

use std::borrow::Cow;

const ZERO_WIDTH_SPACE: char = '\u{200b}';
const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
/// Tags after this flag spell a region, as in the flag of Wales.
const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';

/// Removes control characters, marks of direction, and invisible characters that have no job where
/// they stand. Cleaning text twice changes nothing more.
pub fn clean(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.into();
    }
    let (mut kept, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(letter) = rest.chars().next() {
        rest = &rest[letter.len_utf8()..];
        match letter {
            '\t'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}' => kept.push(' '),
            BLACK_FLAG => {
                let tags;
                (tags, rest) = rest.split_at(region_tags_len(rest));
                kept.push(letter);
                kept.push_str(tags);
            }
            _ if !is_invisible(letter) || has_job_after(&kept, letter) => kept.push(letter),
            _ => {}
        }
    }
    if kept == text { text.into() } else { kept.trim().to_owned().into() }
}

/// Control characters, Unicode's `Default_Ignorable_Code_Point`s, and the annotation marks.
fn is_invisible(letter: char) -> bool {
    letter.is_control()
        || matches!(letter,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
            | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

fn has_job_after(before: &str, invisible: char) -> bool {
    let mut before = before.chars().rev();
    let base = match (before.next(), invisible) {
        // As in the rainbow flag, and in Mongolian.
        (Some('\u{fe0f}'), JOINER) | (Some('\u{180b}'..='\u{180d}'), '\u{180e}') => before.next(),
        (last, _) => last,
    };
    let Some(base) = base.filter(|&it| !is_invisible(it) && !it.is_whitespace()) else {
        return false;
    };
    match invisible {
        // The scripts before Hebrew, such as Latin, Greek and Cyrillic, do not join.
        JOINER | NON_JOINER | '\u{34f}' => base >= '\u{590}',
        // Thai, Lao, Burmese and Khmer have no other space between words.
        ZERO_WIDTH_SPACE => {
            matches!(base, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        }
        '\u{180b}'..='\u{180f}' => matches!(base, '\u{1800}'..='\u{18af}'),
        // These choose a form of an emoji or an ideograph. Digits begin the keycap emoji.
        '\u{fe00}'..='\u{fe0f}' => {
            base >= '\u{590}' || matches!(base, '0'..='9' | '#' | '*' | '©' | '®')
        }
        '\u{e0100}'..='\u{e01ef}' => base >= '\u{2e80}' && base.is_alphabetic(),
        _ => false,
    }
}

/// The length in bytes of the region's code with which the text begins, or 0 if it has none.
fn region_tags_len(text: &str) -> usize {
    let is_tag = |it: &char| matches!(it, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let count = text.chars().take(7).take_while(is_tag).count();
    match text.chars().nth(count) {
        Some(CANCEL_TAG) if count >= 3 => (count + 1) * CANCEL_TAG.len_utf8(),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_names_and_emoji_stay_whole() {
        for name in [
            "Zoë O'Brien",
            "Nguye\u{302}\u{303}n",
            "שָׂרָה",
            "علی\u{200c}رضا",
            "ශ්\u{200d}රී",
            "അര്\u{200d}ജുന്\u{200d}",
            "สม\u{200b}ชาย",
            "ᠨᠠᠷ\u{180e}ᠠ",
            "葛\u{e0100}城\u{3000}さん",
            "👩🏽\u{200d}🚀 👨\u{200d}👩\u{200d}👧 🏳\u{fe0f}\u{200d}🌈 1\u{fe0f}\u{20e3} 🇳🇴",
            "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f} 🏴\u{200d}☠\u{fe0f}",
        ] {
            assert_eq!(clean(name), name);
        }
    }

    #[test]
    fn what_hides_or_reorders_is_removed() {
        for (text, cleaned) in [
            ("\u{202e}ecilA", "ecilA"),
            ("\u{2067}a\u{2069}\u{200f}b\u{61c}", "ab"),
            ("ad\u{200b}m\u{200d}i\u{ad}n\u{fe0f}", "admin"),
            ("\u{3164} \u{2060}", ""),
            ("a\u{2028}b\u{1b}", "a b"),
            ("🏴\u{e0068}\u{e0069}", "🏴"),
            ("😀\u{fe0f}\u{fe01}\u{e0101}\u{e0041}", "😀\u{fe0f}"),
            ("ع\u{200c}\u{202e}\u{200c}ر", "ع\u{200c}ر"),
        ] {
            assert_eq!(clean(text), cleaned);
            assert_eq!(clean(cleaned), cleaned);
        }
    }
}
