//! The default guards in a host of one's own: as the builder makes it, with no audit log.

use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use hookcore::{Event, Host, Verdict};

use crate::median;
use crate::scratch::{DELETING_COMMAND, ORDINARY_COMMAND, Scratch};

const SPELL: Duration = Duration::from_secs(3);

pub fn calls() -> anyhow::Result<()> {
    let scratch = Scratch::new()?;
    let host = Host::builder().default_policies().home_dir(scratch.home.path()).build()?;
    for (name, command) in [("only shows", ORDINARY_COMMAND), ("deletes", DELETING_COMMAND)] {
        let event = Event::from_value(scratch.bash(command))?;
        for threads in [1, 2] {
            let mut times = Vec::new();
            std::thread::scope(|scope| {
                let callers: Vec<_> = (0..threads).map(|_| scope.spawn(|| keep_calling(&host, &event))).collect();
                for caller in callers {
                    times.extend(caller.join().map_err(|_| anyhow!("a thread panicked"))??);
                }
                anyhow::Ok(())
            })?;
            let rate = times.len() as f64 / SPELL.as_secs_f64();
            println!("  {name:10} {threads} thread(s) {:6} µs {rate:8.0} a second", median(times).as_micros());
        }
    }
    Ok(())
}

fn keep_calling(host: &Host, event: &Event) -> anyhow::Result<Vec<Duration>> {
    let (mut times, end) = (Vec::new(), Instant::now() + SPELL);
    while Instant::now() < end {
        let start = Instant::now();
        let outcome = host.evaluate(event);
        times.push(start.elapsed());
        ensure!(outcome.verdict() == Verdict::Abstain && outcome.reports().len() == 3, "{outcome:?}");
    }
    Ok(times)
}
