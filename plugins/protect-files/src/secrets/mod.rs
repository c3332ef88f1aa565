//! Secrets files: what may be done with one, and what to do instead.

pub(crate) mod committing;
pub(crate) mod indirect;
pub(crate) mod names;
mod values_left_out;

use hookpolicy::{Access, Command, Event};

use self::names::{Secret, classify, classify_folder, is_template};
use crate::path::Path;
use crate::touch::Touch;
use crate::{Finding, is_prompt, listed, rules};

/// A word in the name of an option whose file a program uses without showing it, such as `--env-file`.
const LOADING_OPTIONS: &str = "env envfile dotenv key keys keyfile privatekey identity cert certfile pem credentials cred \
    kubeconfig keystore ks storefile keypair config userconfig netrc password pass secret secrets token state var defaults";
/// A word in the name of an option that names a file without opening it.
const NAMING_OPTIONS: &str = "exclude ignore skip watch";

pub(crate) fn secret_of(event: &Event, touch: &Touch) -> Option<Secret> {
    let whole = |path: &Path| classify_folder(path, event).filter(|_| touch.recursive);
    touch.paths(event).find_map(|path| classify(&path, event).or_else(|| whole(&path)))
}

pub(crate) fn judge(event: &Event, touch: &Touch, all: &[Touch]) -> Option<Finding> {
    // A script that makes a key or a `.env` where there is none does no harm.
    if touch.quiet || touch.is_followed() && !touch.exists() {
        return None;
    }
    let Some(secret) = secret_of(event, touch) else { return grants_access(event, touch) };
    let (path, holds) = (touch.shown(event), secret.holds());
    match touch.access {
        // Pasted code has words like `@app.key` that name no file.
        Access::Read if is_prompt(event) => (touch.exists() || touch.path.contains("/.")).then(|| {
            let advice = "Send it again without the @, and name the variables that matter rather than their values.";
            (&rules::SECRETS_PROMPT, format!("The prompt would send {path} to the model, and it {holds}. {advice}"))
        }),
        Access::Read if is_handed_over(touch) || stays_a_secret(event, touch, all) => None,
        Access::Read if secret == Secret::Env && values_left_out::by(touch, event) => None,
        Access::Read => {
            let rule = if secret == Secret::Likely { &rules::SECRETS_LIKELY } else { &rules::SECRETS_READ };
            Some((rule, format!("{path} {holds}, so it must not be shown, copied or sent. {}", secret.instead())))
        }
        Access::Write if starts_from_template(event, touch) => None,
        Access::Write if !touch.exists() && touch.copy_of().is_none() && touch.is_scratch(event) => None,
        Access::Write => {
            let advice = "Put new names in a template such as `.env.example`, and let the user fill in the real file.";
            let advice = if secret == Secret::Env { advice } else { "Tell the user what to put there instead." };
            Some((&rules::SECRETS_WRITE, format!("This writes to {path}, which {holds}. {advice}")))
        }
        Access::Delete => {
            let reason = format!("This deletes {path}, which {holds} that git can't bring back. Leave it to the user.");
            Some((&rules::SECRETS_DELETE, reason))
        }
    }
}

impl Secret {
    fn holds(self) -> &'static str {
        match self {
            Self::Env => "holds secrets",
            Self::PrivateKey => "holds private keys",
            Self::Credentials => "holds credentials",
            Self::Likely => "may hold secrets",
        }
    }

    fn instead(self) -> &'static str {
        match self {
            Self::Env => {
                "For the names, read `.env.example` or run `cut -d= -f1 FILE`. To use the values, load the file \
                 unseen: `set -a; source FILE` or `--env-file FILE`."
            }
            Self::PrivateKey => "Give its path to the program that needs it (`ssh -i FILE`), or read the public half.",
            Self::Credentials | Self::Likely => "Let the program that needs it load it, or ask the user.",
        }
    }
}

/// These may be read, but writing to them lets somebody in or redirects a login.
fn grants_access(event: &Event, touch: &Touch) -> Option<Finding> {
    let is_list = |path: Path| path.name().starts_with("authorized_keys") && path.is_below(".ssh");
    (touch.access != Access::Read && touch.paths(event).any(is_list)).then(|| {
        let reason = format!("{} decides who can log in. Give the user the line to add or remove.", touch.shown(event));
        (&rules::SECRETS_WRITE, reason)
    })
}

/// Whether each mention of the file is the value of an option that loads it, in a program that the host doesn't know.
fn is_handed_over(touch: &Touch) -> bool {
    let Some(command) = touch.command() else { return false };
    let name = touch.spellings().last().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let args = command.args();
    let options = args.iter().enumerate().filter(|(_, arg)| arg.ends_with(name)).map(|(index, arg)| {
        let before = index.checked_sub(1).and_then(|before| args.get(before)).map_or("", |word| word.as_str());
        arg.split_once('=').map_or(before, |(option, _)| option)
    });
    let takes = |option: &str| {
        let is_long = option.starts_with('-') && option.len() > 3 && !option.contains('=');
        let option = option.to_ascii_lowercase();
        is_long
            && option.split(['-', '_', '.']).any(|word| listed(LOADING_OPTIONS, word) || listed(NAMING_OPTIONS, word))
    };
    let mut options = options.peekable();
    !shows_its_operands(&command) && options.peek().is_some() && options.all(takes)
}

/// To these, such an option is a switch: `diff --ignore-case .env x`, `cp --skip-old-files .env x`.
fn shows_its_operands(command: &Command) -> bool {
    listed(
        "cat grep egrep rg ag diff sort uniq less more base64 tar zip cp mv rsync jq yq git bat od",
        command.program(),
    )
}

/// Whether it is only copied or moved to another secrets file, whose writing is judged instead.
fn stays_a_secret(event: &Event, touch: &Touch, all: &[Touch]) -> bool {
    let mut copies = all.iter().filter(|copy| copy.copy_of().as_ref() == Some(&touch.path)).peekable();
    touch.is_by("cp mv ln") && copies.peek().is_some() && copies.all(|copy| secret_of(event, copy).is_some())
}

/// `cp .env.example .env` onto a missing file shows nothing and loses nothing.
fn starts_from_template(event: &Event, touch: &Touch) -> bool {
    let source =
        touch.copy_of().or_else(|| match touch.command().filter(|command| command.program() == "cat")?.args() {
            [only] => Some(only.text.clone()),
            _ => None,
        });
    !touch.exists() && source.is_some_and(|source| is_template(Path::literal(&source, event).name()))
}
