//! Reads an event, up to a limit.

use std::io::Read;

use anyhow::{Context, ensure};

pub const MAX_EVENT_BYTES: u64 = 64 << 20;

pub fn read_event(source: impl Read) -> anyhow::Result<Vec<u8>> {
    let mut input = Vec::new();
    read_event_into(source, &mut input).map(|()| input)
}

/// After an error, `input` holds as much as was read.
pub fn read_event_into(source: impl Read, input: &mut Vec<u8>) -> anyhow::Result<()> {
    input.reserve(16 << 10);
    source.take(MAX_EVENT_BYTES + 1).read_to_end(input).context("its input can't be read")?;
    ensure!(input.len() as u64 <= MAX_EVENT_BYTES, "its input is over the limit of {} MiB", MAX_EVENT_BYTES >> 20);
    Ok(())
}
