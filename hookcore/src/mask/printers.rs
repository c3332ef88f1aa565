//! The commands that are known to print secrets, and whether a call would show what they print.

use super::sensitive::{Hint, hint};
use crate::effects::{Access, Command, Effects, File, listed};

/// What a call's output is known to hold.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Prints {
    #[default]
    Anything,
    /// A file of settings, in which a random value beside a secret's name is one.
    Settings,
    /// Variables with their names, or one that looks secret. `own` says that it is the whole of the agent's own
    /// environment, which the hook shares.
    Variables { command: String, own: bool },
    /// What a secret store gave to the named command. Nothing tells it from the rest of the output.
    Store(String),
}

/// The program, then words that its arguments hold in this order. `|` separates choices and `*` stands for any start
/// or end. `+WORD` must be there too, anywhere, and `!WORD` must not.
const STORES: &[&str] = &[
    "pass|gopass|passage * !ls|list|find|search|insert|add|edit|rm|remove|delete|mv|rename|cp|copy|git|init|sync|version|help|-c|--clip",
    "op read !-o|--out-file*",
    "op inject !-o|--out-file*",
    "op item get +--reveal|--otp|*json",
    "op document get !-o|--out-file*",
    "bw get password|item|notes|totp",
    "bw list items",
    "bw unlock",
    "bws secret get|list",
    "rbw get|code",
    "lpass show",
    "keepassxc-cli show|export",
    "secret-tool lookup|search",
    "keyring get",
    "security find-generic-password|find-internet-password +-w|-g|-gs|-ws|-wa|-ga",
    "vault|bao kv get !metadata",
    "vault|bao read !sys/*",
    "vault|bao print token",
    "vault|bao token create",
    "aws secretsmanager get-secret-value|batch-get-secret-value",
    "aws ssm get-parameter* +--with-decryption",
    "aws kms decrypt",
    "aws configure get *secret_access_key|*session_token",
    "aws configure export-credentials",
    "aws ecr|ecr-public|codeartifact get-login-password|get-authorization-token",
    "aws sts get-session-token|assume-role*",
    "aws eks get-token",
    "gcloud secrets versions access !--out-file*",
    "gcloud auth print-access-token|print-identity-token|print-refresh-token",
    "az keyvault secret show",
    "az account get-access-token",
    "az storage account keys list",
    "kubectl|oc get secret|secrets|secret/*|secrets/* +*yaml|*json|*jsonpath*|*template*|*custom-columns*",
    "kubectl|oc config view +--raw|--flatten",
    "kubectl|oc create token",
    "gh|fly|flyctl auth token",
    "git credential fill",
    "docker-credential-*|git-credential-* get",
    "heroku config:get|auth:token",
    "doppler secrets !set|delete|upload|--only-names",
    "infisical secrets|export !set|delete|folders",
    "chamber read|export|env",
    "dotenvx get",
    "sops -d|--decrypt|decrypt !-i|--in-place|--output|--output=*",
    "ansible-vault view",
    "rails credentials:show",
    "pulumi +--show-secrets",
    "Get-Secret|get-secret|Get-AzKeyVaultSecret|get-azkeyvaultsecret +-AsPlainText|-asplaintext",
];

const OWN_LISTINGS: &str = "env|printenv|set|export|declare|typeset";
const LISTINGS: &[&str] = &[
    "env|printenv|set|export|declare|typeset !*",
    "env|printenv|export|declare|typeset -0|-p|-x !*=*",
    "docker|podman|nerdctl inspect !-f|--format*|network|volume",
    "docker|podman|nerdctl inspect +*Env*|*Config}}*",
    "docker|podman compose config !-q|--quiet|--services",
    "docker-compose config !-q|--quiet|--services",
    "heroku config",
    "cat|strings|tr|xargs */environ",
    "Get-ChildItem|get-childitem|gci|dir|ls env:*|Env:*",
];

const SETTINGS: &str =
    "*.json|*.jsonc|*.yaml|*.yml|*.toml|*.ini|*.cfg|*.conf|*.properties|*.tfvars|*rc|*profile|*/config";

/// What goes into these comes out again, more or less.
const FILTERS: &str = "cat head tail tee echo printf print base64 xxd od hexdump jq yq grep egrep rg sed awk cut tr sort \
                       uniq rev fold nl paste column less more xargs env printenv strings python python3 Select-String";

