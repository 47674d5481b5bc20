//! Two games of Werewolf whose roles differ, and whose public choices are alike, look the same to a
//! villager, a spectator and the owner: to the millisecond, and in all that the engine sends them.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::prelude::*;

use crate::observer::{Channel, Observer, Step, Times};
use crate::scripts::{WEREWOLF, hint};
use crate::support::*;
use crate::toolchain::*;
use crate::village::*;

/// Two sessions that are played in step. The engine deals their roles, and the seed decides the rest.
struct Pair<'a> {
    village: &'a Village,
    tables: [Table; 2],
    deals: [Vec<String>; 2],
    observers: [Observer<'a>; 2],
    /// The observer, who is a villager in both.
    villager: usize,
    living: Vec<usize>,
    random: StdRng,
}

/// What is public about one phase.
struct Plan {
    /// Who moves, in order. The others run out of time, or resign.
    movers: Vec<usize>,
    resigner: Option<usize>,
    victim: Option<usize>,
}

impl<'a> Pair<'a> {
    async fn deal(village: &'a Village, game: &str, seats: usize, seed: u64) -> Self {
        let initial = Some(prost_types::Duration { seconds: 600, nanos: 0 });
        let clock = (seed % 2 == 1).then(|| pb::ClockSettings { initial, ..Default::default() });
        let request = pb::CreateSessionRequest { clock, ..session_at(game, seats, "") };
        let first = village.deal(request.clone()).await;
        let (second, villager) = loop {
            let second = village.deal(request.clone()).await;
            let first_wolf = |deal: &[String]| deal.iter().position(|role| role == WOLF);
            let villager =
                (0..seats).find(|&it| first.1[it] == "Villager" && second.1[it] == "Villager");
            match villager {
                Some(seat) if first_wolf(&first.1) != first_wolf(&second.1) => {
                    break (second, seat);
                }
                _ => _ = village.call(second.0.abort()).await.unwrap(),
            }
        };
        let (tables, deals) = ([first.0, second.0], [first.1, second.1]);
        println!("seed {seed}, seen by seat {villager}: {deals:?}");
        let observers = [
            Observer::begin(village, tables[0].clone(), &[villager], Times::Compared).await,
            Observer::begin(village, tables[1].clone(), &[villager], Times::Compared).await,
        ];
        let (living, random) = ((0..seats).collect(), StdRng::seed_from_u64(seed));
        Self { village, tables, deals, observers, villager, living, random }
    }

    /// Plays a night, a day and a night. Returns the channels that tell the sessions apart.
    async fn leaks(mut self) -> BTreeSet<Channel> {
        for is_night in [true, false, true] {
            let plan = self.plan(is_night);
            let steps = if is_night { self.night(&plan) } else { self.day(&plan) };
            let (name, mut left) = (self.village.phase(&self.tables[0]).await, PHASE);
            for pair in steps.into_iter().chain(plan.resigner.map(|it| [it, it].map(Step::Resign)))
            {
                let pause = Duration::from_millis(self.random.random_range(1..100));
                self.village.clock.advance(pause);
                left -= pause;
                for (observer, step) in self.observers.iter_mut().zip(&pair) {
                    observer.act(step).await;
                }
            }
            self.village.clock.advance(left);
            for (observer, table) in self.observers.iter_mut().zip(&self.tables) {
                self.village.until_phase_is_not(table, &name).await;
                observer.observe().await;
            }
            self.living.retain(|&seat| ![plan.victim, plan.resigner].contains(&Some(seat)));
        }
        self.observers[0].differences(&self.observers[1])
    }

    fn wolves(&self, session: usize, seats: &[usize]) -> usize {
        seats.iter().filter(|&&seat| self.deals[session][seat] == WOLF).count()
    }

    /// Perhaps takes a seat out of `living`. A death shows the role, and the game's end shows them
    /// all. So the seat has the same role in both sessions, and the game goes on without it.
    fn doom(&mut self, living: &mut Vec<usize>, chance: f64) -> Option<usize> {
        let alike = living.iter().filter(|&&it| self.deals[0][it] == self.deals[1][it]);
        let seat = *alike.filter(|&&it| it != self.villager).choose(&mut self.random)?;
        let rest: Vec<usize> = living.iter().copied().filter(|&it| it != seat).collect();
        let goes_on = (1..rest.len().div_ceil(2)).contains(&self.wolves(0, &rest));
        (goes_on && self.random.random_bool(chance)).then(|| {
            *living = rest;
            seat
        })
    }

    fn plan(&mut self, is_night: bool) -> Plan {
        let mut survivors = self.living.clone();
        let resigner = self.doom(&mut survivors, 0.3);
        let mut movers = survivors.clone();
        movers.shuffle(&mut self.random);
        movers.truncate(movers.len() - self.random.random_range(0..2));
        let can_kill = (0..2).all(|session| self.wolves(session, &movers) > 0);
        let victim = self.doom(&mut survivors, 0.7);
        let victim = victim.filter(|&it| !is_night || can_kill && self.deals[0][it] != WOLF);
        Plan { movers, resigner, victim }
    }

