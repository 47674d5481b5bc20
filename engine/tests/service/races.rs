//! Calls that arrive at once, each on its own connection.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use tonic::Code::FailedPrecondition;
use tonic::Status;

use crate::retries::{count_listed, repeatable_create};
use crate::support::*;
use crate::{moves_in, with_request_id};

const RACERS: usize = 8;
const ROUNDS: usize = 5;

on_every_store!(
    players_who_join_at_once_get_different_seats,
    of_racing_moves_one_is_played,
    retries_that_race_their_original_all_get_its_answer,
);

struct Racers(Vec<Client>);

impl Racers {
    fn new(engine: &InProcess) -> Self {
        Self((0..RACERS).map(|_| engine.client()).collect())
    }

    async fn send<C: Call>(&self, request: impl Fn(usize) -> C) -> Vec<Result<C::Reply, Status>> {
        join_all(self.0.iter().enumerate().map(|(racer, client)| client.call(request(racer)))).await
    }

    /// Sends the same request from every client, checks that all get the same reply, and returns
    /// it.
    async fn repeat<C: Call<Reply: PartialEq> + Clone>(&self, request: C) -> C::Reply {
        let answers = self.send(|_| request.clone()).await;
        let mut answers: Vec<_> = answers.into_iter().map(Result::unwrap).collect();
        answers.dedup();
        assert_eq!(answers.len(), 1, "{answers:#?}");
        answers.remove(0)
    }
}

/// Returns each successful reply with its client's index. Every other call must have been refused
/// with the reason `why`.
fn winners<T: std::fmt::Debug>(outcomes: Vec<Result<T, Status>>, why: &str) -> Vec<(usize, T)> {
    let (won, lost): (Vec<_>, Vec<_>) =
        outcomes.into_iter().enumerate().partition(|(_, outcome)| outcome.is_ok());
    for (_, outcome) in lost {
        assert_refused(outcome, FailedPrecondition, why);
    }
    won.into_iter().map(|(racer, outcome)| (racer, outcome.unwrap())).collect()
}

async fn players_who_join_at_once_get_different_seats(store: TestStore) {
    let engine = store.serve().await;
    let racers = Racers::new(&engine);
    for _ in 0..ROUNDS {
        let table = engine.create(open_seats(NOUGHTS, &[true, true])).await;
        let seated =
            winners(racers.send(|racer| table.join(&racer.to_string())).await, "TABLE_FULL");
        let seats: BTreeSet<u32> = seated.iter().map(|(_, joined)| joined.seat).collect();
        assert_eq!((seated.len(), seats), (2, [0, 1].into()));
        for (racer, joined) in seated {
            let session = engine.get(&table, &joined.seat_token).await;
            assert_eq!(session.viewer_seat, Some(joined.seat));
            assert_eq!(session.seats[joined.seat as usize].name, racer.to_string());
        }
    }
}

async fn of_racing_moves_one_is_played(store: TestStore) {
    let engine = store.serve().await;
    let racers = Racers::new(&engine);
    let squares = ["a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2"];
    for _ in 0..ROUNDS {
        let table = engine.start(NOUGHTS).await;
        let outcomes = racers.send(|racer| with_request_id(table.submit(0, squares[racer]))).await;
        let played: Vec<_> =
            winners(outcomes, "NOT_YOUR_TURN").iter().map(|&(racer, _)| squares[racer]).collect();
        assert_eq!(played.len(), 1);
        assert_eq!(moves_in(&engine.history(&table, &table.owner).await), played);
    }
}

async fn retries_that_race_their_original_all_get_its_answer(store: TestStore) {
    let engine = store.serve().await;
    let racers = Racers::new(&engine);
    for _ in 0..ROUNDS {
        let create = repeatable_create(open_seats(NOUGHTS, &[false, true]));
        let mut table = Table::from(racers.repeat(create).await);
        assert_eq!(count_listed(&engine).await, 1);
        let join = pb::JoinSessionRequest { request_id: unique_id(), ..table.join("Bob") };
        table.tokens[1] = racers.repeat(join).await.seat_token;
        for (number, text) in QUICK_WIN.into_iter().enumerate() {
            racers.repeat(with_request_id(table.submit(number % 2, text))).await;
        }
        assert_eq!(moves_in(&engine.history(&table, &table.owner).await), QUICK_WIN);
        racers.repeat(table.delete()).await;
    }
}
