//! Interrupts running guests now and then, so that each can be checked against its deadline.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(10);
/// The thread parks after this many ticks without a guest, so an idle host wakes nobody.
const IDLE_TICKS: u32 = 100;

#[derive(Default)]
struct Shared {
    running_guests: AtomicUsize,
    parked: AtomicBool,
    stopped: AtomicBool,
}

pub(super) struct Ticker {
    shared: Arc<Shared>,
    engine: Engine,
    /// The thread, and the id of the process that has it: a forked process has none until it starts its own.
    thread: Mutex<Option<Thread>>,
    process: AtomicU32,
}

/// Ticks are certain to come while this lives.
pub(super) struct Ticking<'a>(&'a Shared);

impl Ticker {
    pub(super) fn new(engine: Engine) -> Self {
        Self { shared: Arc::default(), engine, thread: Mutex::default(), process: AtomicU32::default() }
    }

    pub(super) fn keep_ticking(&self) -> std::io::Result<Ticking<'_>> {
        if self.process.load(SeqCst) != std::process::id() {
            self.start()?;
        }
        self.shared.running_guests.fetch_add(1, SeqCst);
        if self.shared.parked.load(SeqCst) {
            self.thread().iter().for_each(Thread::unpark);
        }
        Ok(Ticking(&self.shared))
    }

    fn start(&self) -> std::io::Result<()> {
        let mut thread = self.thread();
        if self.process.load(SeqCst) != std::process::id() {
            self.shared.parked.store(false, SeqCst);
            let (engine, shared) = (self.engine.clone(), Arc::clone(&self.shared));
            let builder = thread::Builder::new().name("hookcore-ticker".into()).stack_size(128 << 10);
            *thread = Some(builder.spawn(move || tick(&engine, &shared))?.thread().clone());
            self.process.store(std::process::id(), SeqCst);
        }
        Ok(())
    }

    fn thread(&self) -> MutexGuard<'_, Option<Thread>> {
        self.thread.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn tick(engine: &Engine, shared: &Shared) {
    let mut idle_ticks = 0;
    while !shared.stopped.load(SeqCst) {
        thread::sleep(TICK);
        engine.increment_epoch();
        idle_ticks = if shared.running_guests.load(SeqCst) == 0 { idle_ticks + 1 } else { 0 };
        if idle_ticks == IDLE_TICKS {
            // Announce first, then look again: a guest that starts in between sees one or the other.
            shared.parked.store(true, SeqCst);
            if shared.running_guests.load(SeqCst) == 0 {
                thread::park();
            }
            shared.parked.store(false, SeqCst);
            idle_ticks = 0;
        }
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.running_guests.fetch_sub(1, SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        self.thread().iter().for_each(Thread::unpark);
    }
}
