use super::*;
use crate::Json;
use crate::scene::Piece;

#[test]
fn every_card_is_read_back_and_common_spellings_are_accepted() {
    for card in CardSet::ALL.iter() {
        assert_eq!(card.to_string().parse(), Ok(card));
        assert_eq!(Card::new(card.rank(), card.suit()), card);
    }
    for text in ["TH", " 10h ", "t♥", "10♥\u{fe0f}"] {
        assert_eq!(text.parse(), Ok(Card::new(Rank::Ten, Suit::Hearts)), "{text}");
    }
    for text in ["", "Q", "1H", "QSS", "é♠", "100H"] {
        assert!(text.parse::<Card>().is_err(), "{text}");
    }
}

#[test]
fn a_set_is_sorted_and_holds_a_card_once() {
    let hand: CardSet = "qs, 10h 2c".parse().unwrap();
    assert_eq!((hand - CardSet::suit(Suit::Hearts)).to_string(), "2C QS");
    assert_eq!(Json::new().with("hand", hand).as_str(), r#"{"hand":["2C","TH","QS"]}"#);
    assert!("QS QS".parse::<CardSet>().is_err());
    assert!(CardSet::try_from(1 << 52).is_err());
}

#[test]
fn a_deck_is_dealt_from_the_top_in_the_order_of_its_shuffle() {
    let mut deck = Deck::from_iter(['a', 'b', 'c', 'd']).shuffled(&[2, 0, 3, 1]);
    assert_eq!(deck.draw(), Some('c'));
    assert_eq!(deck.deal::<String>(2), "ad");
    assert_eq!(deck.deal::<String>(2), "b");
    assert_eq!(deck.draw(), None);
}

#[test]
fn a_ten_is_drawn_with_two_digits() {
    assert_eq!(Piece::from(Card::new(Rank::Ten, Suit::Hearts)), Piece::card(Suit::Hearts, "10"));
}
