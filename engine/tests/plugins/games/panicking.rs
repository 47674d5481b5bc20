//! A game in which the first seat counts up with `step`, and `jump` panics.

use parlor_sdk::{Game, Info, Json, Reader, Result, Seat, Setup, Turn, Viewer, Writer};

parlor_sdk::export_game!(Panicking);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panicking(u32);

impl Game for Panicking {
    type Move = u8;

    const INFO: Info = Info::new("panicking", "Panicking");

    fn start(_: &Setup) -> Result<Self> {
        Ok(Self(0))
    }

    fn turn(&self) -> Turn {
        Turn::Seat(0)
    }

    fn legal_moves(&self, _: Seat) -> Vec<u8> {
        vec![0]
    }

    fn apply(&mut self, _: Seat, _: u8) -> Result<()> {
        self.0 += 1;
        Ok(())
    }

    fn parse_move(&self, _: Seat, text: &str) -> Result<u8> {
        assert!(text != "jump", "too high");
        Ok(0)
    }

    fn write_move(&self, _: Seat, _: u8, _: Viewer) -> String {
        "step".into()
    }

    fn position(&self, _: Viewer) -> String {
        self.0.to_string()
    }

    fn json(&self, _: Viewer) -> Json {
        Json::new()
    }

    fn board(&self, viewer: Viewer) -> String {
        self.position(viewer)
    }

    fn save(&self, state: &mut Writer) {
        state.put(&self.0);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok(Self(state.get()?))
    }
}
