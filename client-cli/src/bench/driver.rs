//! The event loop that connects some slots to one transport.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use parlor_proto::v1::PlayCall;
use parlor_proto::v1::play_call::Call;
use tokio::sync::Notify;

use super::messages::PlayItem;
use super::run::{Run, Stage};
use super::slot::{Slot, Wait};
use super::transport::{CallTransport, Tag};
use crate::failure::{Failure, Result};

struct Driver<'a> {
    run: &'a Run,
    stage: Stage,
    slots: Vec<(Slot, Wait)>,
    /// How many of these slots are waiting for the engine.
    awaiting_engine: usize,
    timers: BinaryHeap<Reverse<(Instant, usize)>>,
    notify: Arc<Notify>,
    outbox: Vec<PlayCall>,
}

/// Drives the slots with these `numbers`. Returns once the run is draining and all their moves have
/// been answered and their events received.
pub async fn drive(
    run: Rc<Run>,
    mut transport: impl CallTransport,
    numbers: Vec<usize>,
) -> Result<()> {
    let (mut stages, notify) = (run.stage.subscribe(), Arc::new(Notify::new()));
    let mut driver = Driver {
        run: &run,
        stage: Stage::Opening,
        slots: Vec::with_capacity(numbers.len()),
        awaiting_engine: 0,
        timers: BinaryHeap::new(),
        notify: notify.clone(),
        outbox: Vec::new(),
    };
    let mut inbox = Vec::new();
    while driver.stage != Stage::Draining || driver.awaiting_engine > 0 {
        let unopened = numbers.get(driver.slots.len());
        tokio::select! {
            biased;
            Ok(()) = stages.changed() => driver.enter(*stages.borrow()),
            Ok(permit) = run.opening_permits.acquire(), if unopened.is_some() => {
                permit.forget();
                unopened.into_iter().for_each(|number| driver.open(*number));
            }
            () = notify.notified(), if !driver.timers.is_empty() => {}
            received = transport.receive(&mut inbox) => received?,
        }
        let now = Instant::now();
        inbox.drain(..).try_for_each(|item| driver.handle_item(item, now))?;
        driver.fire_timers(now);
        transport.send(&mut driver.outbox);
    }
    Ok(())
}

impl Driver<'_> {
    fn open(&mut self, number: usize) {
        let index = self.slots.len();
        let slot = Slot::open(self.run, number, &mut sender(&mut self.outbox, index));
        self.slots.push((slot, Wait::NextStage));
        self.advance(index, Instant::now());
    }

    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        let now = Instant::now();
        (0..self.slots.len()).for_each(|index| self.advance(index, now));
    }

    fn handle_item(&mut self, PlayItem { tag, item }: PlayItem, now: Instant) -> Result<()> {
        self.run.counters.borrow_mut().items_received += 1;
        let Tag { slot: index, watcher } = tag.into();
        let (Some((slot, _)), Some(item)) = (self.slots.get_mut(index), item) else {
            return Err(Failure::bad_reply("answers no call that was made"));
        };
        slot.handle_item(self.run, watcher, item, now, &mut sender(&mut self.outbox, index))?;
        self.advance(index, now);
        Ok(())
    }

    fn fire_timers(&mut self, now: Instant) {
        while let Some(&Reverse((time, index))) = self.timers.peek()
            && time <= now
        {
            self.timers.pop();
            self.advance(index, now);
        }
    }

    /// Lets a slot send its next call, and notes what it then waits for.
    fn advance(&mut self, index: usize, now: Instant) {
        let (slot, wait) = &mut self.slots[index];
        let next = slot.advance(self.run, self.stage, now, &mut sender(&mut self.outbox, index));
        let last = mem::replace(wait, next);
        if next == last {
            return;
        }
        let mut counters = self.run.counters.borrow_mut();
        if last == Wait::Engine {
            (self.awaiting_engine, counters.awaiting_engine) =
                (self.awaiting_engine - 1, counters.awaiting_engine - 1);
        }
        match next {
            Wait::Engine => {
                (self.awaiting_engine, counters.awaiting_engine) =
                    (self.awaiting_engine + 1, counters.awaiting_engine + 1)
            }
            Wait::Until(time) => {
                self.timers.push(Reverse((time, index)));
                self.run.timer_thread.set(time, &self.notify);
            }
            Wait::NextStage => {}
        }
    }
}

/// Returns a function that tags a slot's calls and adds them to `outbox`.
fn sender(outbox: &mut Vec<PlayCall>, slot: usize) -> impl FnMut(usize, Call) {
    move |watcher, call| {
        outbox.push(PlayCall { tag: Tag { slot, watcher }.into(), call: Some(call) })
    }
}
