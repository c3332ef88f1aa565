//! How a later scope overrides an earlier one: key by key.

use serde_json::Value;

use super::PolicyTable;

impl PolicyTable {
    pub(crate) fn merge(&mut self, later: Self) {
        // Taken apart, so that a new key can't be forgotten here.
        let Self {
            mode,
            on_failure,
            component,
            handler,
            sha256,
            source,
            on,
            matcher,
            fuel,
            timeout,
            memory,
            grants,
            settings,
        } = later;
        self.mode = mode.or(self.mode);
        self.on_failure = on_failure.or(self.on_failure);
        self.handler = handler.or(self.handler.take().filter(|_| component.is_none()));
        self.component = component.or(self.component.take());
        self.sha256 = sha256.or(self.sha256.take());
        self.source = source.or(self.source.take());
        self.on = on.or(self.on.take());
        self.matcher = matcher.or(self.matcher.take());
        self.fuel = fuel.or(self.fuel);
        self.timeout = timeout.or(self.timeout);
        self.memory = memory.or(self.memory);
        for (ours, theirs) in [(&mut self.grants, grants), (&mut self.settings, settings)] {
            if let Some(theirs) = theirs {
                merge_values(ours.get_or_insert_default(), theirs);
            }
        }
    }
}

/// Lists of tables add up, so that a project's rules or checks join the user's rather than silently end them.
/// Any other list, an empty one included, replaces the earlier.
pub(super) fn merge_values(earlier: &mut Value, later: Value) {
    let all_tables = |items: &[Value]| !items.is_empty() && items.iter().all(Value::is_object);
    match (earlier, later) {
        (Value::Object(earlier), Value::Object(later)) => {
            for (key, value) in later {
                merge_values(earlier.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(earlier), Value::Array(mut later)) if all_tables(earlier) && all_tables(&later) => {
            later.retain(|item| !earlier.contains(item));
            earlier.append(&mut later);
        }
        (earlier, later) => *earlier = later,
    }
}
