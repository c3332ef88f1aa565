//! Asks again when a model's server is busy, as the providers' own SDKs do, but never past the deadline.

use std::time::{Duration, Instant};

use crate::services::http::{Request, Response};
use crate::services::{ServiceError, time_left};

/// The pause before each further attempt, unless the server names one.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(1)];
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

/// The first response that isn't worth trying again, or else the last.
pub(super) fn send(request: &Request, deadline: Instant) -> Result<Response, ServiceError> {
    let mut response = request.clone().send(deadline)?;
    for usual in PAUSES {
        let pause = asked_pause(&response).unwrap_or(usual);
        // The server's own words say more than a timeout would.
        if !is_passing(&response) || !time_left(deadline).is_ok_and(|left| pause < left.min(LONGEST_PAUSE)) {
            break;
        }
        std::thread::sleep(pause);
        response = request.clone().send(deadline)?;
    }
    Ok(response)
}

fn is_passing(response: &Response) -> bool {
    // OpenAI also answers 429 when the account is out of credit.
    matches!(response.status, 408 | 409 | 429 | 500..)
        && response.header("x-should-retry") != Some("false")
        && !response.text().contains("insufficient_quota")
}

fn asked_pause(response: &Response) -> Option<Duration> {
    let number = |header| response.header(header)?.trim().parse::<f64>().ok();
    let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"))?;
    Duration::try_from_secs_f64(seconds).ok()
}
