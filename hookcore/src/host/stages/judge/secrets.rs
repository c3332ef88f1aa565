//! The host's own objections to a call. They need the project's secrets, which no policy is given.

use std::path::Path;

use crate::agents::can_replace_output;
use crate::effects::Command;
use crate::mask::Prints;
use crate::protocol::Decision;
use crate::sandbox::Subject;
use crate::secrets::MARKER_START;
use crate::store::files::read_limited;

/// These only look for a text or pass it on. Where it ends up is among the call's files.
const KEEP_NOTHING: &[&str] =
    &["grep", "egrep", "fgrep", "rg", "ag", "ack", "echo", "printf", "cat", "tee", "test", "["];
const MAX_FILE_BYTES: u64 = 16 << 20;

pub(super) fn objection(subject: &Subject) -> Option<Decision> {
    written_marker(subject).or_else(|| unmaskable_output(subject))
}

fn written_marker(subject: &Subject) -> Option<Decision> {
    let effects = subject.effects();
    let markers = |text: &str| -> Vec<String> {
        let masker = text.contains(MARKER_START).then(|| subject.masker()).flatten();
        masker.into_iter().flat_map(|masker| masker.markers(text)).map(str::to_owned).collect()
    };
    let in_file = effects.files.iter().find_map(|file| {
        let mut new = markers(file.new_text.as_deref()?).into_iter().peekable();
        new.peek()?;
        let old = read_limited(Path::new(&file.path.text), MAX_FILE_BYTES).unwrap_or_default();
        new.find(|marker| memchr::memmem::find(&old, marker.as_bytes()).is_none())
    });
    let keeps = |command: &&Command| command.reached_by.is_empty() && !KEEP_NOTHING.contains(&&*command.program.text);
    let given = effects.commands.iter().filter(keeps).flat_map(|command| {
        let words = command.args.iter().chain(command.env.iter().map(|(_, value)| value));
        words.map(|word| &word.text).chain(&command.stdin)
    });
    let marker = in_file.or_else(|| given.flat_map(|text| markers(text)).next())?;
    let reason = format!(
        "`{marker}` only stands for a secret that was hidden from you, so using it would destroy the real value. \
         Change only the text around it, or refer to the secret by its variable."
    );
    Some(Decision { rule: Some("mask.marker".into()), ..Decision::deny(reason) })
}

fn unmaskable_output(subject: &Subject) -> Option<Decision> {
    if can_replace_output(&subject.event) {
        return None;
    }
    let command = match Prints::of(subject.effects()) {
        Prints::Anything | Prints::Settings => return None,
        Prints::Variables { own: true, .. } if !subject.masker()?.in_environment => return None,
        Prints::Variables { command, .. } | Prints::Store(command) => command,
    };
    let reason = format!(
        "`{command}` prints secrets, and here no hook can hide them from the model. Pass the value on without \
         printing it, as in `TOKEN=$(…) make deploy`."
    );
    Some(Decision { rule: Some("mask.print".into()), ..Decision::ask(reason) })
}
