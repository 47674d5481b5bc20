//! The options, and the rules that they select.

use parlor_sdk::{Field, OptionSpec, Reader, Refusal, Result, Setup, Writer};

use crate::notation;
use crate::shape::Shape;

pub const SPECS: &[OptionSpec] = &[
    OptionSpec::integer("radius", 4, 8, "Pits from the centre to a corner, both included.")
        .default("4"),
    OptionSpec::integer("pebbles", 6, 60, "Each player's pebbles; usually 18, 24, 30 or 36.")
        .default("24"),
    OptionSpec::choice("first", &["lot", "white", "black"], "Who starts.").default("lot"),
    OptionSpec::text(
        "missing",
        "Pits to leave out, such as a1,e9. Each is 4 or more steps from the centre, so the \
         radius must be 5 or more, and the rest must stay connected.",
    )
    .default("none"),
    OptionSpec::choice(
        "entry",
        &["before", "after"],
        "Whether a pit's pebbles are compared before or after one arrives.",
    )
    .default("before"),
    OptionSpec::choice(
        "exchange",
        &["own", "any"],
        "Whether an exchange needs a pit with a pebble of your own, or any pit of the ring.",
    )
    .default("own"),
    OptionSpec::choice(
        "removal",
        &["total", "each"],
        "Whether removal needs a majority in the ring as a whole, or in each of its pits.",
    )
    .default("total"),
    OptionSpec::integer(
        "quiet_limit",
        20,
        2000,
        "Moves in a row without a placement or a capture that draw the game. \
         The default is 200 x (radius - 3).",
    ),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub shape: Shape,
    pub pebbles: u8,
    pub quiet_limit: u16,
    pub arriving_pebble_counts: bool,
    pub exchange_with_any_pit: bool,
    pub removal_needs_each_pit: bool,
}

impl Rules {
    pub fn from_setup(setup: &Setup) -> Result<Self> {
        let radius = setup.option("radius")?;
        let missing: String = setup.optional("missing")?.unwrap_or_default();
        let shape = notation::parse_pit_list(&missing)
            .and_then(|missing| Shape::new(radius, missing))
            .map_err(|why| Refusal::invalid(format!("option missing: {why}")))?;
        let is = |name, choice| setup.option(name).map(|value: String| value == choice);
        Ok(Self {
            shape,
            pebbles: setup.option("pebbles")?,
            quiet_limit: setup.optional("quiet_limit")?.unwrap_or(200 * u16::from(radius - 3)),
            arriving_pebble_counts: is("entry", "after")?,
            exchange_with_any_pit: is("exchange", "any")?,
            removal_needs_each_pit: is("removal", "each")?,
        })
    }
}

impl Field for Rules {
    fn save(&self, state: &mut Writer) {
        state.put(&self.shape).put(&self.pebbles).put(&self.quiet_limit);
        state.put(&self.arriving_pebble_counts);
        state.put(&self.exchange_with_any_pit);
        state.put(&self.removal_needs_each_pit);
    }

    fn load(state: &mut Reader) -> Result<Self> {
        Ok(Self {
            shape: state.get()?,
            pebbles: state.get()?,
            quiet_limit: state.get()?,
            arriving_pebble_counts: state.get()?,
            exchange_with_any_pit: state.get()?,
            removal_needs_each_pit: state.get()?,
        })
    }
}
