//! Redis commands and MongoDB scripts, in the same terms as SQL.

use super::super::text::listed;
use super::super::{SqlEffect, Statement};

const REDIS_READS: &str = "get mget getrange strlen exists type ttl pttl keys scan dbsize info ping time hget hmget \
    hgetall hkeys hvals hlen hexists hscan lrange llen lindex smembers scard sismember sscan zrange zrevrange \
    zrangebyscore zcard zscore zscan xrange xrevrange xlen xinfo memory monitor subscribe select";
const MONGO_WRITES: &str = ".insert .update .replaceOne .delete .remove .drop .create .rename .bulkWrite .findOneAnd \
    .findAndModify .save .runCommand .adminCommand $out $merge load(";

pub(super) fn redis(line: &str) -> Option<Statement> {
    let lower = line.to_ascii_lowercase();
    let mut words = lower.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    let verb = words.next()?;
    let effect = match (verb, words.next().unwrap_or_default()) {
        ("flushall" | "flushdb", _) => SqlEffect::Drop,
        // A Lua script, or `--cluster call`.
        ("eval" | "call", _) if lower.contains("flushall") || lower.contains("flushdb") => SqlEffect::Drop,
        ("config" | "slowlog", "get") | ("client", "list") => SqlEffect::Read,
        _ if verb.starts_with(['$', '`']) => SqlEffect::Unknown,
        _ if listed(REDIS_READS, verb) => SqlEffect::Read,
        _ => SqlEffect::Write,
    };
    Some(Statement { text: line.trim().to_owned(), verb: verb.to_ascii_uppercase(), effect, ..Statement::default() })
}

/// A whole script is one statement.
pub(super) fn mongo(code: &str) -> Option<Statement> {
    let mut bare = String::new();
    let mut quote = None;
    for c in code.chars().filter(|c| !c.is_whitespace()) {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            None => bare.push(c),
            Some(_) => {}
        }
    }
    let has = |text: &str, calls: &str| calls.split(' ').any(|call| text.contains(call));
    let (verb, effect) = match code.trim() {
        "" => return None,
        _ if has(&bare, ".dropDatabase( .drop( Command({dropDatabase: Command({drop:") => ("DROP", SqlEffect::Drop),
        _ if has(&bare, ".deleteMany({}) .deleteMany() .remove({})") => ("DELETE", SqlEffect::DeleteAll),
        _ if has(&bare, ".updateMany({},") => ("UPDATE", SqlEffect::UpdateAll),
        code if code.starts_with(['$', '`']) => ("", SqlEffect::Unknown),
        code if has(code, MONGO_WRITES) => ("", SqlEffect::Write),
        _ => ("", SqlEffect::Read),
    };
    Some(Statement { text: code.trim().to_owned(), verb: verb.into(), effect, ..Statement::default() })
}
