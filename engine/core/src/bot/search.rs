//! Monte Carlo tree search over what each seat may know.
//!
//! A node stands for all the states that its seat cannot tell apart, and every descent begins
//! with a fresh sample. So a rival is not credited with seeing a secret or a simultaneous move,
//! and chance and transpositions need nothing of their own.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::Instant;

use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::game::{Game, Result, plain_value};
use super::node::{Node, Proof};
use crate::rules::{
    Advice, Effort, GameResult, Level, MAX_SEATS, SearchParams, Seat, Seats, State, Turn, Verdict,
};

/// One unit of work is about one step of a playout. It also bounds the tree's memory.
const STRONG_WORK: u64 = 600_000;
const STEP_WORK: u64 = 2;
const EVALUATION_WORK: u64 = 20;
const MOVES_PER_WORK: u64 = 4;
const CASUAL_DESCENTS: u64 = 60;

/// How far a casual bot may misread an evaluator. With a good one it would make no mistakes.
const CASUAL_BLUR: f32 = 0.03;

/// So that no judgement outranks a real ending.
const UNPROVED: f32 = 0.999;

/// A game can go round in circles. Past these it counts as drawn.
const MAX_DEPTH: usize = 200;
const MAX_PLAYOUT_STEPS: u32 = 2000;

/// It takes many noisy samples to rule a move out, but only one good reply.
const EXPLORATION: f32 = 1.2;
const MINIMAX_EXPLORATION: f32 = 0.02;

/// By seat.
type Values = [f32; MAX_SEATS];

pub struct Search<'a, G> {
    game: &'a G,
    root: State,
    viewer: Seat,
    noise: SmallRng,
    nodes: Vec<Node>,
    /// By a hash of the seat and what it knows.
    places: HashMap<u64, usize>,
    work: u64,
    blur: f32,
    /// Whether at most two seats see everything, so that an ending can be proved.
    is_provable: bool,
    /// Whether a move is worth what the best reply leaves, instead of the mean of all that were
    /// tried. That suits an evaluator, but not the noise of playouts.
    is_minimax: bool,
}

struct Step {
    node: usize,
    edge: usize,
    /// Whether no chance follows the move, and no other seat could have moved first.
    is_certain: bool,
}

impl<'a, G: Game> Search<'a, G> {
    /// The game must not be over.
    pub fn new(game: &'a G, root: State, viewer: Seat, noise: SmallRng) -> Result<Self> {
        let opinion = game.evaluate(&root, Effort::Quick)?;
        let is_provable = game.seats() <= 2 && !game.has_secrets();
        let is_opposed =
            |values: &[f64]| !matches!(values, [one, other] if (one + other).abs() > 1e-6);
        Ok(Self {
            game,
            root,
            viewer,
            noise,
            nodes: Vec::new(),
            places: HashMap::new(),
            work: 0,
            blur: 0.0,
            is_provable,
            is_minimax: is_provable && opinion.as_deref().is_some_and(is_opposed),
        })
    }

    /// For the viewer, whose turn it must be.
    pub fn advice(mut self, params: SearchParams) -> Result<Advice<u64>> {
        self.node(&self.root.clone(), self.viewer)?;
        self.run(params)?;
        let (root, seat) = (&self.nodes[0], self.viewer);
        let moves = root.ranked().into_iter().map(|edge| (edge.code, edge.value.into())).collect();
        let verdict = match root.proof.map(|it| plain_value(it.winners, seat, self.game.seats())) {
            None => Verdict::Estimate,
            Some(1.0) => Verdict::Won,
            Some(-1.0) => Verdict::Lost,
            Some(_) => Verdict::Drawn,
        };
        Ok(Advice { seat, moves, verdict })
    }

    /// The viewer's value, whoever is to move.
    pub fn expectation(mut self, params: SearchParams) -> Result<f64> {
        self.run(params)
    }

    /// Returns the viewer's mean value, in which later descents count for more.
    fn run(&mut self, params: SearchParams) -> Result<f64> {
        let most_descents = match params.level {
            Level::Strong => u64::MAX,
            _ if self.is_minimax => 1,
            _ => CASUAL_DESCENTS,
        };
        self.blur = if params.level == Level::Strong { 0.0 } else { CASUAL_BLUR };
        let (began, mut path, mut mean) = (Instant::now(), Vec::new(), 0.0);
        for descents in 1..=most_descents {
            let (values, proof) = self.descend(&mut path)?;
            if let Some(proof) = self.learn(&mut path, values, proof) {
                return Ok(plain_value(proof.winners, self.viewer, self.game.seats()));
            }
            mean += (f64::from(values[self.viewer]) - mean) * 2.0 / (descents + 1) as f64;
            if self.work >= STRONG_WORK || began.elapsed() >= params.time {
                break;
            }
        }
        Ok(mean)
    }

