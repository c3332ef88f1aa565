//! `hookcli approvals`

use std::process::ExitCode;

use hookcore::store::Time;
use hookcore::store::approvals::{Kind, Request, Ruling, State};

use crate::context::Context;
use crate::terminal::{line, print_json, say, text};
use crate::{person, when};

/// How much of a call a listing shows.
const PREVIEW: usize = 600;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// List the calls that wait for a person, and recent blocks that can be lifted
    List {
        /// Include those that were decided, used or expired in the last week
        #[arg(long)]
        all: bool,
    },
    /// Show one request in full
    Show { id: String },
    /// Let a held or blocked call through, once
    Approve(Decide),
    /// Refuse a call, or withdraw an approval that is not used yet
    Deny(Decide),
}

#[derive(Debug, clap::Args)]
struct Decide {
    id: String,
    /// Why. It is logged, and after a denial the model hears it
    #[arg(long, short = 'm', value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let oversight = person::oversight(context)?;
    let store = oversight.approvals()?;
    let tidy = |id: &str| id.trim().to_lowercase();
    match args.command.unwrap_or(Command::List { all: false }) {
        Command::List { all } if context.json => print_json(&store.list(all)?)?,
        Command::List { all } => {
            let requests = store.list(all)?;
            requests.iter().try_for_each(|request| show(request, PREVIEW))?;
            if requests.iter().any(|request| request.state == State::Pending) {
                say!("Decide with `hookcli approvals approve ID` or `hookcli approvals deny ID --reason TEXT`.")?;
            } else {
                say!("Nothing is waiting for approval.")?;
            }
        }
        Command::Show { id } if context.json => print_json(&store.get(&tidy(&id))?)?,
        Command::Show { id } => show(&store.get(&tidy(&id))?, usize::MAX)?,
        ref command @ (Command::Approve(ref decide) | Command::Deny(ref decide)) => {
            let ruling = Ruling::new(matches!(command, Command::Approve(_)), &person::name(), decide.reason.as_deref());
            let overruled = if ruling.approve { None } else { store.get(&tidy(&decide.id))?.by };
            let request = person::warn(oversight.decide(&tidy(&decide.id), &ruling)?);
            if context.json {
                print_json(&request)?;
            } else {
                show(&request, PREVIEW)?;
                if let Some(by) = overruled {
                    say!("This withdraws the approval that {} gave.", line(&by))?;
                }
                say!("{}", text(&next_step(&request)))?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn show(request: &Request, preview: usize) -> anyhow::Result<()> {
    let (call, now) = (&request.call, Time::now());
    let kind = if call.kind == Kind::Held { "held" } else { "blocked" };
    let mut status =
        format!("{}  {}  {kind} {} ago", request.id, request.state, when::rough(now.since(request.created)));
    if matches!(request.state, State::Pending | State::Approved) {
        status += &format!(", expires in {}", when::rough(request.expires.since(now)));
    }
    say!("{}", line(&status))?;
    say!("  {}", line(&format!("{} in {} ({} session {})", call.tool, call.cwd, call.agent, call.session)))?;
    // The bar keeps a command's own lines from passing for ours.
    let shown: String = call.text.chars().take(preview).collect();
    text(&shown).lines().try_for_each(|row| say!("  | {row}"))?;
    if shown.len() < call.text.len() {
        say!("  There is more: hookcli approvals show {}", line(&request.id))?;
    } else if call.truncated {
        say!("  The call goes on past what was kept. An approval covers all of it.")?;
    }
    text(&call.reason).lines().try_for_each(|row| say!("  why: {row}"))?;
    if let Some(by) = &request.by {
        let note = request.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        say!("  decided by {}", line(&format!("{by}{note}")))?;
    }
    Ok(say!()?)
}

fn next_step(request: &Request) -> String {
    match (request.state, &request.call.resume) {
        (State::Approved, Some(resume)) => format!("Approved, once. To run it:\n  {}", line(resume)),
        (State::Approved, None) => "Approved, once. Have the agent try the same call again.".into(),
        (_, Some(resume)) => format!("Denied. To tell the model and carry on:\n  {}", line(resume)),
        (_, None) => "Denied.".into(),
    }
}
