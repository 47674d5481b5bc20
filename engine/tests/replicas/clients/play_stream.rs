//! One `Play` stream that all the clients of a replica share. It opens again after it breaks.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::stream;
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tonic::Status;

use super::fleet::refusal;
use crate::checker::Outcome;
use crate::support::pb::play_call::Call;
use crate::support::pb::play_item::Item;
use crate::support::{Client, pb};

pub struct PlayStream {
    client: Client,
    link: Arc<Mutex<Link>>,
}

#[derive(Default)]
struct Link {
    /// `None` while no stream is open.
    calls: Option<UnboundedSender<pb::PlayCall>>,
    listeners: HashMap<u64, UnboundedSender<Box<Item>>>,
    last_tag: u64,
}

/// The items about one call.
pub struct Items {
    tag: u64,
    items: UnboundedReceiver<Box<Item>>,
    link: Arc<Mutex<Link>>,
}

impl PlayStream {
    pub fn new(client: Client) -> Self {
        Self { client, link: Arc::default() }
    }

    pub fn send(&self, call: Call) -> Items {
        let (listener, items) = unbounded_channel();
        let mut link = self.link.lock();
        link.last_tag += 1;
        let tag = link.last_tag;
        link.listeners.insert(tag, listener);
        let calls = link.calls.get_or_insert_with(|| self.open());
        _ = calls.send(pb::PlayCall { tag, call: Some(call) });
        Items { tag, items, link: self.link.clone() }
    }

    fn open(&self) -> UnboundedSender<pb::PlayCall> {
        let (sender, calls) = unbounded_channel();
        let (client, link) = (self.client.clone(), self.link.clone());
        tokio::spawn(async move {
            _ = carry(client, calls, &link).await;
            let mut link = link.lock();
            link.calls = None;
            link.listeners.clear();
        });
        sender
    }
}

async fn carry(
    client: Client,
    calls: UnboundedReceiver<pb::PlayCall>,
    link: &Mutex<Link>,
) -> Result<(), Status> {
    let requests = stream::unfold(calls, |mut queue| async {
        let mut calls = Vec::new();
        let count = queue.recv_many(&mut calls, 256).await;
        (count > 0).then_some((pb::PlayRequest { calls }, queue))
    });
    let mut responses = client.sessions().play(client.request(requests)).await?.into_inner();
    while let Some(response) = responses.message().await? {
        let mut link = link.lock();
        for pb::PlayItem { tag, item } in response.items {
            let item = Box::new(item.expect("the item is of a known kind"));
            let listener = match *item {
                Item::Watched(_) => link.listeners.get(&tag).cloned(),
                _ => link.listeners.remove(&tag),
            };
            _ = listener.map(|listener| listener.send(item));
        }
    }
    Ok(())
}

impl Items {
    pub async fn next(&mut self) -> Result<Item, Outcome> {
        match *self.items.recv().await.ok_or(Outcome::Unknown)? {
            Item::Refused(refused) => Err(refusal(refused.code.into(), refused.reason)),
            item => Ok(item),
        }
    }
}

impl Drop for Items {
    fn drop(&mut self) {
        let mut link = self.link.lock();
        if let (Some(_), Some(calls)) = (link.listeners.remove(&self.tag), &link.calls) {
            let call = Some(Call::Unwatch(pb::Unwatch {}));
            _ = calls.send(pb::PlayCall { tag: self.tag, call });
        }
    }
}
