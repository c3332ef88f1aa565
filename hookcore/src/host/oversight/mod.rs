//! The audit log, the approvals and the pause, as one project's config sets them up.

mod health;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use self::health::Trouble;
use super::plan::Plan;
use super::{BuildError, Failure, Host};
use crate::config::{Allowance, ApprovalsTable, folders};
use crate::store::approvals::{self, ApprovalStore, Request, Ruling, State};
use crate::store::audit::{AuditLog, Record};
use crate::store::{Pause, StoreError};

const TOKEN_VARIABLE: &str = "HOOKCLI_APPROVALS_TOKEN";

/// What the embedder asked for.
#[derive(Clone, Default)]
pub(super) struct Asked {
    pub(super) audit: bool,
    pub(super) approvals: bool,
    pub(super) store: Option<Arc<dyn ApprovalStore>>,
}

/// A person's controls over a [`Host`]: deciding requests and pausing the guards. Each act is logged.
///
/// If the config requires the log, an act's record is synced before it takes effect, and an approval or a pause that
/// can't be logged is refused. Any other act takes effect all the same, and its [`Act`] holds the log's error.
#[derive(Clone)]
pub struct Oversight(Arc<Parts>);

/// Something that a person did, which has taken effect.
#[derive(Debug)]
#[must_use = "the person should be told if it could not be logged"]
#[non_exhaustive]
pub struct Act<T = ()> {
    /// What came of it.
    pub result: T,
    /// Why it is missing from the audit log, if it is.
    pub unlogged: Option<StoreError>,
}

struct Parts {
    home: PathBuf,
    data_dir: Option<PathBuf>,
    log: Option<AuditLog>,
    logs: bool,
    must_log: bool,
    otlp: Option<String>,
    takes_requests: bool,
    config: ApprovalsTable,
    proxy: Option<String>,
    store: OnceLock<Arc<dyn ApprovalStore>>,
}

impl Host {
    /// The controls for events from this folder, or with `None` from outside any project.
    /// A broken config is an error, since it may be what says where requests are kept.
    pub fn oversight(&self, cwd: Option<&Path>) -> Result<Oversight, BuildError> {
        let plan = cwd.map_or_else(|| Arc::clone(&self.base_plan), |cwd| self.plan_in(cwd));
        let failures: Vec<_> = plan.problems.iter().map(|error| Failure::of_config(None, error)).collect();
        if failures.is_empty() { Ok(self.oversight_of(&plan).clone()) } else { Err(BuildError { failures }) }
    }

    pub(super) fn oversight_of<'a>(&self, plan: &'a Plan) -> &'a Oversight {
        plan.oversight.get_or_init(|| {
            let (audit, data_dir) = (&plan.config.audit, self.environment.data_dir.clone());
            Oversight(Arc::new(Parts {
                home: self.environment.home.clone(),
                log: data_dir.as_deref().map(|data_dir| {
                    AuditLog::in_data_dir(data_dir).retention(audit.retention()).synced(audit.required)
                }),
                data_dir,
                logs: audit.required || audit.enabled.unwrap_or(self.asked.audit),
                must_log: audit.required,
                otlp: audit.otlp.clone(),
                takes_requests: self.asked.approvals
                    || self.asked.store.is_some()
                    || plan.config.approvals.url.is_some(),
                config: plan.config.approvals.clone(),
                proxy: plan.config.network.proxy.clone(),
                store: self.asked.store.clone().map(OnceLock::from).unwrap_or_default(),
            }))
        })
    }
}

impl Oversight {
    /// Where requests are kept. To decide one, use [`Self::decide`], which logs it.
    pub fn approvals(&self) -> Result<&dyn ApprovalStore, StoreError> {
        if let Some(store) = self.0.store.get() {
            return Ok(&**store);
        }
        let store = match &self.0.config.url {
            Some(url) if url.starts_with("http") => {
                approvals::through_proxy(url, Some(&self.token()?), self.0.proxy.as_deref())?
            }
            Some(url) => approvals::at_url(url, None)?,
            None => approvals::in_data_dir(self.data_dir()?),
        };
        Ok(&**self.0.store.get_or_init(|| store.into()))
    }

    /// Approves or denies a request.
    pub fn decide(&self, id: &str, ruling: &Ruling) -> Result<Act<Request>, StoreError> {
        let store = self.approvals()?;
        if !self.0.must_log {
            let request = store.decide(id, ruling)?;
            return Ok(Act { unlogged: self.log(&request.decision_record()).err(), result: request });
        }
        let request = store.get(id)?;
        if !(request.state == State::Pending || (request.state == State::Approved && ruling.withdraws())) {
            return Err(request.settled());
        }
        let ruled =
            Request { state: ruling.state(), by: Some(ruling.by.clone()), note: ruling.note.clone(), ..request };
        self.logged_first(&ruled.decision_record(), ruling.approve, || store.decide(id, ruling))
    }

