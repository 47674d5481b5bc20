//! `Play`: many calls and watches over one stream.
//!
//! Each stream is driven by a task of its own. So a client that stops reading delays only its own
//! answers: each call does its work, and then waits for room in the outbox.

use std::collections::HashMap;

use futures_util::future::{AbortHandle, BoxFuture, abortable};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, Stream, StreamExt};
use parlor_core::error::{Reason, Refusal, Result};
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::play_item::Item;
use parlor_proto::v1::{self as pb};
use parlor_sessions::Caller;
use tokio::sync::oneshot;
use tonic::{Request, Status, Streaming};

use super::outbox::{Outbox, outbox};
use super::watch::Watcher;
use super::{ApiError, SessionsApi, input, status};
use crate::admission::{LimitedCaller, Permit};

/// With this many calls unanswered, the stream is not read further.
const MAX_CALLS_IN_FLIGHT: usize = 1024;
const MAX_CALLS_IN_A_MESSAGE: usize = 10_000;

type OpenedWatch = Result<Box<Watcher>>;

pub fn open(
    api: SessionsApi,
    request: Request<Streaming<pb::PlayRequest>>,
) -> impl Stream<Item = Result<pb::PlayResponse, Status>> {
    let limited = request.extensions().get().cloned();
    let (caller, requests) = input::split(request);
    let (outbox, messages) = outbox();
    tokio::spawn(async move {
        let stream = PlayStream { api, caller, limited, outbox };
        let outcome = stream.serve(requests).await;
        stream.outbox.end(outcome).await;
    });
    messages
}

struct PlayStream {
    api: SessionsApi,
    caller: Caller,
    limited: Option<LimitedCaller>,
    outbox: Outbox,
}

impl PlayStream {
    async fn serve(&self, mut requests: Streaming<pb::PlayRequest>) -> Result<(), Status> {
        let mut calls: FuturesUnordered<BoxFuture<'_, ()>> = FuturesUnordered::new();
        let mut watches = FuturesUnordered::new();
        let mut by_tag: HashMap<u64, AbortHandle> = HashMap::new();
        let mut unread = Vec::new().into_iter();
        // Set once no more requests are to be read.
        let mut ending: Option<Result<(), Status>> = None;
        let (stopping, client_gone) = (self.api.sessions.wait_for_shutdown(), self.outbox.closed());
        tokio::pin!(stopping, client_gone);
        loop {
            while calls.len() < MAX_CALLS_IN_FLIGHT
                && let Some(pb::PlayCall { tag, call }) = unread.next()
            {
                match call {
                    Some(Call::Unwatch(_)) => {
                        by_tag.get(&tag).into_iter().for_each(AbortHandle::abort)
                    }
                    Some(Call::Watch(request)) if !by_tag.contains_key(&tag) => {
                        let (opener, opened) = oneshot::channel();
                        let (watch, handle) = abortable(self.follow(tag, opened));
                        by_tag.insert(tag, handle);
                        watches.push(watch.map(move |end| (tag, end.unwrap_or(Ok(())))));
                        calls.push(self.open_watch(request, opener).boxed());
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
                () = &mut client_gone => {
                    // A write must not stop halfway, or memory would miss what the store has.
                    drop(watches);
                    calls.count().await;
                    return Ok(());
                }
                refusal = &mut stopping, if !matches!(ending, Some(Err(_))) => {
                    ending = Some(Err(ApiError(refusal).into()));
                }
                request = requests.message(), if ending.is_none() && unread.len() == 0 => {
                    match request {
                        Ok(Some(request)) if request.calls.len() > MAX_CALLS_IN_A_MESSAGE => {
                            let why = format!("a message may have {MAX_CALLS_IN_A_MESSAGE} calls");
                            ending = Some(Err(ApiError(Reason::LimitExceeded.because(why)).into()));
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
        self.limited.as_ref().map(LimitedCaller::admit).transpose()
    }

    async fn create(&self, tag: u64, request: pb::CreateSessionRequest) {
        let created = match self.admit() {
            Ok(_permit) => self.api.create(self.caller.clone(), request).await,
            Err(refusal) => Err(refusal),
        };
        self.send(tag, created.map(|build| || Item::Created(build()))).await;
    }

    async fn submit(&self, tag: u64, request: pb::SubmitMoveRequest) {
        let moved = match self.admit() {
            Ok(_permit) => self.api.submit(self.caller.clone(), request).await,
            Err(refusal) => Err(refusal),
        };
        self.send(tag, moved.map(|build| || Item::Moved(build()))).await;
    }

    /// Opening a watch counts as a call. It is separate from `follow`, so that an idle watch does not
    /// keep this much larger future.
    async fn open_watch(
        &self,
        request: pb::WatchSessionRequest,
        opener: oneshot::Sender<OpenedWatch>,
    ) {
        _ = opener.send(match self.admit() {
            Ok(_permit) => self.api.watch(self.caller.clone(), request).await.map(Box::new),
            Err(refusal) => Err(refusal),
        });
    }

    async fn follow(&self, tag: u64, opened: oneshot::Receiver<OpenedWatch>) -> Result<()> {
        let Ok(watcher) = opened.await else { return Ok(()) };
        let mut watcher = watcher?;
        while let Some(update) = watcher.next().await? {
            self.outbox.send(tag, || Item::Watched(update.into_message())).await;
        }
        Ok(())
    }

    async fn end_watch(&self, tag: u64, end: Result<()>) {
        self.send(tag, end.map(|()| || Item::WatchEnded(pb::WatchEnded {}))).await;
    }

    async fn send(&self, tag: u64, outcome: Result<impl FnOnce() -> Item + Send + 'static>) {
        match outcome {
            Ok(build) => self.outbox.send(tag, build).await,
            Err(refusal) => self.refuse(tag, refusal).await,
        }
    }

    async fn refuse(&self, tag: u64, refusal: Refusal) {
        let refusal = status::play_refusal(refusal);
        self.outbox.send(tag, || Item::Refused(refusal)).await;
    }

    fn invalid(&self, tag: u64, why: &str) -> BoxFuture<'_, ()> {
        self.refuse(tag, Reason::InvalidField.because(why)).boxed()
    }
}
