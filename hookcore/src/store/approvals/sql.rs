//! The store's logic, written once for both databases. Each change is one conditional statement, so races are
//! settled by the database and no transaction is ever left open.
//!
//! `live` holds the call's key while a request can still answer for it. It is unique, so a call has one live request.

use std::time::Duration;

use super::{Answer, ApprovalStore, Kind, Query, Request, Ruling, State};
use crate::secrets::clip;
use crate::store::{StoreError, Time};

/// `MIGRATIONS[n]` takes the schema from version `n` to `n + 1`.
pub(super) const MIGRATIONS: &[&str] = &["
    CREATE TABLE hookcli_approvals (
        id TEXT PRIMARY KEY,
        live TEXT UNIQUE,
        state TEXT NOT NULL,
        held BIGINT NOT NULL,
        created BIGINT NOT NULL,
        lifetime BIGINT NOT NULL,
        expires BIGINT NOT NULL,
        decided_by TEXT,
        note TEXT,
        call_json TEXT NOT NULL
    );
    CREATE INDEX hookcli_approvals_expires ON hookcli_approvals (expires);
"];

const COLUMNS: &str = "id, state, created, expires, decided_by, note, call_json";
const LONGEST_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);
/// How long a request can still be looked up after it expires. The audit log is the lasting record.
const HISTORY_MS: i64 = 7 * DAY_MS;
const DAY_MS: i64 = 24 * 3600 * 1000;
/// A query goes round again only when another has just changed its request.
const ATTEMPTS: usize = 100;

#[derive(Debug, Clone)]
pub(super) enum Param {
    Text(Option<String>),
    Number(i64),
}

/// [`COLUMNS`], in order.
pub(super) type Row = (String, String, i64, i64, Option<String>, Option<String>, String);

pub(super) trait Database: Send + Sync {
    /// Runs one statement with parameters `$1`, `$2`, … that returns [`COLUMNS`] or nothing.
    fn rows(&self, statement: &str, params: Vec<Param>) -> Result<Vec<Row>, StoreError>;

