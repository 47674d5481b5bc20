//! Follows the brackets of JSON text without parsing it, and so without using memory.

#[derive(Default)]
pub struct Scanner {
    /// About how many values there are in objects and lists. An empty one counts as holding one.
    pub entries: usize,
    pub greatest_depth: usize,
    depth: usize,
    place: Place,
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    OutsideString,
    InString,
    AfterBackslash,
}

impl Scanner {
    /// Scans the first object or list, which is all that a parser will read.
    pub fn measure(text: &[u8]) -> Self {
        let mut scanner = Self::default();
        scanner.find_end(text);
        scanner
    }

    /// Scans more of the text. Returns how much of it belongs to the first object or list, if that
    /// ends here.
    pub fn find_end(&mut self, text: &[u8]) -> Option<usize> {
        for (index, byte) in text.iter().enumerate() {
            match (self.place, byte) {
                (Place::InString, b'\\') => self.place = Place::AfterBackslash,
                (Place::InString, b'"') => self.place = Place::OutsideString,
                (Place::InString | Place::AfterBackslash, _) | (_, b'"') => {
                    self.place = Place::InString;
                }
                (_, b',') => self.entries += 1,
                (_, b'{' | b'[') => {
                    self.entries += 1;
                    self.depth += 1;
                    self.greatest_depth = self.greatest_depth.max(self.depth);
                }
                (_, b'}' | b']') if self.depth <= 1 => return Some(index + 1),
                (_, b'}' | b']') => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_object_ends_at_the_same_place_however_its_text_is_cut() {
        let text = br#" {"a\"}": ["],\\", {"b": 1}], "c": "{"} {"next": 1}"#;
        let end = text.len() - br#" {"next": 1}"#.len();
        for cut in 0..end {
            let mut scanner = Scanner::default();
            assert_eq!(scanner.find_end(&text[..cut]), None);
            assert_eq!(scanner.find_end(&text[cut..]), Some(end - cut));
            assert_eq!((scanner.entries, scanner.greatest_depth), (5, 3));
        }
    }
}
