//! Merges the tables other than `policy`: key by key, with the administrator's last, and within each scope's bounds.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::merge::merge_values;
use super::{ConfigFile, Layer, Scope};

/// The tables that name a server, each with its key for the credential that is sent there.
const CREDENTIALS: [(&str, &str); 2] = [("model", "key-env"), ("approvals", "token-file")];
/// Switches that protect, each with the value that does. A project can't undo one that the user has set.
const PROTECTIONS: [(&str, &str, bool); 4] = [
    ("audit", "enabled", true),
    ("audit", "required", true),
    ("approvals", "allow-override", false),
    ("approvals", "allow-pause", false),
];
/// One log serves every project, so no project has a say in these keys of `[audit]`.
pub(crate) const RETENTION: [&str; 4] = ["keep", "file-size", "total-size", "otlp"];

pub(crate) fn merged_tables(layers: &[Arc<Layer>]) -> Result<ConfigFile, serde_json::Error> {
    let (mut merged, mut managed) = (json!({}), json!({}));
    for layer in layers {
        let mut tables = layer.tables.clone();
        if layer.scope >= Scope::Project {
            keep_within_project(&merged, &mut tables);
        }
        lay_over(if layer.scope == Scope::Managed { &mut managed } else { &mut merged }, tables);
    }
    let administrators = ConfigFile::deserialize(&managed)?;
    for (table, credential) in CREDENTIALS {
        if get(&merged, table, "url").is_some() && get(&managed, table, "url").is_none() {
            remove(&mut managed, table, credential);
        }
    }
    let sends_managed_key = get(&managed, "model", "key-env").is_some();
    replace_servers(&mut merged, &managed);
    merge_values(&mut merged, managed);

    let mut config = ConfigFile::deserialize(merged)?;
    config.audit.keep_at_least(&administrators.audit);
    let proxy = if sends_managed_key {
        config.model = administrators.model;
        administrators.network.proxy
    } else {
        config.network.proxy.clone()
    };
    if let Some(model) = &mut config.model {
        model.proxy = model.proxy.take().or(proxy);
    }
    Ok(config)
}

fn lay_over(earlier: &mut Value, later: Value) {
    for (table, credential) in CREDENTIALS {
        // A credential that came with one URL is not for another. With no URL, a model is the provider's own.
        let (before, now) = (get(earlier, table, "url"), get(&later, table, "url"));
        if now.is_some() && now != before && (before.is_some() || table == "model") {
            remove(earlier, table, credential);
        }
    }
    replace_servers(earlier, &later);
    merge_values(earlier, later);
}

/// A server is defined whole, so that one scope's headers or variables never join another's command or URL.
fn replace_servers(earlier: &mut Value, later: &Value) {
    for name in later.get("mcp-servers").and_then(Value::as_object).into_iter().flat_map(Map::keys) {
        remove(earlier, "mcp-servers", name);
    }
}

fn keep_within_project(earlier: &Value, project: &mut Value) {
    for key in RETENTION {
        remove(project, "audit", key);
    }
    for (table, key, protective) in PROTECTIONS {
        if get(earlier, table, key) == Some(&Value::Bool(protective)) {
            remove(project, table, key);
        }
    }
}

fn get<'a>(tables: &'a Value, table: &str, key: &str) -> Option<&'a Value> {
    tables.get(table)?.get(key)
}

fn remove(tables: &mut Value, table: &str, key: &str) {
    if let Some(keys) = tables.get_mut(table).and_then(Value::as_object_mut) {
        keys.shift_remove(key);
    }
}
