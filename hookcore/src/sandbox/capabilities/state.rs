//! The `state` interface.

use std::time::Duration;

use super::error::{Answer, Attempt, Kind};
use super::wit::state::{self, Scope};
use super::{State, Use};
use crate::services::time_left;
use crate::store::state::{SHELF_BYTES, Shelf, Update};

/// SQLite takes no more than 24 days, and nothing holds the database for more than a moment.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

impl state::Host for State {
    fn get(&mut self, scope: Scope, key: String) -> Answer<Option<String>> {
        self.answer(|call| {
            require(call)?;
            match call.stand_ins {
                Some(stand_ins) => Ok(stand_ins.get(scope, &key)),
                None => on_shelf(call, scope, |shelf| Ok(shelf.get(&key)?)),
            }
        })
    }

    fn set(&mut self, scope: Scope, key: String, value: Option<String>) -> Answer<()> {
        self.answer(|call| update(call, scope, key, value, |_| true).map(drop))
    }

    fn swap(&mut self, scope: Scope, key: String, expected: Option<String>, value: Option<String>) -> Answer<bool> {
        self.answer(|call| update(call, scope, key, value, |present| present == expected.as_deref()))
    }
}

fn require(call: &Use) -> Attempt<()> {
    call.permissions.require_switch("keep state", "state", |grants| grants.state)
}

fn update(
    call: &Use,
    scope: Scope,
    key: String,
    value: Option<String>,
    condition: impl FnOnce(Option<&str>) -> bool,
) -> Attempt<bool> {
    require(call)?;
    if let Some(stand_ins) = call.stand_ins {
        return Ok(stand_ins.update(scope, key, value, condition));
    }
    call.side_effect(|| "change its state".into())?;
    match on_shelf(call, scope, |shelf| Ok(shelf.update(&key, value.as_deref(), condition)?))? {
        Update::Done => Ok(true),
        Update::Declined => Ok(false),
        Update::Full => {
            Err(Kind::TooLarge.because(format!("a policy's state is limited to {SHELF_BYTES} bytes for each scope")))
        }
    }
}

fn on_shelf<T>(call: &Use, scope: Scope, act: impl FnOnce(&Shelf) -> Attempt<T>) -> Attempt<T> {
    act(&Shelf {
        database: &call.data_dir()?.join(crate::store::state::FILE),
        owner: &call.permissions.identity,
        session: (scope == Scope::Session).then(|| call.subject.event.session_id()),
        patience: time_left(call.deadline)?.min(LONGEST_WAIT),
    })
}
