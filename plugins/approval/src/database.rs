//! Whether a database client is given anything but reads. What can't be seen, such as a script, counts as a write.

use hookpolicy::{Access, Command, Event, Word};

use crate::sql;

struct SqlClient {
    programs: &'static [&'static str],
    /// Options whose value is SQL.
    inline: &'static [&'static str],
    /// Options whose value is a script.
    script: &'static [&'static str],
    /// For a client that takes SQL as operands: how many come first, and the options that take a value.
    operands: Option<(usize, &'static [&'static str])>,
}

#[rustfmt::skip]
const SQL_CLIENTS: &[SqlClient] = &[
    SqlClient { programs: &["psql"], inline: &["-c", "--command"], script: &["-f", "--file"], operands: None },
    SqlClient { programs: &["mysql", "mariadb", "mycli"], inline: &["-e", "--execute", "--init-command"], script: &[], operands: None },
    SqlClient { programs: &["cockroach", "cqlsh"], inline: &["-e", "--execute"], script: &["-f", "--file"], operands: None },
    SqlClient { programs: &["sqlcmd"], inline: &["-Q", "-q"], script: &["-i"], operands: None },
    SqlClient {
        programs: &["clickhouse", "clickhouse-client", "snowsql"],
        inline: &["-q", "--query"], script: &["--queries-file", "--filename", "-f"], operands: None,
    },
    SqlClient {
        programs: &["sqlite3", "duckdb"],
        inline: &["-cmd", "-c", "-s"], script: &["-init", "-f"],
        operands: Some((1, &["-cmd", "-c", "-s", "-init", "-f", "-separator", "-newline", "-nullvalue"])),
    },
];

#[rustfmt::skip]
const MONGO_WRITES: &[&str] = &[
    ".insert", ".update", ".replaceOne", ".delete", ".remove", ".drop", ".create", ".rename", ".bulkWrite", ".findOneAnd",
    ".findAndModify", ".save", ".runCommand", ".adminCommand", "$out", "$merge", "load(",
];

#[rustfmt::skip]
const REDIS_READS: &[&str] = &[
    "get", "mget", "getrange", "strlen", "exists", "type", "ttl", "pttl", "keys", "scan", "dbsize", "info", "ping", "time",
    "hget", "hmget", "hgetall", "hkeys", "hvals", "hlen", "hexists", "hscan", "lrange", "llen", "lindex", "smembers",
    "scard", "sismember", "sscan", "zrange", "zrevrange", "zrangebyscore", "zcard", "zscore", "zscan", "xrange",
    "xrevrange", "xlen", "xinfo", "memory", "monitor", "subscribe", "select", "config get", "client list", "slowlog get",
];

pub fn client_writes(command: &Command, event: &Event) -> bool {
    match command.program().as_str() {
        "mongo" | "mongosh" => {
            let writes =
                |code: &str| code.starts_with(['$', '`']) || MONGO_WRITES.iter().any(|call| code.contains(call));
            values(command, &["--eval"]).into_iter().any(writes)
                || command.has_flag(&["--file"])
                || command.args().iter().any(|arg| arg.ends_with(".js"))
                || input_writes(command, event, writes)
        }
        "redis-cli" | "valkey-cli" => {
            let operands =
                command.operands(&["-h", "-p", "-a", "-n", "-u", "-s", "-r", "-i", "--user", "--pass", "--pattern"]);
            let call = operands.iter().map(|word| word.as_str()).collect::<Vec<_>>().join(" ");
            redis_writes(&call) || command.has_flag(&["--eval"]) || input_writes(command, event, redis_writes)
        }
        program => {
            let Some(client) = SQL_CLIENTS.iter().find(|client| client.programs.contains(&program)) else {
                return false;
            };
            let operands = client.operands.map(|(first, valued)| command.operands(valued).into_iter().skip(first));
            let mut given =
                values(command, client.inline).into_iter().chain(operands.into_iter().flatten().map(Word::as_str));
            given.any(sql::writes)
                || values(command, client.script).iter().any(|script| *script != "-")
                || input_writes(command, event, sql::writes)
        }
    }
}

/// An MCP tool that is handed SQL. A `query` may as well be a search, so it must look like a write.
pub fn tool_writes(event: &Event) -> bool {
    workflow::tools::is_mcp_call(event)
        && (event.text("/tool_input/sql").is_some_and(|text| sql::writes(&text))
            || event.text("/tool_input/query").is_some_and(|text| sql::is_plainly_a_write(&text)))
}

fn redis_writes(calls: &str) -> bool {
    let is_read =
        |call: String| REDIS_READS.iter().any(|read| call.strip_prefix(read).is_some_and(|rest| rest.starts_with(' ')));
    calls.lines().map(str::trim).any(|call| !call.is_empty() && !is_read(call.to_lowercase() + " "))
}

fn input_writes(command: &Command, event: &Event, writes: impl Fn(&str) -> bool) -> bool {
    if let Some(text) = command.stdin() {
        return writes(&text);
    }
    // A substitution in an argument feeds the command too, but not its input.
    let is_piped =
        !command.fed_by().is_empty() && !command.args().iter().any(|arg| arg.is_unknown() && arg.contains("$("));
    let is_own =
        |file: &&hookpolicy::File| file.command().is_some_and(|reader| reader.to_string() == command.to_string());
    let is_named =
        |path: &str| command.args().iter().any(|arg| path.rsplit('/').next().is_some_and(|name| arg.ends_with(name)));
    is_piped
        || event
            .files()
            .iter()
            .filter(|file| file.access() == Access::Read)
            .filter(is_own)
            .any(|file| !is_named(file.path()))
}

/// Every value of these options, which may be repeated, attached, or last in a cluster such as `-Atc`.
fn values<'a>(command: &'a Command, names: &[&str]) -> Vec<&'a str> {
    let args = command.args();
    let value_at = |(index, arg): (usize, &'a Word)| {
        let ends_cluster = |name: &str| {
            let letters = arg
                .strip_prefix('-')
                .filter(|letters| letters.len() <= 5 && letters.bytes().all(|byte| byte.is_ascii_alphabetic()));
            name.len() == 2 && letters.is_some_and(|letters| letters.ends_with(name.trim_start_matches('-')))
        };
        if names.iter().any(|name| arg == name || ends_cluster(name)) {
            return Some(args.get(index + 1)?.as_str());
        }
        names.iter().find_map(|name| {
            let rest = arg.as_str().strip_prefix(name)?;
            // `-csv` is an option of its own, not `-c sv`.
            rest.strip_prefix('=').or((name.len() == 2 && rest.contains([' ', '.'])).then_some(rest))
        })
    };
    args.iter().enumerate().filter_map(value_at).collect()
}
