//! Draws cards. The suits are outlines, so that they look the same with any font.

use parlor_proto::v1::Suit;
use unicode_width::UnicodeWidthStr;

use super::document::{Document, OUTLINE, filled, pixels, size_to_fit, stroked};
use crate::scene::cards::{PAPER, PlacedCard};
use crate::scene::{Area, Rgb};

fn outline(suit: Suit) -> Option<&'static str> {
    Some(match suit {
        Suit::Unspecified => return None,
        Suit::Clubs => {
            "M0-10a4.6 4.6 0 0 1 3.4 7.7A4.6 4.6 0 1 1 1 3.8Q1.2 8 4 10H-4Q-1.2 8-1 3.8A4.6 4.6 0 1 1-3.4-2.3A4.6 4.6 0 0 1 0-10z"
        }
        Suit::Diamonds => "M0-10Q3.4-4.6 8 0Q3.4 4.6 0 10Q-3.4 4.6-8 0Q-3.4-4.6 0-10z",
        Suit::Hearts => {
            "M0 10C-3 4-9.5 1-9.5-4.5C-9.5-11-1-11 0-4.5C1-11 9.5-11 9.5-4.5C9.5 1 3 4 0 10z"
        }
        Suit::Spades => {
            "M0-10C3-5 9-2.5 9 2.2C9 7.2 3 7.5 1 4Q1.2 8 4 10H-4Q-1.2 8-1 4C-3 7.5-9 7.2-9 2.2C-9-2.5-3-5 0-10z"
        }
    })
}

impl Document<'_> {
    pub(super) fn card(&mut self, card: &PlacedCard) {
        let area = pixels(card.area).inset(0.0, 1.0);
        let (corner, (face, print)) = (area.width.min(area.height) / 10.0, card.face_and_print());
        self.named(&card.piece.name, |document| {
            let paper =
                format!("{} {OUTLINE}", filled(if card.card.face_down { PAPER } else { face }));
            if card.piece.count > 1 {
                document.rect(Area { x: area.x + 2.5, y: area.y + 2.0, ..area }, corner, &paper);
            }
            document.rect(area, corner, &paper);
            if !document.picture(&card.piece.picture, area, true) {
                match card.card.face_down {
                    true => document.back(area.inset(corner * 0.6, corner * 0.6), face),
                    false => document.face(card, area, print),
                }
            }
            if card.piece.count > 1 {
                let height = area.height.min(20.0);
                let badge = area.at_most(26.0, height);
                let badge = if card.card.face_down {
                    badge
                } else {
                    Area { x: area.x, y: area.bottom() - height, ..badge }
                };
                document.rect(badge, height / 2.0, &format!("{} {OUTLINE}", filled(PAPER)));
                document.text(badge, &card.count(), 12.0, PAPER.text_colour());
            }
            if card.piece.change > 0 {
                document.rect(area, corner, &stroked(Rgb::CHANGED, 2.5));
            }
        });
    }

    fn back(&mut self, area: Area, colour: Rgb) {
        let weave = colour.mixed(PAPER, 0.3);
        self.rect(area, 2.0, &filled(colour));
        let inner =
            area.inset(area.width.min(area.height) / 12.0, area.width.min(area.height) / 12.0);
        self.rect(inner, 1.0, &stroked(weave, 1.0));
        let (x, y) = inner.centre();
        for share in [0.5, 0.3] {
            let (across, down) = (inner.width * share, inner.height * share);
            let corners = [(x, y - down), (x + across, y), (x, y + down), (x - across, y)];
            self.path(&corners, &stroked(weave, 1.0));
        }
    }

    /// The rank and a small suit go in the corner that a hand leaves visible, and a large suit below.
    fn face(&mut self, card: &PlacedCard, area: Area, print: Rgb) {
        let (rank, bold) = (&card.card.rank, filled(print) + r#" font-weight="bold""#);
        let visible = pixels(card.visible);
        if card.symbol().is_empty() {
            let size = size_to_fit(
                rank,
                (visible.height / 2.0).min(if rank.width() > 2 { 18.0 } else { area.width / 2.0 }),
                visible.width * 0.75,
            );
            return self.painted_text(visible, rank, size, &bold);
        }
        let is_low = visible.height < 40.0;
        let size = if is_low { 13.0 } else { area.height / 4.4 };
        let index =
            Area { x: area.x + 2.0, y: area.y + 1.0, width: 1.35 * size, height: 1.3 * size };
        self.painted_text(index, rank, size_to_fit(rank, size, index.width * 0.85), &bold);
        let small = match is_low {
            true => Area { x: index.right() - 2.0, ..index },
            false => Area { y: index.y + 1.05 * size, ..index },
        };
        self.symbol(card, small, 0.8 * size, print);
        if area.height >= 40.0 {
            let side = area.width.min(area.height * 0.75) * 0.48;
            let (x, y) = (area.right() - side * 1.3, area.bottom() - side * 1.2);
            self.symbol(card, Area { x, y, width: side, height: side }, side, print);
        }
    }

    fn symbol(&mut self, card: &PlacedCard, area: Area, size: f32, print: Rgb) {
        match outline(card.card.suit()).filter(|_| card.piece.glyph.is_empty()) {
            Some(outline) => self.figure(outline, area.centre(), size, print),
            None => self.text(area, card.symbol(), size, print),
        }
    }
}
