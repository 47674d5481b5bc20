//! One `Play` stream that all the clients of a replica share. It opens again after it breaks.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::stream;
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tonic::Status;

use crate::checker::Outcome;
use crate::support::pb::play_call::Call;
use crate::support::pb::play_item::Item;
use crate::support::{Client, pb};

pub struct PlayStream {
    client: Client,
    state: Arc<Mutex<StreamState>>,
}

#[derive(Default)]
struct StreamState {
    /// `None` while no stream is open.
    calls: Option<UnboundedSender<pb::PlayCall>>,
    listeners: HashMap<u64, UnboundedSender<Box<Item>>>,
    last_tag: u64,
}

/// The stream's replies to one call.
pub struct Items {
    tag: u64,
    items: UnboundedReceiver<Box<Item>>,
    state: Arc<Mutex<StreamState>>,
}

impl PlayStream {
    pub fn new(client: Client) -> Self {
        Self { client, state: Arc::default() }
    }

    pub fn send(&self, call: Call) -> Items {
        let (listener, items) = unbounded_channel();
        let mut state = self.state.lock();
        state.last_tag += 1;
        let tag = state.last_tag;
        state.listeners.insert(tag, listener);
        let calls = state.calls.get_or_insert_with(|| self.open());
        _ = calls.send(pb::PlayCall { tag, call: Some(call) });
        Items { tag, items, state: self.state.clone() }
    }

    fn open(&self) -> UnboundedSender<pb::PlayCall> {
        let (sender, calls) = unbounded_channel();
        let (client, state) = (self.client.clone(), self.state.clone());
        tokio::spawn(async move {
            _ = run_stream(client, calls, &state).await;
            let mut state = state.lock();
            state.calls = None;
            state.listeners.clear();
        });
        sender
    }
}

async fn run_stream(
    client: Client,
    calls: UnboundedReceiver<pb::PlayCall>,
    state: &Mutex<StreamState>,
) -> Result<(), Status> {
    let requests = stream::unfold(calls, |mut queue| async {
        let mut calls = Vec::new();
        let count = queue.recv_many(&mut calls, 256).await;
        (count > 0).then_some((pb::PlayRequest { calls }, queue))
    });
    let mut responses = client.sessions().play(client.request(requests)).await?.into_inner();
    while let Some(response) = responses.message().await? {
        let mut state = state.lock();
        for pb::PlayItem { tag, item } in response.items {
            let item = Box::new(item.expect("the item is of a known kind"));
            let listener = match *item {
                Item::Watched(_) => state.listeners.get(&tag).cloned(),
                _ => state.listeners.remove(&tag),
            };
            _ = listener.map(|listener| listener.send(item));
        }
    }
    Ok(())
}

impl Items {
    pub async fn next(&mut self) -> Result<Item, Outcome> {
        match *self.items.recv().await.ok_or(Outcome::Unknown)? {
            Item::Refused(refused) => Err(Outcome::refused(refused.code.into(), refused.reason)),
            item => Ok(item),
        }
    }
}

impl Drop for Items {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        if let (Some(_), Some(calls)) = (state.listeners.remove(&self.tag), &state.calls) {
            let call = Some(Call::Unwatch(pb::Unwatch {}));
            _ = calls.send(pb::PlayCall { tag: self.tag, call });
        }
    }
}