    /// The pause in force, if any.
    pub fn pause(&self) -> Option<Pause> {
        self.0
            .data_dir
            .as_deref()
            .filter(|_| self.0.takes_requests && self.0.config.allow_pause)
            .and_then(Pause::current)
    }

    /// Suspends the guards, save for managed rules, held calls and the host's protection of itself.
    pub fn start_pause(&self, pause: &Pause, reason: Option<&str>) -> Result<Act, StoreError> {
        if !self.0.config.allow_pause {
            return Err(StoreError::Backend(
                "pausing is turned off by `allow-pause` under [approvals] in the config".into(),
            ));
        }
        let mut record = Record::new("pause", &format!("until {}", pause.until));
        (record.by, record.reason) = (Some(pause.by.clone()), reason.map(Record::text));
        self.logged_first(&record, true, || pause.save(self.data_dir()?))
    }

    /// Ends the pause, if there is one.
    pub fn end_pause(&self, by: &str) -> Result<Act, StoreError> {
        let data_dir = self.data_dir()?;
        let Some(pause) = Pause::current(data_dir) else {
            return Pause::end(data_dir).map(|result| Act { result, unlogged: None });
        };
        let mut record = Record::new("unpause", &format!("was until {}", pause.until));
        record.by = Some(by.to_owned());
        self.logged_first(&record, false, || Pause::end(data_dir))
    }

    /// Logs that a person makes an exception, or with `made` false removes one, and then has `write` do it.
    pub fn change_allowance(
        &self,
        allowance: &Allowance,
        made: bool,
        by: &str,
        write: impl FnOnce() -> Result<(), String>,
    ) -> Result<Act, StoreError> {
        let mut record = Record::new(if made { "allow" } else { "unallow" }, &serde_json::json!(allowance).to_string());
        record.by = Some(by.to_owned());
        self.logged_first(&record, made, || write().map_err(StoreError::Backend))
    }

    /// The OpenTelemetry collector that the config names.
    pub fn collector(&self) -> Option<&str> {
        self.0.otlp.as_deref()
    }

    /// The data folder, where requests are kept in one that `hookcli` wouldn't find by itself.
    pub(super) fn unusual_data_dir(&self) -> Option<&Path> {
        let Parts { home, data_dir, config, .. } = &*self.0;
        data_dir.as_deref().filter(|folder| config.url.is_none() && *folder != folders::DATA.in_home(home))
    }

    pub(super) fn logs(&self) -> bool {
        self.0.logs
    }

    pub(super) fn must_log(&self) -> bool {
        self.0.must_log
    }

    /// None if this host keeps no requests.
    pub(super) fn config(&self) -> Option<&ApprovalsTable> {
        self.0.takes_requests.then_some(&self.0.config)
    }

    pub(super) fn log(&self, record: &Record) -> Result<(), StoreError> {
        if self.0.logs { self.audit_log()?.append(record) } else { Ok(()) }
    }

    /// Logs an act and then does it, so that no kill can leave it in force with no record.
    fn logged_first<T>(
        &self,
        record: &Record,
        loosens: bool,
        act: impl FnOnce() -> Result<T, StoreError>,
    ) -> Result<Act<T>, StoreError> {
        let unlogged = match self.log(record) {
            Err(error) if loosens && self.0.must_log => {
                return Err(StoreError::Backend(format!("nothing was changed, because this must be logged: {error}")));
            }
            logged => logged.err(),
        };
        let result = act().inspect_err(|error| {
            if unlogged.is_none() {
                self.log(&record.voided(&error.to_string())).ok();
            }
        })?;
        Ok(Act { result, unlogged })
    }

    fn audit_log(&self) -> Result<&AuditLog, StoreError> {
        self.0.log.as_ref().ok_or_else(no_data_dir)
    }

    fn data_dir(&self) -> Result<&Path, StoreError> {
        self.0.data_dir.as_deref().ok_or_else(no_data_dir)
    }

    fn token(&self) -> Result<String, StoreError> {
        let Some(written) = &self.0.config.token_file else {
            let message =
                format!("the approvals server needs a token: set {TOKEN_VARIABLE}, or `token-file` under [approvals]");
            return std::env::var(TOKEN_VARIABLE).map_err(|_| StoreError::Backend(message));
        };
        let path = self.0.home.join(written.strip_prefix("~").unwrap_or(written));
        let token = std::fs::read_to_string(&path).map_err(StoreError::at(&path))?;
        Ok(token.trim_start_matches('\u{feff}').to_owned())
    }
}

fn no_data_dir() -> StoreError {
    StoreError::Backend("the host has no data folder; give it one with `HostBuilder::data_dir`".into())
}
