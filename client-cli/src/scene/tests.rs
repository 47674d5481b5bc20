use std::collections::BTreeMap;

use parlor_proto::v1::{Card, Cell, Label, Line, Piece, Shape, Side, Stacking, Suit};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::*;

fn scene(width: u8, height: u8, cells: impl IntoIterator<Item = Cell>) -> Scene {
    let side = |seat, color, mark: &str| Side { seat: Some(seat), color, mark: mark.into() };
    let sides = vec![side(0, 0xffffff, "w"), side(1, 0, "b")];
    let (width, height, cells) = (width.into(), height.into(), Vec::from_iter(cells));
    Scene { width, height, color: 0x206040, sides, cells, ..Scene::default() }
}

fn cell(id: &str, place: [u8; 4], pieces: impl IntoIterator<Item = Piece>) -> Cell {
    let [x, y, width, height] = place.map(f32::from);
    Cell { id: id.into(), x, y, width, height, pieces: Vec::from_iter(pieces), ..Cell::default() }
}

fn card(rank: &str, suit: Suit) -> Piece {
    let card = Card { face_down: rank.is_empty(), suit: suit.into(), rank: rank.into() };
    Piece { count: 1, card: Some(card), ..Piece::default() }
}

fn lettered(seat: u32, text: &str) -> Piece {
    Piece { seat: Some(seat), count: 1, text: text.into(), ..Piece::default() }
}

fn drawn(scene: &Scene, window: Rect, depth: Option<ColourDepth>) -> Buffer {
    let mut buffer = Buffer::empty(window);
    draw(scene, &Viewport::unscaled(scene, window), "cursor", depth, &mut buffer);
    buffer
}

fn rows(scene: &Scene, depth: Option<ColourDepth>) -> Vec<String> {
    let buffer = drawn(scene, Rect::new(0, 0, scene.width as u16, scene.height as u16), depth);
    let row = |cells: &[ratatui::buffer::Cell]| {
        let (mut text, mut x) = (String::new(), 0);
        while let Some(cell) = cells.get(x) {
            text += cell.symbol();
            x += cell.symbol().width().max(1);
        }
        text.trim_end().to_owned()
    };
    buffer.content.chunks(scene.width as usize).map(row).collect()
}

fn hand(pitch: u8) -> Scene {
    let cards = [
        ("a", card("10", Suit::Hearts)),
        ("cursor", card("Q", Suit::Spades)),
        ("c", card("2", Suit::Clubs)),
    ];
    let held =
        |(nth, (id, card))| Cell { pickable: nth < 2, ..cell(id, [nth * pitch, 0, 5, 3], [card]) };
    let pile = cell("pile", [14, 0, 5, 3], [Piece { count: 12, ..card("", Suit::Unspecified) }]);
    scene(19, 3, (0..).zip(cards).map(held).chain([pile]))
}

#[test]
fn every_card_of_an_overlapping_hand_can_be_read() {
    assert_eq!(
        rows(&hand(4), None),
        ["┌───┌───┌───┐ ┌───┐", "│10♥│Q♠ │2♣ │ │12 │", "[──]>──<└───┘ └───┘"]
    );
    assert_eq!(
        rows(&hand(3), None),
        ["┌10┌Q─┌───┐   ┌───┐", "│♥ │♠ │2♣ │   │12 │", "[─]>─<└───┘   └───┘"]
    );
    assert_eq!(rows(&in_ascii(hand(4)), None)[1], "│10H│QS │2C │ │12 │");
    assert_eq!(
        rows(&hand(3), Some(ColourDepth::True))[..2],
        ["▏10▏Q ▏2      ▏░░░", "▏♥ ▏♠ ▏ ♣     ▏12"]
    );
}

#[test]
fn a_click_on_a_card_does_not_reach_the_one_beneath() {
    let hand = hand(3);
    let viewport = Viewport::unscaled(&hand, Rect::new(0, 0, 19, 3));
    let ids = Vec::from_iter(viewport.cells_at(&hand, (6, 1).into()).map(|cell| &cell.id));
    assert_eq!(ids, ["c"]);
}

#[test]
fn a_card_with_a_word_fills_its_cell() {
    let word = cell("a", [0, 0, 11, 3], [card("elephant", Suit::Unspecified)]);
    assert_eq!(rows(&scene(11, 3, [word]), None), ["┌─────────┐", "│elephant │", "└─────────┘"]);
}

#[test]
fn a_column_of_cards_shows_the_top_of_each() {
    let cards = [card("K", Suit::Spades), card("Q", Suit::Hearts)];
    let column = Cell { stacking: Stacking::Down.into(), ..cell("a", [0, 0, 5, 4], cards) };
    assert_eq!(rows(&scene(5, 4, [column]), None), ["┌K♠─┐", "┌───┐", "│Q♥ │", "└───┘"]);
}

