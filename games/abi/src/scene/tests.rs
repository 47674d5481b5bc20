use super::*;

#[test]
fn every_kind_of_line_reads_and_writes_back() {
    let text = "board 20 6.5 #102030\nside 1 #ffffff W\nside - #000000 *\n\
                cell - panel #00ff00 0 0 20 6 \ncell a1 up #0000ff 2.5 1 3 5 the first\n\
                stack up\npiece 1 disc 3 \npiece - tile 1 64\ndie 1 6 spent\ndie - 0\n\
                pickable\nheld\nlabel 0 5 20 two words\nprompt Pick on\nmove a1 b2\n";
    let scene: Scene = text.parse().unwrap();
    assert_eq!(scene.cells[1].place, [2.5, 1.0, 3.0, 5.0]);
    assert_eq!(scene.to_string(), text);
}

#[test]
fn a_faulty_line_is_refused_with_its_number() {
    for (lines, why) in [
        ("cell a round #000000 8 0 3 1", "line 2 reaches outside the board"),
        ("cell a round #000000 NaN 0 3 1", "line 2 reaches outside the board"),
        ("cell a round #000000 0 0 inf 1", "line 2 has a width or height that is not"),
        ("cell a oval #000000 0 0 3 1", "line 2 has a word that the header does not"),
        ("cell a round red 0 0 3 1", "line 2 lacks a colour"),
        ("cell a round #000000 0 0 3 1\npiece 0 disc 1", "line 3 names an owner that has no"),
        ("cell - round #000000 0 0 3 1\npickable", "line 3 needs a cell with an id"),
        ("cell a none #000000 0 0 1 1\npickable b", "line 3 has a field too many"),
        ("cell a none #000000 0 0 1 1\ncell a none #000000 1 0 1 1", "has two cells a"),
        ("side 0 #000000 x\nside 1 #ffffff x", "line 3 repeats an owner or a mark"),
        ("label 0 0 5 \u{1b}[2J", "line 2 holds a control character"),
        ("board 1 1 #000000", "line 2 begins with no word"),
        (&"cell - panel #000000 0 0 10 5\n".repeat(17), "more than 16 times"),
    ] {
        let refusal = format!("board 10 5 #000000\n{lines}").parse::<Scene>().unwrap_err();
        assert!(refusal.contains(why), "{lines}: {refusal}");
    }
}

const RICH: &str = "board 20 6 #102030\nside 0 #ffffff #\n\
                    cell a square #0000ff 0 0 5 3 \ncell-name the corner\ncell-picture wood\n\
                    line 0 0 20 6 0.25 #ff0000\npiece 0 disc 1 N\npiece-colour #00ff00\n\
                    piece-glyph ♞\npiece-picture knight\npiece-name white knight\n\
                    pickable\nnever-default\n\
                    cell b none #000000 5 0 9 3 \ncard hearts 1 10\ncard back 12\n\
                    card plain 1 Skip\ninput text 1 30 Clue\ninput number -1 9 Words\n\
                    template clue {} {}\nnotice Crawford game\nprompt Give a clue\n";

#[test]
fn every_line_of_version_2_reads_and_writes_back() {
    assert_eq!(RICH.parse::<Scene>().unwrap().to_string(), RICH);
}

#[test]
fn the_plain_form_has_only_lines_of_version_1() {
    let plain = "board 20 7 #102030\nside 0 #ffffff #\nside - #f5f2ea $\n\
                 cell a square #0000ff 0 0 5 3 \npiece 0 disc 1 N\npickable\n\
                 cell b none #000000 5 0 9 3 \npiece - tile 1 10H\npiece - tile 12 ##\n\
                 piece - tile 1 Skip\nlabel 0 6 20 Crawford game\n\
                 prompt Give a clue: type clue <Clue> <Words>\n";
    assert_eq!(RICH.parse::<Scene>().unwrap().plain().to_string(), plain);
    assert_eq!(plain.parse::<Scene>().unwrap().plain().to_string(), plain);
}

#[test]
fn an_idle_scene_keeps_its_notice_and_offers_nothing() {
    let idle = RICH.parse::<Scene>().unwrap().idle().to_string();
    assert!(idle.contains("notice"));
    for offer in ["pickable", "never-default", "input", "template", "prompt"] {
        assert!(!idle.contains(offer), "{offer}");
    }
}

#[test]
fn a_faulty_line_of_version_2_is_refused() {
    for (lines, why) in [
        ("card back 1 QS", "line 3 has a field too many"),
        ("card cups 1 3", "line 3 has a word that the header does not"),
        ("piece-glyph ♞", "line 3 comes before any piece"),
        ("line 0 0 11 5 1 #000000", "line 3 reaches outside the board"),
        ("line 0 0 NaN 5 1 #000000", "line 3 reaches outside the board"),
        ("line 0 0 1 1 5 #000000", "line 3 needs a thickness"),
        (&"line 0 0 1 1 1 #000000\n".repeat(2001), "over 2000 lines"),
        ("input number 2 1 Bet", "line 3 has a minimum above"),
        ("input text 0 1001 Clue", "line 3 needs a minimum of 0"),
        ("input text 0 10", "line 3 has an input with no label"),
        (&"input number 0 1 Bet\n".repeat(5), "line 7 gives the scene more than 4"),
        ("input text 0 10 Clue", "for each input: 1, and not 0"),
    ] {
        let text = format!("board 10 5 #000000\ncell a none #000000 0 0 1 1\n{lines}");
        let refusal = text.parse::<Scene>().unwrap_err();
        assert!(refusal.contains(why), "{lines}: {refusal}");
    }
}

#[test]
fn the_look_of_no_pieces_goes_to_no_other_piece() {
    let text = "board 9 3 #000000\ncell a none #000000 0 0 9 3\n\
                card back 1\ncard back 0\npiece-colour #ff0000\n";
    assert_eq!(text.parse::<Scene>().unwrap().cells[0].pieces, [Piece::face_down()]);
}

#[test]
fn what_a_player_typed_cannot_spoil_a_scene() {
    let mut scene = Scene::new(20, 5, 0);
    scene.label([0, 0, 20], "語".repeat(1000));
    scene.notice("one\nmove two");
    scene.ask("say {} {}", [Input::text("One", 0, 9), Input::text("Two", 0, 9)]);
    let read: Scene = scene.to_string().parse().unwrap();
    assert_eq!(read.labels[0].text, "語".repeat(84) + "...");
    assert_eq!((&read.notice[..], &read.play[..]), ("one move two", ""));
    assert_eq!(read.filled(["{}", "b"]), "say {} b");
}

#[test]
fn pictures_read_back_within_their_limits() {
    let text = write_pictures([("b", "<svg\r\n/>\n"), ("a", "<svg/>")]);
    assert_eq!(Vec::from_iter(read_pictures(&text).unwrap()), [("a", "<svg/>"), ("b", "<svg  />")]);
    let many: String = (0..=MAX_PICTURES).map(|id| format!("{id} <svg/>\n")).collect();
    for (text, why) in [
        ("<svg/>", "picture 1 has no id"),
        ("a <svg/>\na <svg/>", "two pictures have the id a"),
        (&format!("a {}", "x".repeat(MAX_PICTURE_BYTES + 1)), "the picture a has over"),
        (&many, "over 256 pictures"),
    ] {
        assert!(read_pictures(text).unwrap_err().contains(why), "{why}");
    }
}