    /// Follows the tree to a move that is new to it, and judges where that leads.
    fn descend(&mut self, path: &mut Vec<Step>) -> Result<(Values, Option<Proof>)> {
        let mut state = self.game.sample(&self.root, self.viewer, self.noise.random())?;
        let (mut is_new, mut is_certain) = (false, self.is_provable);
        for _ in 0..MAX_DEPTH {
            self.work += STEP_WORK;
            let movers = match self.game.turn(&state)? {
                Turn::Over(result) => {
                    let proof = Proof { winners: result.winners, moves_left: 0 };
                    return Ok((self.ending(result.winners), is_certain.then_some(proof)));
                }
                _ if is_new => break,
                Turn::Chance(outcomes) => {
                    state = self.game.after(&state, None, self.noise.random_range(0..outcomes))?;
                    path.last_mut().into_iter().for_each(|step| step.is_certain = false);
                    is_certain = false;
                    continue;
                }
                Turn::Seats(movers) => movers,
            };
            // Of several seats, the viewer moves first.
            let seat = movers.iter().find(|&seat| seat == self.viewer).or(movers.iter().next());
            let seat = seat.unwrap_or(self.viewer);
            let is_root = path.is_empty() && seat == self.viewer && !self.nodes.is_empty();
            let place = if is_root { 0 } else { self.node(&state, seat)? };
            if let Some(proof) = self.nodes[place].proof {
                return Ok((self.ending(proof.winners), is_certain.then_some(proof)));
            }
            let is_alone = movers.without(seat).is_empty();
            if self.is_minimax && is_alone && self.nodes[place].is_untried() {
                self.try_all(place, &state)?;
                let node = &self.nodes[place];
                return Ok((opposed(node), node.proof.filter(|_| is_certain)));
            }
            let node = &mut self.nodes[place];
            let edge = node.choose(if self.is_minimax { MINIMAX_EXPLORATION } else { EXPLORATION });
            self.work += node.edges.len() as u64 / (MOVES_PER_WORK * MOVES_PER_WORK);
            is_new = node.edges[edge].visits == 0;
            is_certain = self.is_provable && is_alone;
            state = self.game.after(&state, Some(seat), node.edges[edge].code)?;
            path.push(Step { node: place, edge, is_certain });
        }
        Ok((self.judge(&state)?, None))
    }

    /// The best of only some replies would say little about a move.
    fn try_all(&mut self, place: usize, state: &State) -> Result<()> {
        let seat = self.nodes[place].seat;
        while self.nodes[place].is_untried() {
            let index = self.nodes[place].choose(0.0);
            let next = self.game.after(state, Some(seat), self.nodes[place].edges[index].code)?;
            self.work += STEP_WORK;
            self.nodes[place].edges[index].visits = 1;
            match self.game.turn(&next)? {
                Turn::Over(GameResult { winners, .. }) => {
                    self.nodes[place].prove(
                        index,
                        Proof { winners, moves_left: 0 },
                        self.game.seats(),
                    );
                }
                _ => self.nodes[place].edges[index].value = self.judge(&next)?[seat],
            }
        }
        Ok(())
    }

    /// Takes what a descent found back up its path. Returns the proof of the path's first node.
    fn learn(
        &mut self,
        path: &mut Vec<Step>,
        mut values: Values,
        mut proof: Option<Proof>,
    ) -> Option<Proof> {
        while let Some(Step { node, edge: index, is_certain }) = path.pop() {
            let node = &mut self.nodes[node];
            let edge = &mut node.edges[index];
            edge.visits += 1;
            match proof.filter(|_| is_certain) {
                Some(proof) => node.prove(index, proof, self.game.seats()),
                None if self.is_minimax && is_certain => edge.value = values[node.seat],
                None => edge.value += (values[node.seat] - edge.value) / edge.visits as f32,
            }
            if self.is_minimax && is_certain {
                values = opposed(node);
            }
            proof = node.proof;
        }
        proof
    }

    fn node(&mut self, state: &State, seat: Seat) -> Result<usize> {
        // With the same noise, all states that look alike give the same sample.
        let known = self.game.sample(state, seat, 0)?;
        let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((seat, known.bytes()));
        if let Some(&place) = self.places.get(&key) {
            return Ok(place);
        }
        let mut codes = self.game.moves(state, seat)?;
        codes.shuffle(&mut self.noise);
        self.work += codes.len() as u64 / MOVES_PER_WORK;
        self.places.insert(key, self.nodes.len());
        self.nodes.push(Node::new(seat, codes));
        Ok(self.nodes.len() - 1)
    }

    fn judge(&mut self, state: &State) -> Result<Values> {
        if let Some(values) = self.game.evaluate(state, Effort::Quick)? {
            self.work += EVALUATION_WORK;
            let mut judged = [0.0; MAX_SEATS];
            for (judged, value) in judged.iter_mut().zip(values) {
                let slip = self.blur * self.noise.random_range(-1.0..1.0);
                *judged = (value as f32 + slip).clamp(-UNPROVED, UNPROVED);
            }
            return Ok(judged);
        }
        let (steps, winners) = self.game.playout(state, self.noise.random(), MAX_PLAYOUT_STEPS)?;
        self.work += STEP_WORK + u64::from(steps);
        Ok(winners.map_or([0.0; MAX_SEATS], |winners| self.ending(winners)))
    }

    fn ending(&self, winners: Seats) -> Values {
        std::array::from_fn(|seat| plain_value(winners, seat, self.game.seats()) as f32)
    }
}

/// What the node's best move leaves its seat, and so the other.
fn opposed(node: &Node) -> Values {
    let best = node.best_value();
    std::array::from_fn(|seat| if seat == node.seat { best } else { -best })
}
