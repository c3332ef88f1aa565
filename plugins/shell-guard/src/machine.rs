//! Commands that harm the machine or an account in ways that no subcommand names.

use hookpolicy::{Command, Event};

use crate::rules::*;
use crate::{listed, matched};

const SHELLS: &str = "sh bash zsh dash ash ksh";
const SOCKETS: &str = "nc ncat netcat nc.* telnet";
/// What a REST API calls the things that hold data or run a service.
const RESOURCES: &str = "volumes databases clusters instances droplets servers buckets projects apps zones repos \
    snapshots backups indexes services";

pub(crate) fn judge(command: &Command, event: &Event) -> Option<&'static Guard> {
    let program = command.usual_name();
    let (guard, fires) = match program {
        "crontab" => (&CRONTAB, replaces_crontab(command, event)),
        "kill" => {
            (&KILL_ALL, command.args().iter().skip(1).any(|word| word == "-1") && !command.has_flag(&["-0", "-l"]))
        }
        "pkill" | "killall" => (&KILL_ALL, names_every_process(command)),
        "curl" | "http" | "https" | "xh" => (&CLOUD_DELETE, deletes_by_api(command)),
        _ => (&REVERSE_SHELL, serves_a_shell(program, command, event)),
    };
    fires.then_some(guard)
}

fn replaces_crontab(command: &Command, event: &Event) -> bool {
    let lists = |other: &Command| other.program() == "crontab" && other.parsed().has(&["-l"]);
    let parsed = command.parsed();
    parsed.has(&["-r"])
        || !parsed.has(&["-l", "-e", "-n", "-T", "-V", "-h", "--help"]) && !event.commands().iter().any(lists)
}

fn names_every_process(command: &Command) -> bool {
    let parsed = command.parsed();
    let is_user = |option: &str| listed("-u -U --user --euid --uid", option);
    let mut patterns = parsed.operands.iter().filter(|operand| !operand.maybe_value_of.as_deref().is_some_and(is_user));
    match patterns.next() {
        Some(pattern) => pattern.word.is_empty() || listed(". .* .+ ^", &pattern.word),
        None => parsed.is_on(is_user),
    }
}

fn deletes_by_api(command: &Command) -> bool {
    let args = command.args();
    let is_local = |url: &str| ["//localhost", "//127.", "//0.0.0.0", "//[::1]"].iter().any(|host| url.contains(host));
    let Some(url) = args.iter().find(|word| word.starts_with("https://") && !is_local(word)) else { return false };
    let mut names = url.split('?').next().unwrap_or_default().trim_end_matches('/').rsplit('/');
    let is_delete = args.iter().any(|word| listed("DELETE -XDELETE --request=DELETE", word));
    let mutates = |body: &str| {
        let is_resource =
            |name: &str| RESOURCES.split_ascii_whitespace().any(|plural| name == plural.trim_end_matches('s'));
        let calls = body.split_once("mutation").map_or("", |(_, rest)| rest).split(|c: char| !c.is_ascii_alphabetic());
        calls.map(str::to_ascii_lowercase).any(|call| {
            let deleted = |verb| call.strip_prefix(verb).or(call.strip_suffix(verb));
            ["delete", "destroy"].into_iter().filter_map(deleted).any(|name| is_resource(name) || name == "environment")
        })
    };
    is_delete && names.nth(1).is_some_and(|kind| listed(RESOURCES, kind)) || args.iter().any(|word| mutates(word))
}

fn serves_a_shell(program: &str, command: &Command, event: &Event) -> bool {
    let is_shell = |command: &Command| listed(SHELLS, command.program());
    let mentions =
        |parts: &[&str]| command.args().iter().any(|word| parts.iter().any(|part| word.to_lowercase().contains(part)));
    match program {
        "socat" => mentions(&["exec:", "system:"]) && mentions(&["sh"]) && mentions(&["tcp", "ssl", "udp"]),
        "python" | "perl" | "ruby" | "php" | "node" => {
            mentions(&["socket", "fsockopen", "net.connect"])
                && mentions(&["pty.spawn", "sh -i", "\"-i\"", "'-i'"])
                && mentions(&["/bin/sh", "/bin/bash", "spawn(\"sh", "spawn('sh", "spawn(\"bash", "spawn('bash"])
        }
        _ if listed(SHELLS, program) => {
            let is_socket =
                |file: &hookpolicy::File| file.path().starts_with("/dev/tcp/") || file.path().starts_with("/dev/udp/");
            command.args().iter().all(|word| word.starts_with('-')) && event.files().iter().any(is_socket)
        }
        _ if program.starts_with(['n', 't']) && matched(SOCKETS, program) => {
            let runs = command.has_flag(&["-e", "-c", "--exec", "--sh-exec"]) && mentions(&["sh", "cmd"]);
            runs || command.fed_by().iter().any(is_shell)
                && event.commands().iter().any(|other| other.program() == "mkfifo")
        }
        _ => false,
    }
}