    /// Finds trouble that a query would not meet at once.
    fn check(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

pub(super) struct SqlStore<D>(pub D);

/// PostgreSQL's text can't hold NUL.
fn text(value: &str) -> Param {
    Param::Text(Some(value.replace('\0', "\u{fffd}")))
}

fn time(value: Time) -> Param {
    Param::Number(value.millis())
}

impl<D: Database> SqlStore<D> {
    fn requests(&self, statement: &str, params: Vec<Param>, now: Time) -> Result<Vec<Request>, StoreError> {
        self.0.rows(statement, params)?.into_iter().map(|row| decode(row, now)).collect()
    }

    fn change(&self, statement: &str, params: Vec<Param>, now: Time) -> Result<Option<Request>, StoreError> {
        Ok(self.requests(&format!("{statement} RETURNING {COLUMNS}"), params, now)?.pop())
    }

    fn open(&self, query: &Query, key: &str, now: Time) -> Result<Option<Request>, StoreError> {
        // By a request from at least a day ago, so that a clock which has just leapt ahead deletes nothing.
        self.0.rows(
            "DELETE FROM hookcli_approvals
             WHERE expires < (SELECT MAX(created) FROM hookcli_approvals WHERE created < $1) - $2",
            vec![Param::Number(now.millis() - DAY_MS), Param::Number(HISTORY_MS)],
        )?;
        let expires = now.plus(Duration::from_millis(query.lifetime_ms).min(LONGEST_LIFETIME));
        let call = serde_json::to_string(&query.call).map_err(|error| StoreError::Backend(error.to_string()))?;
        self.change(
            "INSERT INTO hookcli_approvals (id, live, state, held, created, lifetime, expires, call_json)
             VALUES ($1, $2, 'pending', $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING",
            vec![
                text(&new_id()?),
                text(key),
                Param::Number((query.call.kind == Kind::Held).into()),
                time(now),
                Param::Number(expires.millis() - now.millis()),
                time(expires),
                text(&call),
            ],
            now,
        )
    }
}

impl<D: Database> ApprovalStore for SqlStore<D> {
    fn consult(&self, query: &Query) -> Result<Answer, StoreError> {
        let key = query.call.key();
        let find = format!("SELECT {COLUMNS} FROM hookcli_approvals WHERE live = $1");
        for _ in 0..ATTEMPTS {
            let now = Time::now();
            match self.requests(&find, vec![text(&key)], now)?.pop() {
                Some(lapsed) if lapsed.expires <= now => {
                    let retire = "UPDATE hookcli_approvals SET live = NULL WHERE id = $1 AND expires <= $2";
                    self.0.rows(retire, vec![text(&lapsed.id), time(now)])?;
                }
                Some(approved) if approved.state == State::Approved && query.spend => {
                    let spend = "UPDATE hookcli_approvals SET state = 'used', live = NULL
                                 WHERE id = $1 AND state = 'approved' AND live IS NOT NULL";
                    if let request @ Some(_) = self.change(spend, vec![text(&approved.id)], now)? {
                        return Ok(Answer { request, opened: false });
                    }
                }
                None if query.open => {
                    if let request @ Some(_) = self.open(query, &key, now)? {
                        return Ok(Answer { request, opened: true });
                    }
                }
                request => return Ok(Answer { request, opened: false }),
            }
        }
        Err(StoreError::Backend("the request kept changing while it was read; try again".into()))
    }

    fn decide(&self, id: &str, ruling: &Ruling) -> Result<Request, StoreError> {
        let now = Time::now();
        let (state, from) = (ruling.state(), if ruling.withdraws() { "'pending', 'approved'" } else { "'pending'" });
        let decide = format!(
            "UPDATE hookcli_approvals SET state = '{state}', decided_by = $2, note = $3, expires = $4 + lifetime
             WHERE id = $1 AND state IN ({from}) AND expires > $4 AND live IS NOT NULL"
        );
        let note = ruling.note.as_deref().map_or(Param::Text(None), |note| text(&clip(note, 2000)));
        match self.change(&decide, vec![text(id), text(&ruling.by), note, time(now)], now)? {
            Some(request) => Ok(request),
            None => Err(self.get(id)?.settled()),
        }
    }

    fn get(&self, id: &str) -> Result<Request, StoreError> {
        let find = format!("SELECT {COLUMNS} FROM hookcli_approvals WHERE id = $1");
        self.requests(&find, vec![text(id)], Time::now())?.pop().ok_or_else(|| StoreError::NoSuchRequest(id.to_owned()))
    }

    fn list(&self, all: bool) -> Result<Vec<Request>, StoreError> {
        let now = Time::now();
        let (filter, params) =
            if all { ("", vec![]) } else { ("WHERE state = 'pending' AND expires > $1", vec![time(now)]) };
        let list =
            format!("SELECT {COLUMNS} FROM hookcli_approvals {filter} ORDER BY held DESC, created DESC LIMIT 500");
        self.requests(&list, params, now)
    }

    fn check(&self) -> Result<(), StoreError> {
        self.0.check()?;
        self.list(true).map(drop)
    }
}

fn decode((id, state, created, expires, by, note, call): Row, now: Time) -> Result<Request, StoreError> {
    let damaged = |error| StoreError::Backend(format!("the stored request {id} is damaged: {error}"));
    let expires = Time::from_millis(expires);
    let state = match serde_json::from_value(state.into()).map_err(damaged)? {
        State::Pending | State::Approved if expires <= now => State::Expired,
        state => state,
    };
    let call = serde_json::from_str(&call).map_err(damaged)?;
    Ok(Request { id, state, call, created: Time::from_millis(created), expires, by, note })
}

/// Fifty random bits, with no letter that is easily misread.
fn new_id() -> Result<String, StoreError> {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    let mut bytes = [0; 10];
    getrandom::fill(&mut bytes).map_err(|error| StoreError::Backend(format!("cannot make an id: {error}")))?;
    Ok(bytes.iter().filter_map(|byte| ALPHABET.get(usize::from(byte % 32))).map(|byte| char::from(*byte)).collect())
}

#[cfg(test)]
mod tests {
    use super::super::Call;
    use super::super::sqlite::Sqlite;
    use super::*;
    use crate::protocol::Event;

    #[test]
    fn old_requests_are_forgotten_but_not_on_a_leap_of_the_clock() {
        let folder = tempfile::tempdir().unwrap();
        let store = SqlStore(Sqlite::new(folder.path().join("approvals.db")));
        let event = Event::from_value(serde_json::json!({"hook_event_name": "Stop"})).unwrap();
        let query = Query::new(Call::of(&event, Kind::Held), Duration::from_secs(3600));
        let open_on = |day: i64, key| store.open(&query, key, Time::from_millis(day * DAY_MS)).unwrap().unwrap().id;
        let first = open_on(1, "first");
        for (day, key) in [(401, "ahead"), (401, "still ahead"), (10, "later")] {
            open_on(day, key);
            assert!(store.get(&first).is_ok(), "{key}");
        }
        open_on(12, "later still");
        assert!(matches!(store.get(&first), Err(StoreError::NoSuchRequest(_))));
    }
}
