//! `Play`: many calls and watches over one stream.
//!
//! A task of its own drives them, so that a client that stops reading holds up nothing but its
//! own answers: each call then waits at the outbox, with its work done.

use std::collections::HashMap;

use futures_util::future::{AbortHandle, BoxFuture, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, Stream, StreamExt};
use parlor_proto::v1::{self as pb, play_call::Call};
use tokio::sync::oneshot;
use tonic::{Request, Status, Streaming};

use super::outbox::{Outbox, outbox};
use super::shared::Watcher;
use super::wire::{Encoded, fields};
use super::{Sessions, input, status};
use crate::admission::{Pass, Permit};
use crate::caller::Caller;
use crate::error::{Reason, Refusal, Result};

/// With this many calls unanswered, the stream is not read further.
const MAX_CALLS_UNDER_WAY: usize = 1024;
const MAX_CALLS_IN_A_MESSAGE: usize = 10_000;

type Begun = Result<Box<Watcher>>;

pub fn open(
    api: Sessions,
    request: Request<Streaming<pb::PlayRequest>>,
) -> impl Stream<Item = Result<Encoded<pb::PlayResponse>, Status>> {
    let pass = request.extensions().get().cloned();
    let (caller, requests) = input::open(request);
    let (outbox, messages) = outbox();
    tokio::spawn(async move {
        let link = Link { api, caller, pass, outbox };
        link.outbox.end(link.serve(requests).await);
    });
    messages
}

struct Link {
    api: Sessions,
    caller: Caller,
    pass: Option<Pass>,
    outbox: Outbox,
}

impl Link {
    async fn serve(&self, mut requests: Streaming<pb::PlayRequest>) -> Result<(), Status> {
        let mut calls: FuturesUnordered<BoxFuture<'_, ()>> = FuturesUnordered::new();
        let mut watches = FuturesUnordered::new();
        let mut by_tag: HashMap<u64, AbortHandle> = HashMap::new();
        let mut unread = Vec::new().into_iter();
        // Set once no more requests are to be read.
        let mut ending: Option<Result<(), Status>> = None;
        let (stopping, abandoned) = (self.api.hub.stopping(), self.outbox.abandoned());
        tokio::pin!(stopping, abandoned);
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
                        calls.push(self.watch(request, begin).boxed());
                    }
                    Some(Call::Create(request)) => calls.push(self.create(tag, request).boxed()),
                    Some(Call::Move(request)) => calls.push(self.submit(tag, request).boxed()),
                    Some(Call::Watch(_)) => calls.push(self.invalid(tag, "a watch has this tag")),
                    None => calls.push(self.invalid(tag, "the call is of no kind that is known")),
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
                    calls.push(self.end_watch(tag, end).boxed());
                }
                () = &mut abandoned => {
                    // A write must not stop halfway, or memory would miss what the store has.
                    drop(watches);
                    calls.count().await;
                    return Ok(());
                }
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
    fn admit(&self) -> Result<Option<Permit>> {
        self.pass.as_ref().map(Pass::admit).transpose()
    }

    async fn create(&self, tag: u64, request: pb::CreateSessionRequest) {
        let created = match self.admit() {
            Ok(_permit) => self.api.create(self.caller.clone(), request).await,
            Err(refusal) => Err(refusal),
        };
        match created {
            Ok(it) => {
                self.outbox.send(fields::<pb::PlayItem>(|out| out.tag(tag).created(it))).await
            }
            Err(refusal) => self.refuse(tag, refusal).await,
        }
    }

    async fn submit(&self, tag: u64, request: pb::SubmitMoveRequest) {
        let moved = match self.admit() {
            Ok(_permit) => self.api.submit(self.caller.clone(), request).await,
            Err(refusal) => Err(refusal),
        };
        match moved {
            Ok(it) => self.outbox.send(fields::<pb::PlayItem>(|out| out.tag(tag).moved(it))).await,
            Err(refusal) => self.refuse(tag, refusal).await,
        }
    }

    /// Beginning a watch counts as a call, and takes more room than following it does.
    async fn watch(&self, request: pb::WatchSessionRequest, begin: oneshot::Sender<Begun>) {
        _ = begin.send(match self.admit() {
            Ok(_permit) => self.api.watch(self.caller.clone(), request).await.map(Box::new),
            Err(refusal) => Err(refusal),
        });
    }

    async fn follow(&self, tag: u64, begun: oneshot::Receiver<Begun>) -> Result<()> {
        let Ok(watcher) = begun.await else { return Ok(()) };
        let mut watcher = watcher?;
        while let Some(step) = watcher.next().await? {
            self.outbox.send(fields::<pb::PlayItem>(move |out| out.tag(tag).watched(step))).await;
        }
        Ok(())
    }

    async fn end_watch(&self, tag: u64, end: Result<()>) {
        let ended = fields::<pb::PlayItem>(|out| out.tag(tag).watch_ended(&pb::WatchEnded {}));
        match end {
            Ok(()) => self.outbox.send(ended).await,
            Err(refusal) => self.refuse(tag, refusal).await,
        }
    }

    async fn refuse(&self, tag: u64, refusal: Refusal) {
        let refusal = status::item(refusal);
        self.outbox.send(fields::<pb::PlayItem>(|out| out.tag(tag).refused(&refusal))).await;
    }

    fn invalid(&self, tag: u64, why: &str) -> BoxFuture<'_, ()> {
        self.refuse(tag, Reason::InvalidField.because(why)).boxed()
    }
}
