//! `hookcli pause`

use std::process::ExitCode;
use std::time::Duration;

use hookcore::store::Pause;

use crate::context::Context;
use crate::terminal::{line, print_json, say};
use crate::{dirs, person, when};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How long, such as 15m or 2h; at most 24h. Without it, say whether a pause is in force
    #[arg(long = "for", value_name = "TIME", value_parser = parse_length)]
    length: Option<Duration>,
    /// End the pause now
    #[arg(long, visible_alias = "off", conflicts_with = "length")]
    end: bool,
    /// Why, for the log
    #[arg(long, short = 'm', value_name = "TEXT", requires = "length")]
    reason: Option<String>,
}

fn parse_length(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(length) if length > Pause::LONGEST => {
            Err("a pause lasts at most 24h; for longer, set a policy's mode in the config")
        }
        Ok(length) if !length.is_zero() => Ok(length),
        _ => Err("expected a time such as 15m or 2h"),
    }
}

pub fn run(args: Args, context: &Context) -> anyhow::Result<ExitCode> {
    let oversight = person::oversight(context)?;
    if let Some(length) = args.length {
        person::warn(oversight.start_pause(&Pause::new(&person::name(), length), args.reason.as_deref())?);
    } else if args.end {
        person::warn(oversight.end_pause(&person::name())?);
        // Whichever agent the person has in mind, "the guards are on" must be true of it.
        for data in dirs::pinned_data_dirs(&context.dirs.home).into_iter().filter(|data| *data != context.dirs.data) {
            let other = Context { dirs: dirs::Dirs { data, ..context.dirs.clone() }, ..context.clone() };
            person::warn(person::oversight(&other)?.end_pause(&person::name())?);
        }
    }
    match oversight.pause() {
        pause if context.json => print_json(&serde_json::json!({ "paused": pause.is_some(), "pause": pause }))?,
        Some(pause) => {
            say!("The guards are paused until {}, by {}.", when::local(pause.until), line(&pause.by))?;
            say!("Managed rules, held calls and hookcli's own protection still apply. To end it: hookcli pause --end")?;
        }
        None if args.end => say!("The guards are on.")?,
        None => say!("The guards are on. To suspend them: hookcli pause --for 15m")?,
    }
    Ok(ExitCode::SUCCESS)
}
