//! Plays a script in one session, and records everything that some viewers can see of it.

use std::collections::BTreeSet;
use std::fmt::Debug;

use serde_json::Value;

use crate::support::*;

#[derive(Clone, Debug)]
pub enum Step {
    Move(usize, String),
    Resign(usize),
    /// The owner pauses, hands this seat to someone else, and resumes.
    Replace(usize),
}

/// A way for something to reach a viewer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Reply,
    Event,
    Replay,
    Error,
    Export,
    Summary,
}

/// Whether the times in two sessions must agree. They can, if the test moves the engine's clock.
#[derive(Clone, Copy, PartialEq)]
pub enum Times {
    Ignored,
    Compared,
}

pub struct Observer<'a> {
    client: &'a Client,
    table: Table,
    times: Times,
    viewers: Vec<Viewer>,
    observations: Vec<(Channel, String)>,
}

struct Viewer {
    seat: Option<usize>,
    token: String,
    stream: Watch,
}

impl<'a> Observer<'a> {
    /// Starts observing as each of these seats, as the owner and as a spectator.
    pub async fn begin(client: &'a Client, table: Table, seats: &[usize], times: Times) -> Self {
        let seated = seats.iter().map(|&seat| (Some(seat), table.tokens[seat].clone()));
        let mut viewers = Vec::new();
        for (seat, token) in seated.chain([(None, table.owner.clone()), (None, String::new())]) {
            let request = watch(&table, &token, None);
            viewers.push(Viewer { seat, token, stream: client.call(request).await.unwrap() });
        }
        let mut observer = Self { client, table, times, viewers, observations: Vec::new() };
        observer.record(Channel::Reply, observer.table.created.clone());
        observer.observe().await;
        observer
    }

    pub async fn play(&mut self, step: &Step) {
        self.act(step).await;
        self.observe().await;
    }

    /// Takes a step, and leaves its events for the next call of `observe`.
    pub async fn act(&mut self, step: &Step) {
        let (seat, reply) = match step {
            Step::Move(seat, text) => {
                let mut request = self.table.submit(*seat, text);
                (request.include_text, request.include_scene) = (true, true);
                (*seat, self.client.call(request).await.unwrap().session)
            }
            Step::Resign(seat) => {
                (*seat, self.client.call(self.table.resign(*seat)).await.unwrap().session)
            }
            &Step::Replace(seat) => {
                let paused = self.client.call(self.table.pause()).await.unwrap().session;
                let replace = self.table.replace(seat as u32, "Cy");
                let replaced = self.client.call(replace).await.unwrap();
                self.table.tokens[seat] = replaced.seat_token;
                let resumed = self.client.call(self.table.resume()).await.unwrap().session;
                [paused, replaced.session]
                    .into_iter()
                    .for_each(|it| self.record(Channel::Reply, it));
                (seat, resumed)
            }
        };
        if self.viewers.iter().any(|viewer| viewer.seat == Some(seat)) {
            self.record(Channel::Reply, reply);
        }
    }

    /// The channels by which the viewers could tell the two sessions apart.
    pub fn differences(&self, other: &Self) -> BTreeSet<Channel> {
        assert_eq!(self.observations.len(), other.observations.len());
        let mut channels = BTreeSet::new();
        for ((channel, own), (_, other)) in self.observations.iter().zip(&other.observations) {
            if own != other && channels.insert(*channel) {
                println!("{channel:?} differs:\n{own}\n{other}");
            }
        }
        channels
    }

    pub async fn observe(&mut self) {
        let (client, table) = (self.client, self.table.clone());
        let listed = client.call(pb::ListSessionsRequest::default()).await.unwrap().sessions;
        self.record(Channel::Summary, listed.iter().find(|it| it.id == table.id).unwrap());
        for index in 0..self.viewers.len() {
            let token = self.viewers[index].token.clone();
            let get = pb::GetSessionRequest {
                include_text: true,
                include_scene: true,
                ..table.get(&token)
            };
            let session = client.call(get).await.unwrap().session.unwrap();
            let head = session.version;
            self.record(Channel::Reply, session);

            let events = self.viewers[index].stream.until(head).await;
            self.record(Channel::Event, events);
            let replay = watch(&table, &token, Some(0));
            self.record(Channel::Replay, client.call(replay).await.unwrap().until(head).await);
            self.provoke_errors(&token, head).await;
            let mut record = export(client, &table, &token).await;
            remove_unique_fields(&mut record, self.times);
            self.record(Channel::Export, record);
        }
    }

    async fn provoke_errors(&mut self, token: &str, head: u64) {
        // The first move is unreadable in every game, the second is illegal in liar's dice, and the
        // third has a stale version.
        for (text, expected_version) in [("nonsense", None), ("99x6", None), ("rock", Some(1))] {
            let (seat_token, request) = (token.into(), self.table.submit(0, text));
            let request = pb::SubmitMoveRequest { seat_token, expected_version, ..request };
            self.record_refusal(self.client.call(request).await);
        }
        self.record_refusal(self.client.call(self.table.watch(token, Some(head + 1))).await);
    }

    fn record_refusal(&mut self, outcome: Result<impl Debug, tonic::Status>) {
        let status = outcome.unwrap_err();
        self.record(Channel::Error, (status.code(), reason(&status), status.message()));
    }

    /// Records something seen, without what differs between any two sessions: the id, the dice
    /// commitment, and perhaps the times.
    fn record(&mut self, channel: Channel, seen: impl Debug) {
        let text = format!("{seen:?}").replace(&self.table.id, "");
        let mut text = remove_spans(&text, "dice_commitment: [", ']');
        if self.times == Times::Ignored {
            text = remove_spans(&text, "Timestamp {", '}');
        }
        self.observations.push((channel, text));
    }
}

fn watch(table: &Table, token: &str, after_version: Option<u64>) -> pb::WatchSessionRequest {
    let request = table.watch(token, after_version);
    pb::WatchSessionRequest { include_text: true, include_scene: true, ..request }
}

/// Removes every span of the text that starts with `from` and ends with `to`.
fn remove_spans(text: &str, from: &str, to: char) -> String {
    let mut parts = text.split(from);
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |kept, part| kept + part.split_once(to).unwrap().1)
}

pub async fn export(client: &Client, table: &Table, token: &str) -> Value {
    let (session_id, seat_token) = (table.id.clone(), token.into());
    let request =
        pb::ExportSessionRequest { session_id, seat_token, format: "json".into(), as_seat: None };
    serde_json::from_slice(&client.call(request).await.unwrap().data).unwrap()
}

/// Removes the fields that differ between any two sessions. An event's `check` is one of them,
/// because it is a hash that covers the id and the times.
fn remove_unique_fields(json: &mut Value, times: Times) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(|it| remove_unique_fields(it, times)),
        Value::Object(members) => {
            members.retain(|name, _| match name.as_str() {
                "dice_commitment" | "check" => false,
                "time" => times == Times::Compared,
                _ => true,
            });
            members.values_mut().for_each(|it| remove_unique_fields(it, times));
        }
        _ => {}
    }
}
