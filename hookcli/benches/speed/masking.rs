//! Masking a command's output: finding and reading `.env`, the search, and the new output, for each call afresh.

use std::time::Instant;

use anyhow::ensure;
use hookcore::{Event, Host};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::median;
use crate::scratch::Scratch;

const SECRETS: usize = 30;
const RUNS: usize = 11;

fn secret(number: usize) -> String {
    let digest = hex::encode(Sha256::digest(number.to_string()));
    digest.chars().take(12).chain("/#Q".chars()).chain(digest.chars().skip(50)).collect()
}

/// A server's log, with a secret on every hundredth line.
fn log(bytes: usize) -> String {
    let mut text = String::new();
    for line in 0.. {
        if text.len() >= bytes {
            break;
        }
        let detail =
            if line % 100 == 0 { secret(line / 100 % SECRETS) } else { format!("{:016x}", line * 2_654_435_761) };
        text += &format!(
            "2026-01-05T10:{:02}:07Z INFO GET https://shop.example.com/orders/{line} 200 trace={detail}\n",
            line % 60
        );
    }
    text
}

pub fn outputs() -> anyhow::Result<()> {
    let scratch = Scratch::new()?;
    let variables: String =
        (0..SECRETS).map(|number| format!("SERVICE_{number}_TOKEN='{}'\n", secret(number))).collect();
    scratch.write("project/.env", &variables)?;
    let host = Host::builder().default_policies().home_dir(scratch.home.path()).build()?;
    for bytes in [1_000, 1_000_000, 5_000_000, 10_000_000, 20_000_000] {
        let mut event = scratch.event("PostToolUse", "Bash", json!({"command": "cat app.log"}));
        let response = json!({"stdout": log(bytes), "stderr": "", "interrupted": false});
        event.as_object_mut().map(|fields| fields.insert("tool_response".into(), response));
        let event = Event::from_value(event)?;
        let mut times = Vec::new();
        for _ in 0..RUNS {
            let start = Instant::now();
            let outcome = host.evaluate(&event);
            times.push(start.elapsed());
            let output = outcome.decision().extra.updated_output.as_ref().map(ToString::to_string).unwrap_or_default();
            ensure!(output.contains("[hidden: SERVICE_0_TOKEN]") && !output.contains("/#Q"), "it was not masked");
        }
        println!("  {:6} kB, {SECRETS} secrets {:8.2} ms", bytes / 1000, median(times).as_secs_f64() * 1000.0);
    }
    Ok(())
}
