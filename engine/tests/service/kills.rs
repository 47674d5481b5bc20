//! `kill -9` under load, again and again. Afterwards every log must agree with every answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tonic::Status;

use crate::retries::repeatable;
use crate::support::*;
use crate::{cubeless, identified, moves_in};

const KILLS: usize = 20;
const PLAYERS: usize = 8;
const MOVES_BETWEEN_KILLS: usize = 24;

on_every_store!(durable: no_answered_move_is_lost);

/// The engine of the moment, as a client that outlives it knows it.
#[derive(Clone)]
struct Line {
    /// The client, and whether to wind up.
    engine: watch::Receiver<(Client, bool)>,
    moves: Arc<AtomicUsize>,
    interrupted: Arc<AtomicUsize>,
}

impl Line {
    fn client(&mut self) -> Client {
        self.engine.borrow_and_update().0.clone()
    }

    fn winding_up(&self) -> bool {
        self.engine.borrow().1
    }

    async fn await_next_engine(&mut self, failure: Status) {
        assert_eq!(reason(&failure), "", "the engine refused a call: {failure}");
        in_time("the next engine", self.engine.changed()).await.unwrap();
    }

    async fn insist<C: Call + Clone>(&mut self, request: C) -> C::Reply {
        loop {
            match self.client().call(request.clone()).await {
                Ok(reply) => return reply,
                Err(failure) => {
                    self.interrupted.fetch_add(1, Ordering::Relaxed);
                    self.await_next_engine(failure).await;
                }
            }
        }
    }

    /// Follows a session to its end, across engines.
    async fn follow(mut self, table: Table) -> Vec<pb::WatchSessionResponse> {
        let mut seen = Vec::new();
        loop {
            let mut watch = self.insist(table.watch(&table.owner, Some(seen.len() as u64))).await;
            let failure = loop {
                match watch.try_next().await {
                    Ok(Some(message)) => seen.push(message),
                    Ok(None) => return seen,
                    Err(failure) => break failure,
                }
            };
            self.await_next_engine(failure).await;
        }
    }

    async fn play(&mut self, create: pb::CreateSessionRequest) -> Told {
        let table = Table::from(self.insist(repeatable(create)).await);
        let watcher = tokio::spawn(self.clone().follow(table.clone()));
        let (mut answers, mut moves) = (vec![table.created.clone()], Vec::new());
        while let Some(last) = answers.last().filter(|it| it.status() == pb::SessionStatus::Active)
        {
            let seat = to_move(last);
            if self.winding_up() {
                answers.extend(self.insist(table.resign(seat)).await.session);
                break;
            }
            let mine = self.insist(table.get(&table.tokens[seat])).await.session.unwrap();
            let text = view(&mine).legal_moves[0].clone();
            let after = self.insist(identified(table.submit(seat, &text))).await.session.unwrap();
            answers.extend([mine, after]);
            moves.push(text);
            self.moves.fetch_add(1, Ordering::Relaxed);
        }
        Told { table, moves, answers, streamed: watcher.await.unwrap() }
    }
}

/// All that the engines told the players of one session.
struct Told {
    table: Table,
    moves: Vec<String>,
    answers: Vec<pb::Session>,
    streamed: Vec<pb::WatchSessionResponse>,
}

impl Told {
    async fn compare_with_log(&self, client: &Client) {
        let Self { table, moves, answers, streamed } = self;
        let mut logs = Vec::new();
        for token in table.tokens.iter().chain([&table.owner]) {
            logs.push(client.watch(table, token, Some(0)).await.rest().await);
        }
        let owners = logs.last().unwrap();
        assert_eq!(&moves_in(owners), moves);
        assert_eq!(owners, streamed);
        for answer in answers {
            let log = answer.viewer_seat.map_or(owners, |seat| &logs[seat as usize]);
            assert_eq!(log[answer.version as usize - 1].session.as_ref(), Some(answer));
        }
    }
}

async fn no_answered_move_is_lost(store: TestStore) {
    let mut engine = store.launch().start();
    let (announce, announced) = watch::channel((engine.client(), false));
    let line = Line { engine: announced, moves: Arc::default(), interrupted: Arc::default() };
    let players: Vec<_> = (0..PLAYERS)
        .map(|player| {
            let mut line = line.clone();
            // Short games keep creates and endings in flight, and long ones dice.
            let create = if player % 2 == 0 { new_session(NOUGHTS) } else { cubeless() };
            tokio::spawn(async move {
                let mut sessions = Vec::new();
                while !line.winding_up() {
                    sessions.push(line.play(create.clone()).await);
                }
                sessions
            })
        })
        .collect();

    for kill in 1..=KILLS {
        let enough = line.moves.load(Ordering::Relaxed) + MOVES_BETWEEN_KILLS;
        eventually("play goes on", async || {
            assert!(!players.iter().any(JoinHandle::is_finished), "a player failed");
            line.moves.load(Ordering::Relaxed) >= enough
        })
        .await;
        engine.restart();
        announce.send_replace((engine.client(), kill == KILLS));
    }
    let mut sessions = Vec::new();
    for player in players {
        sessions.extend(player.await.unwrap());
    }
    assert!(line.interrupted.load(Ordering::Relaxed) >= KILLS, "the kills met no load");

    engine.restart();
    let client = engine.client();
    for told in &sessions {
        told.compare_with_log(&client).await;
    }
    let (mut stored, mut request) = (0, pb::ListSessionsRequest::default());
    loop {
        let page = client.call(request.clone()).await.unwrap();
        stored += page.sessions.len();
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            break;
        }
    }
    assert_eq!(stored, sessions.len(), "a retried create made a twin");
}
