//! `Play`: many calls and watches over one stream.
//!
//! A task of its own drives them, so that a client that stops reading holds up nothing but its
//! own answers: each call then waits at the queue, with its work done.

use std::collections::HashMap;

use futures_util::future::{AbortHandle, BoxFuture, abortable};
use futures_util::stream::{self, FuturesUnordered};
use futures_util::{FutureExt, Stream, StreamExt};
use parlor_proto::v1::{self as pb, play_call::Call, play_item::Item};
use prost::Message;
use tokio::sync::{mpsc, oneshot};
use tonic::{Request, Status, Streaming};

use super::{Sessions, input, status};
use crate::admission::Pass;
use crate::caller::Caller;
use crate::error::{Reason, Result};

/// With this many calls unanswered, the stream is not read further.
const MAX_CALLS_UNDER_WAY: usize = 1024;
const MAX_CALLS_IN_A_MESSAGE: usize = 10_000;
const QUEUED_ITEMS: usize = 512;

/// A message takes no more items once it is this large, which keeps it within a client's limit.
const FULL_MESSAGE_BYTES: usize = 256 * 1024;

type Queue = mpsc::Sender<Box<pb::PlayItem>>;

pub fn open(
    api: Sessions,
    request: Request<Streaming<pb::PlayRequest>>,
) -> impl Stream<Item = Result<pb::PlayResponse, Status>> {
    let pass = request.extensions().get().cloned();
    let (caller, requests) = input::open(request);
    let (queue, items) = mpsc::channel(QUEUED_ITEMS);
    let (report, ending) = oneshot::channel();
    tokio::spawn(async move {
        let link = Link { api, caller, pass, queue };
        _ = report.send(link.serve(requests).await);
    });
    let messages = stream::unfold(items, |mut items| async {
        let message = next_message(&mut items).await?;
        Some((Ok(message), items))
    });
    messages.chain(stream::once(ending).filter_map(async |ending| ending.ok()?.err().map(Err)))
}

async fn next_message(queue: &mut mpsc::Receiver<Box<pb::PlayItem>>) -> Option<pb::PlayResponse> {
    let mut next = Some(queue.recv().await?);
    let (mut items, mut bytes) = (Vec::with_capacity(queue.len() + 1), 0);
    while let Some(item) = next {
        bytes += item.encoded_len();
        items.push(*item);
        next = if bytes < FULL_MESSAGE_BYTES { queue.try_recv().ok() } else { None };
    }
    Some(pb::PlayResponse { items })
}

struct Link {
    api: Sessions,
    caller: Caller,
    pass: Option<Pass>,
    queue: Queue,
}

impl Link {
    async fn serve(&self, mut requests: Streaming<pb::PlayRequest>) -> Result<(), Status> {
        let mut calls: FuturesUnordered<BoxFuture<'_, ()>> = FuturesUnordered::new();
        let mut watches = FuturesUnordered::new();
        let mut by_tag: HashMap<u64, AbortHandle> = HashMap::new();
        let mut unread = Vec::new().into_iter();
        // Set once no more requests are to be read.
        let mut ending: Option<Result<(), Status>> = None;
        let (stopping, closed) = (self.api.hub.stopping(), self.queue.closed());
        tokio::pin!(stopping, closed);
        loop {
            while calls.len() < MAX_CALLS_UNDER_WAY
                && let Some(pb::PlayCall { tag, call }) = unread.next()
            {
                match call {
                    Some(Call::Unwatch(_)) => {
                        by_tag.get(&tag).into_iter().for_each(AbortHandle::abort)
                    }
                    Some(Call::Watch(request)) if !by_tag.contains_key(&tag) => {
                        let (begin, begun) = oneshot::channel();
                        let (watch, handle) = abortable(self.follow(tag, begun));
                        by_tag.insert(tag, handle);
                        watches.push(watch.map(move |end| (tag, end.unwrap_or(Ok(())))));
                        let beginning = self.admitted(|caller| self.api.watch(caller, request));
                        calls.push(beginning.map(|it| drop(begin.send(it.map(Box::new)))).boxed());
                    }
                    Some(Call::Create(request)) => {
                        let created = self.admitted(|caller| self.api.create(caller, request));
                        calls.push(self.answer(tag, created, Item::Created).boxed());
                    }
                    Some(Call::Move(request)) => {
                        let moved = self.admitted(|caller| self.api.submit(caller, request));
                        calls.push(self.answer(tag, moved, Item::Moved).boxed());
                    }
                    Some(Call::Watch(_)) => calls.push(self.refuse(tag, "a watch has this tag")),
                    None => calls.push(self.refuse(tag, "the call is of no kind that is known")),
                }
            }
            let is_idle = calls.is_empty() && unread.len() == 0;
            match ending {
                Some(Ok(())) if is_idle && watches.is_empty() => return Ok(()),
                Some(Err(status)) if is_idle => return Err(status),
                _ => {}
            }
            tokio::select! {
                biased;
                Some(()) = calls.next() => {}
                Some((tag, end)) = watches.next() => {
                    by_tag.remove(&tag);
                    let ended = |()| Item::WatchEnded(pb::WatchEnded {});
                    calls.push(self.answer(tag, std::future::ready(end), ended).boxed());
                }
                () = &mut closed => return Ok(()),
                refusal = &mut stopping, if !matches!(ending, Some(Err(_))) => {
                    ending = Some(Err(refusal.into()));
                }
                request = requests.message(), if ending.is_none() && unread.len() == 0 => {
                    match request {
                        Ok(Some(request)) if request.calls.len() > MAX_CALLS_IN_A_MESSAGE => {
                            let why = format!("a message may have {MAX_CALLS_IN_A_MESSAGE} calls");
                            ending = Some(Err(Reason::LimitExceeded.because(why).into()));
                        }
                        Ok(Some(request)) => unread = request.calls.into_iter(),
                        end => ending = Some(end.map(drop)),
                    }
                }
            }
        }
    }

    /// Each call counts against the caller's limits as a single one would.
    async fn admitted<T, F: Future<Output = Result<T>>>(
        &self,
        call: impl FnOnce(Caller) -> F,
    ) -> Result<T> {
        let _permit = self.pass.as_ref().map(Pass::admit).transpose()?;
        call(self.caller.clone()).await
    }

    async fn answer<T>(
        &self,
        tag: u64,
        call: impl Future<Output = Result<T>>,
        item: impl FnOnce(T) -> Item,
    ) {
        let item = call.await.map_or_else(|refusal| Item::Refused(status::item(refusal)), item);
        let item = Box::new(pb::PlayItem { tag, item: Some(item) });
        _ = self.queue.send(item).await;
    }

    fn refuse(&self, tag: u64, why: &str) -> BoxFuture<'_, ()> {
        let refusal = std::future::ready(Err(Reason::InvalidField.because(why)));
        self.answer(tag, refusal, |item| item).boxed()
    }

    /// Beginning a watch counts as a call, and takes more room than following it does.
    async fn follow(
        &self,
        tag: u64,
        begun: oneshot::Receiver<Result<Box<super::shared::Watcher>>>,
    ) -> Result<()> {
        let Ok(watcher) = begun.await else { return Ok(()) };
        let mut watcher = watcher?;
        while let Some(step) = watcher.next().await? {
            let Ok(place) = self.queue.reserve().await else { break };
            let item = Some(Item::Watched(watcher.show(step).await));
            place.send(Box::new(pb::PlayItem { tag, item }));
        }
        Ok(())
    }
}