impl Prints {
    pub(crate) fn of(effects: &Effects) -> Self {
        let shown = shown(effects);
        let named = |table: &[&str]| {
            shown
                .iter()
                .find_map(|command| Some((*command, table.iter().find_map(|row| name_if_matches(row, command))?)))
        };
        if let Some((_, command)) = named(STORES) {
            return Self::Store(command);
        }
        if let Some(command) = shown.iter().find(|command| expands_a_secret(command)) {
            return Self::Variables { command: command.program.text.clone(), own: false };
        }
        let is_settings =
            |file: &File| file.access == Access::Read && !file.quiet && matches(SETTINGS, &file.path.text);
        let otherwise = if effects.files.iter().any(is_settings) { Self::Settings } else { Self::Anything };
        named(LISTINGS).map_or(otherwise, |(listing, command)| {
            let lists_own = matches(OWN_LISTINGS, &listing.program.text);
            Self::Variables { command, own: lists_own && listing.remote.is_none() && listing.via.is_empty() }
        })
    }
}

/// The commands whose output reaches the call's, directly or through filters.
fn shown(effects: &Effects) -> Vec<&Command> {
    let mut seen = vec![false; effects.commands.len()];
    let mut pending = effects.printed.clone().unwrap_or_else(|| unconsumed(effects));
    let mut shown = Vec::new();
    while let Some(index) = pending.pop() {
        let Some((command, seen @ false)) = effects.commands.get(index).zip(seen.get_mut(index)) else { continue };
        *seen = true;
        shown.push(command);
        if is_filter(command) {
            pending.extend(&command.fed_by);
        }
    }
    shown
}

fn unconsumed(effects: &Effects) -> Vec<usize> {
    let consumed: std::collections::BTreeSet<_> = effects.commands.iter().flat_map(|command| &command.fed_by).collect();
    (0..effects.commands.len()).filter(|index| !consumed.contains(index)).collect()
}

fn is_filter(command: &Command) -> bool {
    let has = |choices| command.args.iter().any(|arg| matches(choices, &arg.text));
    match command.program.text.as_str() {
        "grep" | "egrep" | "rg" => !has("-q|-c|--quiet|--count"),
        "python" | "python3" => has("json.tool"),
        program => listed(FILTERS, program),
    }
}

fn matches(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| match (choice.strip_prefix('*'), choice.strip_suffix('*')) {
        (Some(end), Some(_)) => word.contains(end.trim_end_matches('*')),
        (Some(end), None) => word.ends_with(end),
        (None, Some(start)) => word.starts_with(start),
        (None, None) => word == choice,
    })
}

/// The program with its subcommands, and none of its operands.
fn name_if_matches(row: &str, command: &Command) -> Option<String> {
    let mut parts = row.split(' ');
    let mut name = parts
        .next()
        .filter(|programs| matches(programs, &command.program.text))
        .map(|_| command.program.text.clone())?;
    let arguments = || command.args.iter().map(|arg| arg.text.as_str());
    let mut in_order = arguments();
    for part in parts.chain(["!--help|-h|--version"]) {
        match part.split_at_checked(1)? {
            ("+", choices) => drop(arguments().find(|arg| matches(choices, arg))?),
            ("!", choices) if arguments().any(|arg| matches(choices, arg)) => return None,
            ("!", _) => {}
            _ => {
                let found = in_order.find(|arg| matches(part, arg))?;
                if part.split('|').any(|choice| choice == found) || found == "show" {
                    name.extend([" ", found]);
                }
            }
        }
    }
    Some(name)
}

/// `echo $API_TOKEN` or `printenv API_TOKEN`. `${#NAME}` and `${NAME:+set}` don't give the value.
fn expands_a_secret(command: &Command) -> bool {
    let expands = |text: &str| {
        text.split('$').skip(1).any(|rest| {
            let rest = rest.trim_start_matches('{');
            let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
            hint(name) == Hint::Secret && !rest.trim_start_matches(name).trim_start_matches(':').starts_with('+')
        })
    };
    match command.program.text.as_str() {
        "printenv" => command.args.iter().any(|name| hint(&name.text) == Hint::Secret),
        "echo" | "printf" => command.args.iter().any(|word| !word.is_literal() && expands(&word.text)),
        _ => false,
    }
}
