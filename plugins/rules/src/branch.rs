//! The branch at each point of a call, since a checkout changes what a later command means.

use hookpolicy::{Command, Event, Word};

/// Where a command would run.
#[derive(Clone, Default)]
pub struct Point {
    /// None on a detached head or outside git.
    pub branch: Option<String>,
    pub default: Option<String>,
    /// The folder or the branch is only known at run time.
    pub is_unknown: bool,
}

/// The fact `checkout:FOLDER`.
#[derive(Clone, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Checkout {
    root: String,
    branch: Option<String>,
    default_branch: Option<String>,
}

/// One for each of the call's commands, or else the event's own.
pub fn points(event: &Event) -> Vec<Point> {
    let owned = |name: Option<&str>| name.map(str::to_owned);
    if event.commands().is_empty() {
        return vec![Point {
            branch: owned(event.branch()),
            default: owned(event.default_branch()),
            is_unknown: false,
        }];
    }
    let mut switched: Vec<(String, Point)> = Vec::new();
    let point = |command: &Command| {
        let checkout = folder(command).and_then(|folder| event.fact(&format!("checkout:{folder}")).ok()?);
        let Some(Checkout { root, branch, default_branch }) = checkout else {
            return Point { is_unknown: command.remote().is_none(), ..Point::default() };
        };
        let earlier = switched.iter().rfind(|(there, _)| *there == root).map(|(_, point)| point.clone());
        let here = earlier.unwrap_or(Point { branch, default: default_branch, is_unknown: false });
        if let Some(target) = switch_target(command) {
            let branch = target.literal().filter(|name| *name != "-" && !name.starts_with('@'));
            switched.push((root, Point { is_unknown: branch.is_none(), branch: owned(branch), ..here.clone() }));
        }
        here
    };
    event.commands().iter().map(point).collect()
}

/// The points of the commands that are just like this one.
pub fn points_of(command: &Command, event: &Event) -> Vec<Point> {
    let is_same = |other: &Command| {
        (other.program(), other.args(), other.cwd()) == (command.program(), command.args(), command.cwd())
    };
    event.commands().iter().zip(points(event)).filter(|(other, _)| is_same(other)).map(|(_, point)| point).collect()
}

fn folder(command: &Command) -> Option<String> {
    let mut folder = command.cwd().literal().filter(|_| command.remote().is_none())?.to_owned();
    let moves = command.parsed().options.iter().filter(|option| option.depth == 0 && option.name == "-C");
    for path in moves.filter(|_| command.program() == "git").flat_map(|option| &option.value) {
        folder = if path.literal()?.starts_with('/') { path.to_string() } else { format!("{folder}/{path}") };
    }
    Some(folder)
}

fn switch_target(command: &Command) -> Option<Word> {
    let parsed = command.parsed();
    let verb = parsed.subcommand.first().filter(|_| command.program() == "git")?;
    if verb != "checkout" && verb != "switch" {
        return None;
    }
    let creates = |name: &str| ["-b", "-B", "-c", "-C", "--orphan", "--create", "--force-create"].contains(&name);
    if let Some(created) = parsed.options.iter().find(|option| option.depth > 0 && creates(&option.name)) {
        return created.value.clone();
    }
    let [only] = parsed.operands.as_slice() else { return None };
    // A checkout that the host expects to discard something names a file, unless it is forced.
    let names_file = only.after_dashes
        || parsed.has(&["--ours", "--theirs", "-p", "--patch"])
        || verb == "checkout" && !parsed.has(&["-f", "--force"]) && command.discards().is_some();
    let local =
        |name: &str| name.split_once('/').filter(|_| parsed.has(&["-t", "--track"])).map(|(_, name)| name.into());
    (!names_file).then(|| only.word.literal().and_then(local).unwrap_or_else(|| only.word.clone()))
}
