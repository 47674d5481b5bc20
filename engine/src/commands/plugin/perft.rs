//! `parlor-engine plugin perft`: counts move sequences, to compare with another program's.

use std::io::{self, Write};

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use parlor_core::rules::{Order, Positions, State, Step, Turn, Viewer};
use parlor_plugins::{Actor, Library, Move, RandomStep};

use super::setup::StartArgs;
use super::source::Source;

const MAX_OUTCOMES: u64 = 1 << 24;
/// Eight things have 40,320 orders.
const MAX_SHUFFLED: u16 = 8;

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
    let mut lines = Vec::new();
    for step in tree.branches(&root)? {
        let count =
            tree.count(&tree.library.take_random_step(&root, &step)?, arguments.depth - 1)?;
        let text = match &step {
            RandomStep::Play(actor, play) => {
                tree.library.move_text(&root, *actor, play, Viewer::Referee)?
            }
            RandomStep::Expire => Step::EXPIRE.into(),
        };
        lines.push((text, count));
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
        let steps = self.branches(state)?;
        if depth == 1 {
            return Ok(steps.len() as u64);
        }
        let below = |step| self.count(&self.library.take_random_step(state, step)?, depth - 1);
        steps.iter().map(below).sum()
    }

    /// The steps from a state. If several seats are to move, the lowest goes first, so that
    /// simultaneous moves are not counted once for each order. Optional moves count only where
    /// nothing else can end a phase.
    fn branches(&self, state: &State) -> Result<Vec<RandomStep>> {
        let turn = self.library.turn(state, self.seats)?;
        let (actor, moves) = match turn {
            Turn::Over(_) => return Ok(Vec::new()),
            Turn::Chance(outcomes) => {
                ensure!(
                    outcomes <= MAX_OUTCOMES,
                    "a draw has {outcomes} outcomes, too many to walk"
                );
                (Actor::Chance, (0..outcomes).map(Move::Code).collect())
            }
            Turn::Shuffle(count) => (Actor::Chance, self.orders(count)?),
            Turn::Seats(_) => {
                let movers = self.library.needed_movers(state, &turn, self.seats)?;
                let Some(seat) = movers.iter().next() else { return Ok(vec![RandomStep::Expire]) };
                let list = self.library.list_moves(state, seat)?;
                ensure!(
                    !list.are_examples,
                    "seat {seat} may type any text, and the game lists only examples, so its moves \
                     cannot be counted"
                );
                ensure!(
                    !list.truncated,
                    "a position has more moves than the {} that were listed",
                    list.moves.len()
                );
                (Actor::Seat(seat), list.moves)
            }
        };
        Ok(moves.into_iter().map(|play| RandomStep::Play(actor, play)).collect())
    }

    fn orders(&self, count: u16) -> Result<Vec<Move>> {
        if count > MAX_SHUFFLED {
            let advice = match self.library.description().abilities.positions {
                Positions::None => "",
                Positions::Whole | Positions::Partial => "; use --position to begin after it",
            };
            bail!("a shuffle of {count} things has too many orders to count{advice}");
        }
        // Each order has one run of draws, which is its index in a mixed radix.
        let order = |mut index: u64| {
            Order::draw(count, |range| {
                let digit = index % range;
                index /= range;
                digit
            })
        };
        Ok((0..(1..=u64::from(count)).product()).map(order).map(Move::Order).collect())
    }
}
