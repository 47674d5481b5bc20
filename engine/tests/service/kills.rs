//! Kills the engine repeatedly under load, and checks that the stored logs agree with every reply.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tonic::Status;

use crate::retries::repeatable_create;
use crate::support::*;
use crate::{cubeless, moves_in, with_request_id};

const KILLS: usize = 20;
const PLAYERS: usize = 8;
const MOVES_BETWEEN_KILLS: usize = 24;

on_every_store!(durable: no_answered_move_is_lost);

/// A client that switches to the new engine after each restart.
#[derive(Clone)]
struct ReconnectingClient {
    /// A client of the current engine, and whether the players should stop.
    engine: watch::Receiver<(Client, bool)>,
    moves: Arc<AtomicUsize>,
    interrupted: Arc<AtomicUsize>,
}

impl ReconnectingClient {
    fn client(&mut self) -> Client {
        self.engine.borrow_and_update().0.clone()
    }

    fn is_stopping(&self) -> bool {
        self.engine.borrow().1
    }

    async fn await_next_engine(&mut self, failure: Status) {
        assert_eq!(reason(&failure), "", "the engine refused a call: {failure}");
        in_time("the next engine", self.engine.changed()).await.unwrap();
    }

    /// Repeats a call on each new engine until it is answered.
    async fn call_with_retries<C: Call + Clone>(&mut self, request: C) -> C::Reply {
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
            let mut watch =
                self.call_with_retries(table.watch(&table.owner, Some(seen.len() as u64))).await;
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

    async fn play(&mut self, create: pb::CreateSessionRequest) -> SessionReplies {
        let table = Table::from(self.call_with_retries(repeatable_create(create)).await);
        let watcher = tokio::spawn(self.clone().follow(table.clone()));
        let (mut answers, mut moves) = (vec![table.created.clone()], Vec::new());
        while let Some(last) = answers.last().filter(|it| it.status() == pb::SessionStatus::Active)
        {
            let seat = to_move(last);
            if self.is_stopping() {
                answers.extend(self.call_with_retries(table.resign(seat)).await.session);
                break;
            }
            let mine =
                self.call_with_retries(table.get(&table.tokens[seat])).await.session.unwrap();
            let text = view(&mine).legal_moves[0].clone();
            let after = self
                .call_with_retries(with_request_id(table.submit(seat, &text)))
                .await
                .session
                .unwrap();
            answers.extend([mine, after]);
            moves.push(text);
            self.moves.fetch_add(1, Ordering::Relaxed);
        }
        SessionReplies { table, moves, answers, streamed: watcher.await.unwrap() }
    }
}

/// Everything that the players and the watcher of one session received.
struct SessionReplies {
    table: Table,
    moves: Vec<String>,
    answers: Vec<pb::Session>,
    streamed: Vec<pb::WatchSessionResponse>,
}

impl SessionReplies {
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
    let reconnecting = ReconnectingClient {
        engine: announced,
        moves: Arc::default(),
        interrupted: Arc::default(),
    };
    let players: Vec<_> = (0..PLAYERS)
        .map(|player| {
            let mut reconnecting = reconnecting.clone();
            // Short games keep creates and endings in flight, and backgammon keeps dice rolls in
            // flight.
            let create = if player % 2 == 0 { new_session(NOUGHTS) } else { cubeless() };
            tokio::spawn(async move {
                let mut sessions = Vec::new();
                while !reconnecting.is_stopping() {
                    sessions.push(reconnecting.play(create.clone()).await);
                }
                sessions
            })
        })
        .collect();

    for kill in 1..=KILLS {
        let enough = reconnecting.moves.load(Ordering::Relaxed) + MOVES_BETWEEN_KILLS;
        eventually("play goes on", async || {
            assert!(!players.iter().any(JoinHandle::is_finished), "a player failed");
            reconnecting.moves.load(Ordering::Relaxed) >= enough
        })
        .await;
        engine.restart();
        announce.send_replace((engine.client(), kill == KILLS));
    }
    let mut sessions = Vec::new();
    for player in players {
        sessions.extend(player.await.unwrap());
    }
    assert!(reconnecting.interrupted.load(Ordering::Relaxed) >= KILLS, "the kills met no load");

    engine.restart();
    let client = engine.client();
    for replies in &sessions {
        replies.compare_with_log(&client).await;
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
