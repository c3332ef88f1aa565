//! The figures of `docs/performance.md`:
//! `cargo bench -p hookcli [-- process|first|size|rules|saving|languages|embedded|bindings|masking|serve]`.

mod bindings;
mod embedded;
mod masking;
mod process;
mod saving;
mod scratch;
mod serve;

use std::time::Duration;

type Benchmark = fn() -> anyhow::Result<()>;

const BENCHMARKS: [(&str, Benchmark); 10] = [
    ("process", process::ordinary_calls),
    ("first", process::first_calls),
    ("size", process::large_writes),
    ("rules", process::many_rules),
    ("saving", saving::unreadable_programs),
    ("languages", process::languages),
    ("embedded", embedded::calls),
    ("bindings", bindings::calls),
    ("masking", masking::outputs),
    ("serve", serve::under_load),
];

fn main() -> anyhow::Result<()> {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, benchmark) in BENCHMARKS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n{name}");
            benchmark()?;
        }
    }
    Ok(())
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times.get(times.len() / 2).copied().unwrap_or_default()
}
