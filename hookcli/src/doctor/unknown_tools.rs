//! Tools that were called of late, and that the guards could not read.

use std::collections::BTreeMap;
use std::time::Duration;

use hookcore::agents::{Agent, Places};
use hookcore::store::Time;
use hookcore::store::audit::{AuditLog, Record};

use super::{Finding, Rule};
use crate::context::Context;

const MOST_RECORDS: usize = 20_000;
const RECENT: Duration = Duration::from_secs(30 * 24 * 60 * 60);

pub(super) fn check(context: &Context, places: &Places) -> Vec<Finding> {
    let (mut latest, mut seen) = (BTreeMap::<String, Record>::new(), 0);
    let note = |record: &Record| {
        seen += 1;
        if let Some(tool) = record.tool.clone().filter(|_| record.unknown_tool.is_some()) {
            let known = latest.entry(tool).or_insert_with(|| record.clone());
            if known.time < record.time {
                *known = record.clone();
            }
        }
        seen >= MOST_RECORDS || Time::now().since(record.time) > RECENT
    };
    // A log that can't be read is reported by itself.
    AuditLog::in_data_dir(&context.dirs.data).rewind(1, note).ok();
    let host = context.host_builder().build_lazy();
    let finding = |(tool, record): (String, Record)| {
        let folder = record.cwd.as_ref().map_or(places.project(), AsRef::as_ref);
        let table = record.unknown_tool.filter(|_| !host.describes_tool(&tool, folder))?;
        let message = format!("the tool `{tool}` was called, and the guards don't know what it runs or touches.");
        let (config, table) = (context.dirs.user_config(), table.replace('\n', " "));
        let fix = format!(
            "Check this guess, and add it to {}; the heading alone says that it does neither: {table}",
            config.display()
        );
        let agent = record.agent.as_deref().and_then(Agent::named).unwrap_or_default();
        Some(Finding::problem(Rule::UnknownTool, message, fix).of(agent).warning())
    };
    latest.into_iter().filter_map(finding).collect()
}
