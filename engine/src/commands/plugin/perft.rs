//! `parlor-engine plugin perft`: counts move sequences, to compare with another program's.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use parlor_core::rules::{State, Turn, Viewer};
use parlor_plugins::{Actor, Library};

use super::setup::StartArgs;
use super::source::Source;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    source: Source,
    /// How many moves and chance outcomes a sequence has
    #[arg(long, short, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..))]
    depth: u8,
    /// Count the sequences after each first move, instead of at each depth
    #[arg(long)]
    divide: bool,
    #[command(flatten)]
    start_args: StartArgs,
}

struct Tree {
    library: Library,
    seats: usize,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let library = arguments.source.open()?;
    let (setup, root) = arguments.start_args.start(&library)?;
    let (tree, out) = (Tree { library, seats: setup.seats }, &mut io::stdout());
    if !arguments.divide {
        return (1..=arguments.depth).try_for_each(|depth| {
            Ok(writeln!(out, "depth {depth}: {}", tree.count(&root, depth)?)?)
        });
    }
    let (actor, codes) = tree.branches(&root)?;
    let mut lines = Vec::new();
    for code in codes {
        let count = tree.count(&tree.library.apply(&root, actor, code)?, arguments.depth - 1)?;
        lines.push((tree.library.write_move(&root, actor, code, Viewer::Referee)?, count));
    }
    lines.sort();
    lines.iter().try_for_each(|(text, count)| writeln!(out, "{text}: {count}"))?;
    Ok(writeln!(out, "total: {}", lines.iter().map(|(_, count)| count).sum::<u64>())?)
}

impl Tree {
    fn count(&self, state: &State, depth: u8) -> Result<u64> {
        if depth == 0 {
            return Ok(1);
        }
        let (actor, codes) = self.branches(state)?;
        if depth == 1 {
            return Ok(codes.len() as u64);
        }
        let below = |code| self.count(&self.library.apply(state, actor, code)?, depth - 1);
        codes.into_iter().map(below).sum()
    }

    /// The moves or chance outcomes from a state. If several seats are to move, the lowest goes
    /// first, so that simultaneous moves are not counted once for each order.
    fn branches(&self, state: &State) -> Result<(Actor, Vec<u64>)> {
        const MAX_OUTCOMES: u64 = 1 << 24;
        let turn = self.library.turn(state, self.seats)?;
        if let Some(seat) = turn.movers().iter().next() {
            let (codes, has_more) = self.library.legal_moves(state, seat)?;
            ensure!(!has_more, "a position has more than {} moves", Library::MAX_LISTED_MOVES);
            return Ok((Actor::Seat(seat), codes));
        }
        let outcomes = if let Turn::Chance(outcomes) = turn { outcomes } else { 0 };
        ensure!(outcomes <= MAX_OUTCOMES, "a draw has {outcomes} outcomes, too many to walk");
        Ok((Actor::Chance, (0..outcomes).collect()))
    }
}