    fn other_than(&mut self, excluded: &[Option<usize>]) -> usize {
        *self
            .living
            .iter()
            .filter(|&&it| !excluded.contains(&Some(it)))
            .choose(&mut self.random)
            .unwrap()
    }

    /// Each session has its own secret choices, which lead to the same news.
    fn night(&mut self, plan: &Plan) -> Vec<[Step; 2]> {
        let own = self.other_than(&[Some(self.villager)]);
        let [first, second] = [0, 1].map(|session| {
            let deal = self.deals[session].clone();
            let doctor = plan.movers.iter().copied().find(|&seat| deal[seat] == "Doctor");
            let guarded = self.other_than(&[doctor, plan.victim, plan.resigner]);
            // If nobody is to die, the werewolves run into the doctor, or else they pass.
            let prey = plan.victim.or(doctor.and(Some(guarded)).filter(|&it| deal[it] != WOLF));
            let step = |&seat: &usize| {
                let target = match deal[seat].as_str() {
                    WOLF => prey,
                    "Doctor" => Some(guarded),
                    _ if seat == self.villager => Some(own),
                    _ => Some(self.other_than(&[Some(seat)])),
                };
                Step::Move(seat, target.map_or("pass".into(), |it| format!("point {it}")))
            };
            plan.movers.iter().map(step).collect::<Vec<_>>()
        });
        first.into_iter().zip(second).map(Into::into).collect()
    }

    /// All of a day is public. Some talk before their vote, and some after it.
    fn day(&mut self, plan: &Plan) -> Vec<[Step; 2]> {
        let mut steps = Vec::new();
        for &seat in &plan.movers {
            let vote = plan.victim.filter(|&it| it != seat);
            let mut moves = vec![vote.map_or("pass".into(), |it| format!("vote {it}"))];
            if self.random.random_bool(0.3) {
                moves.insert(self.random.random_range(0..2), "say I am the seer".into());
            }
            steps.extend(
                moves.into_iter().map(|text| [text.clone(), text].map(|it| Step::Move(seat, it))),
            );
        }
        steps
    }
}

/// `TEST_SEEDS` asks for more seeds, which also reach the larger tables.
#[tokio::test]
async fn no_role_reaches_a_villager_a_spectator_or_the_owner() {
    let seeds = std::env::var("TEST_SEEDS").map_or(2, |it| it.parse().unwrap());
    for (seed, seats) in (0..seeds).zip([5, 8, 16, 6, 12, 7].into_iter().cycle()) {
        let village = Village::new().await;
        let leaks = Pair::deal(&village, WEREWOLF, seats, seed).await.leaks().await;
        assert_eq!(leaks, [].into(), "seed {seed}");
    }
}

#[tokio::test]
async fn a_variant_that_leaks_is_caught_on_the_channels_that_carry_the_leak() {
    use Channel::{Error, Event, Export, Replay, Reply, Summary};
    let cases = [
        (
            "told",
            "tellMove: (state, seat) => isWolf(state.players[seat]) ? 'kill' : 'point'",
            &[Event, Replay, Export][..],
        ),
        ("error", "whyNot: (state) => `beware of ${state.players.findIndex(isWolf)}`", &[Error]),
        (
            "deadline",
            "phase: (state) => ({
                ...game.phase(state), seconds: 19 - state.players.findIndex(isWolf) })",
            &[Reply, Event, Summary],
        ),
        // After the deal come as many hidden draws as the number of the werewolf's seat.
        (
            "version",
            "turn: (state) => state.players[0].role && state.extra > 0 ? { chance: 2 } : game.turn(state),
             chance(state, outcome) {
                if (state.players[0].role) return void state.extra--;
                game.chance(state, outcome);
                state.extra = state.players.findIndex(isWolf);
             }",
            &[Reply, Event, Export, Summary],
        ),
    ];
    let village = Village::with_variants(&cases.map(|(id, members, _)| (id, members))).await;
    for (id, _, expected) in cases {
        let leaks = Pair::deal(&village, id, 5, 0).await.leaks().await;
        assert!(expected.iter().all(|channel| leaks.contains(channel)), "{id}: {leaks:?}");
    }
}

/// A hint is random, so two of them cannot be compared. The set of all hints can.
#[tokio::test]
async fn a_villagers_hints_suspect_every_seat_unless_the_game_leaks() {
    let leaky = "sample() {}, advise: (state) => moveAt(state, state.players.findIndex(isWolf))";
    let village = Village::with_variants(&[("hinting", leaky)]).await;
    for (game, suspects) in [(WEREWOLF, 4), ("hinting", 1)] {
        let (table, roles) = village.deal(session_at(game, 5, "")).await;
        let [wolf, villager] = [WOLF, "Villager"].map(|role| seat_of(&roles, role));
        village.submit(table.submit(wolf, &format!("point {villager}"))).await.unwrap();
        let mut hints = BTreeSet::new();
        // Fair hints would leave out a seat once in two billion runs.
        for _ in 0..80 {
            hints.insert(hint(&village, &table, villager).await);
        }
        assert_eq!(hints.len(), suspects, "{game}: {hints:?}");
    }
}
