//! Downloads that are run as code.

use hookpolicy::Command;

use crate::finding::Finding;
use crate::listed;
use crate::rules::DOWNLOAD;

const DOWNLOADERS: &str = "curl wget wget2 fetch http https xh curlie aria2c axel lwp-request GET lynx links w3m nc ncat netcat \
    socat ftp Invoke-WebRequest Invoke-RestMethod DownloadString";
/// Programs that download with one of these among their arguments.
const CLIENTS: [(&str, &str); 5] = [
    ("gh glab", "api gist download"),
    ("aws", "s3"),
    ("gsutil rclone", "cat cp"),
    ("gcloud", "cat"),
    ("openssl", "s_client"),
];

pub(crate) fn judge(command: &Command) -> Option<Finding> {
    let source = command.code_from().into_iter().find(downloads)?;
    let subject = format!("{} … | {}", source.program(), command.program().literal().unwrap_or("sh"));
    Some(Finding::new(&DOWNLOAD, &subject, crate::git::folder(command).as_deref()).by(command))
}

fn downloads(command: &Command) -> bool {
    let program = command.program();
    let fetches = |words| command.args().iter().any(|word| listed(words, word));
    let inlines_url = || command.args().iter().any(|word| word.contains("://") && word.contains('('));
    listed(DOWNLOADERS, program)
        || CLIENTS.iter().any(|(programs, words)| listed(programs, program) && fetches(words))
        || listed("python python3 node ruby perl php", program) && inlines_url()
}
