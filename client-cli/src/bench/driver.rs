//! Runs some tables over one wire.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use parlor_proto::v1::PlayCall;
use parlor_proto::v1::play_call::Call;
use tokio::sync::Notify;

use super::heard::PlayItem;
use super::plan::{Plan, Stage};
use super::table::{Table, Wait};
use super::wire::{Tag, Wire};
use crate::failure::{Failure, Result};

struct Driver<'a> {
    plan: &'a Plan,
    stage: Stage,
    tables: Vec<(Table, Wait)>,
    /// How many tables wait for the engine.
    owed: usize,
    alarms: BinaryHeap<Reverse<(Instant, usize)>>,
    bell: Arc<Notify>,
    outbox: Vec<PlayCall>,
}

/// Returns once the run is draining and every move of these tables is answered and seen.
pub async fn drive(plan: Rc<Plan>, mut wire: impl Wire, numbers: Vec<usize>) -> Result<()> {
    let (mut stages, bell) = (plan.stage.subscribe(), Arc::new(Notify::new()));
    let mut driver = Driver {
        plan: &plan,
        stage: Stage::Opening,
        tables: Vec::with_capacity(numbers.len()),
        owed: 0,
        alarms: BinaryHeap::new(),
        bell: bell.clone(),
        outbox: Vec::new(),
    };
    let mut inbox = Vec::new();
    while driver.stage != Stage::Draining || driver.owed > 0 {
        let unopened = numbers.get(driver.tables.len());
        tokio::select! {
            biased;
            Ok(()) = stages.changed() => driver.enter(*stages.borrow()),
            Ok(permit) = plan.openings.acquire(), if unopened.is_some() => {
                permit.forget();
                unopened.into_iter().for_each(|number| driver.open(*number));
            }
            () = bell.notified(), if !driver.alarms.is_empty() => {}
            received = wire.receive(&mut inbox) => received?,
        }
        let now = Instant::now();
        inbox.drain(..).try_for_each(|item| driver.hear(item, now))?;
        driver.ring_alarms(now);
        wire.send(&mut driver.outbox);
    }
    Ok(())
}

impl Driver<'_> {
    fn open(&mut self, number: usize) {
        let index = self.tables.len();
        let table = Table::open(self.plan, number, &mut sender(&mut self.outbox, index));
        self.tables.push((table, Wait::NextStage));
        self.advance(index, Instant::now());
    }

    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        let now = Instant::now();
        (0..self.tables.len()).for_each(|index| self.advance(index, now));
    }

    fn hear(&mut self, PlayItem { tag, item }: PlayItem, now: Instant) -> Result<()> {
        self.plan.tally.borrow_mut().heard += 1;
        let Tag { table: index, watcher } = tag.into();
        let (Some((table, _)), Some(item)) = (self.tables.get_mut(index), item) else {
            return Err(Failure::bad_reply("answers no call that was made"));
        };
        table.hear(self.plan, watcher, item, now, &mut sender(&mut self.outbox, index))?;
        self.advance(index, now);
        Ok(())
    }

    fn ring_alarms(&mut self, now: Instant) {
        while let Some(&Reverse((time, index))) = self.alarms.peek()
            && time <= now
        {
            self.alarms.pop();
            self.advance(index, now);
        }
    }

    fn advance(&mut self, index: usize, now: Instant) {
        let (table, wait) = &mut self.tables[index];
        let next = table.advance(self.plan, self.stage, now, &mut sender(&mut self.outbox, index));
        let last = mem::replace(wait, next);
        if next == last {
            return;
        }
        let mut tally = self.plan.tally.borrow_mut();
        if last == Wait::Engine {
            (self.owed, tally.owed) = (self.owed - 1, tally.owed - 1);
        }
        match next {
            Wait::Engine => (self.owed, tally.owed) = (self.owed + 1, tally.owed + 1),
            Wait::Until(time) => {
                self.alarms.push(Reverse((time, index)));
                self.plan.alarm_clock.set(time, &self.bell);
            }
            Wait::NextStage => {}
        }
    }
}

fn sender(outbox: &mut Vec<PlayCall>, table: usize) -> impl FnMut(usize, Call) {
    move |watcher, call| {
        outbox.push(PlayCall { tag: Tag { table, watcher }.into(), call: Some(call) })
    }
}
