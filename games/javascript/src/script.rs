//! A loaded script, which any thread may call.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::error::Result;
use crate::game::{Game, Instance};
use crate::interpreter::Source;
use crate::manifest::Manifest;

pub struct Script {
    source: Source,
    pub manifest: Manifest,
    /// A call takes one, or makes one if other threads have them all.
    idle: Mutex<Vec<Instance>>,
    is_audited: AtomicBool,
    witness: Mutex<Witness>,
}

/// The copy of the script in which an audit repeats calls. It is replaced now and then, so that it
/// has another past than the copy that it is compared with.
#[derive(Default)]
struct Witness {
    instance: Option<Instance>,
    calls_left: usize,
    generation: usize,
}

impl Script {
    pub fn load(source: Source) -> Result<Self> {
        let (instance, manifest) = Instance::new(&source, true)?;
        let (is_audited, witness) = Default::default();
        Ok(Self { source, manifest, idle: Mutex::new(vec![instance]), is_audited, witness })
    }

    pub fn begin_audit(&self) {
        self.is_audited.store(true, Ordering::Relaxed);
    }

    /// After a fault the instance is replaced, since it may be in any condition. The call that
    /// failed waits for that, so that loading does not count against the time of the next one.
    pub fn call<T: PartialEq + Send>(&self, body: impl Fn(&Game) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop();
        let instance = idle.map_or_else(|| self.new_instance(), Ok)?;
        let answer = match answer_or_fault(instance.call(&self.source, &self.manifest, true, &body))
        {
            Ok(answer) => answer,
            Err(fault) => {
                drop(instance);
                let replacement = self.new_instance();
                lock(&self.idle).extend(replacement);
                return Err(fault);
            }
        };
        if self.is_audited.load(Ordering::Relaxed) {
            self.repeat(&body, &answer)?;
        }
        lock(&self.idle).push(instance);
        answer
    }

    #[cfg(test)]
    pub fn idle_instances(&self) -> usize {
        lock(&self.idle).len()
    }

    fn new_instance(&self) -> Result<Instance> {
        Ok(Instance::new(&self.source, false)?.0)
    }

    fn repeat<T: PartialEq>(
        &self,
        body: impl Fn(&Game) -> Result<T>,
        expected: &Result<T>,
    ) -> Result<()> {
        let mut witness = lock(&self.witness);
        let instance = match witness.instance.take().filter(|_| witness.calls_left > 0) {
            Some(instance) => instance,
            None => {
                // Each lives longer than the last, so that loading soon costs little, even with a
                // large file. An odd number of calls does not keep in step with a round one.
                witness.generation += 1;
                let step = 1 + self.source.text.len() / 4096;
                witness.calls_left = (witness.generation.pow(2) * step) | 1;
                self.new_instance()?
            }
        };
        witness.calls_left -= 1;
        if answer_or_fault(instance.call(&self.source, &self.manifest, false, body))? != *expected {
            return Err(instance.last_call_site(&self.source).fault(
                None,
                "the answer differs in a fresh copy of the script, so the script keeps something \
                 between calls, as in a closure, a private field or a typed array",
            ));
        }
        witness.instance = Some(instance);
        Ok(())
    }
}

/// A refusal is an answer.
fn answer_or_fault<T>(result: Result<T>) -> Result<Result<T>> {
    match result {
        Err(error) if !error.is_refusal() => Err(error),
        answer => Ok(answer),
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