#[test]
fn a_lettered_piece_keeps_its_side_without_colour_or_unicode() {
    let knight = Piece { glyph: "♞".into(), ..lettered(1, "N") };
    let pieces = [lettered(0, "K"), knight, lettered(0, "♕"), lettered(1, "王")];
    let mut board =
        scene(32, 1, (0..).zip(pieces).map(|(nth, it)| cell("a", [8 * nth, 0, 8, 1], [it])));
    board.cells[0].pickable = true;
    assert_eq!(rows(&board, None), [" [ wK]     b♞      w♕     b王"]);
    assert_eq!(rows(&in_ascii(board), None), [" [ wK]     bN      wQ    b:Wang"]);
}

#[test]
fn a_glyph_has_its_own_colour_or_else_its_sides() {
    let glyph = |color| Piece { glyph: "♞".into(), color, ..lettered(0, "N") };
    let board = scene(
        2,
        1,
        [cell("a", [0, 0, 1, 1], [glyph(None)]), cell("b", [1, 0, 1, 1], [glyph(Some(0xff8000))])],
    );
    let buffer = drawn(&board, Rect::new(0, 0, 2, 1), Some(ColourDepth::True));
    let colours =
        Vec::from_iter(buffer.content.iter().map(|it| format!("{} {}", it.symbol(), it.fg)));
    assert_eq!(colours, ["♞ #FFFFFF", "♞ #FF8000"]);
}

fn line([x1, y1, x2, y2]: [f32; 4], thickness: f32) -> Line {
    Line { x1, y1, x2, y2, thickness, color: 0 }
}

#[test]
fn lines_meet_and_lie_under_pieces() {
    let ends = [
        [0.5, 0.5, 8.5, 0.5],
        [0.5, 0.5, 0.5, 3.5],
        [4.5, 0.5, 4.5, 3.5],
        [0.5, 2.5, 4.5, 2.5],
        [9.5, 1.5, 7.5, 3.5],
    ];
    let grid =
        Cell { lines: ends.map(|ends| line(ends, 0.2)).into(), ..cell("", [0, 0, 10, 4], []) };
    let board = scene(10, 4, [grid, cell("a", [4, 3, 1, 1], [lettered(1, "")])]);
    for depth in [None, Some(ColourDepth::True)] {
        assert_eq!(rows(&board, depth), ["┌───┬────", "│   │    ╱", "├───┤   ╱", "│   b  ╱"]);
    }
}

#[test]
fn players_text_stays_text() {
    let mut board = scene(12, 2, []);
    let label = |y, text: &str| Label { x: 0.0, y, width: 4.0, text: text.into() };
    board.labels = vec![label(0.0, "e\u{301}李\u{1b}👩‍🚀<&>"), label(1.0, "one two three four")];
    board.notice = "</text><script/>".into();
    for depth in [None, Some(ColourDepth::True)] {
        assert_eq!(rows(&board, depth), ["e\u{301}李👩‍🚀<&>", "one two thr…"]);
    }
    let picture = svg::draw(&board, "", &BTreeMap::new());
    assert!(picture.contains(">e\u{301}李👩‍🚀&lt;&amp;&gt;</text>") && !picture.contains("<script"));
}

#[test]
fn a_picture_is_embedded_once_and_only_as_an_image() {
    let piece = |id: &str| Piece { picture: id.into(), glyph: "♞".into(), ..lettered(0, "N") };
    let board = scene(9, 3, ["n", "n", "missing"].map(|id| cell("a", [0, 0, 3, 3], [piece(id)])));
    let picture = svg::draw(&board, "", &[("n".into(), "<svg><script/></svg>".into())].into());
    let count = |text| picture.matches(text).count();
    assert_eq!(["<image ", "<use ", "♞", "script"].map(count), [1, 2, 1, 0]);
}

#[test]
fn any_window_can_show_any_part_of_a_scene() {
    let mut board = hand(1);
    board.cells[3].pieces.extend([card("Reverse", Suit::Unspecified), lettered(0, "李")]);
    board.cells[0].lines =
        vec![line([0.0, 0.0, 19.0, 3.0], 4.0), line([19.0, 3.0, 19.0, 3.0], 0.1)];
    board.cells.push(Cell {
        shape: Shape::Panel.into(),
        ..cell("z", [18, 2, 1, 1], [card("10", Suit::Clubs)])
    });
    for (width, height) in [(0, 0), (1, 1), (2, 5), (7, 2), (60, 9)] {
        for depth in [None, Some(ColourDepth::Indexed)] {
            let window = Rect::new(2, 1, width, height);
            let mut buffer = Buffer::empty(Rect::new(0, 0, 70, 12));
            let viewport = Viewport::largest(&board, window).scrolled(&mut [9.0, 9.0], None);
            draw(&board, &viewport, "", depth, &mut buffer);
            let mut outside = buffer.area.positions().filter(|&at| !window.contains(at));
            assert!(outside.all(|at| buffer[at] == ratatui::buffer::Cell::EMPTY));
        }
    }
}
