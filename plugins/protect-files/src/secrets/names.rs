//! Tells a secrets file by its name and place. Nothing is opened.

use hookpolicy::{Event, wildcard};

use crate::listed;
use crate::path::Path;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Secret {
    Env,
    PrivateKey,
    Credentials,
    /// A name that harmless files have too.
    Likely,
}

/// A word in a name that marks a stand-in for the real file.
const TEMPLATE_WORDS: &str = "example examples sample samples template templates tmpl tpl dist default defaults schema \
                              skel skeleton stub placeholder j2 jinja jinja2 erb in";
/// Extensions of code, prose and ciphertext.
pub(crate) const NO_SECRET_EXTENSIONS: &str = "md mdx rst adoc html js mjs cjs jsx ts mts cts tsx py pyi pyc rb go rs java kt swift \
                                    c h cc cpp cs php ex exs lua vue svelte snap pub gpg enc age sops vault sig sha256";
/// A word in the name of a `.pem` or `.key` that marks it as the public half.
const PUBLIC_WORDS: &str = "pub public pubkey publickey";
const CERTIFICATE_WORDS: &str = "cert certs certificate certificates crt cer ca cas cacert cacerts rootca root roots chain \
                                 fullchain bundle csr req crl dh dhparam dhparams intermediate issuer truststore";
const KEY_EXTENSIONS: &str = "p12 pfx p8 pk8 pkcs8 pkcs12 ppk jks keystore keytab kdbx";
const BACKUP_EXTENSIONS: &str = "bak backup old orig save tmp copy swp swo";
const DATA_EXTENSIONS: &str = "json yaml yml toml ini cfg conf properties xml txt csv";
const KEY_TYPES: &str = "rsa dsa ecdsa ed25519";

const CREDENTIAL_NAMES: &str = ".netrc _netrc .git-credentials .pgpass pgpass.conf .my.cnf .mylogin.cnf .pypirc .s3cfg .boto \
    .vault-token .vault_pass .vault-pass .vault_password .dockercfg .terraformrc .databrickscfg .passwd-s3fs .credentials.json \
    application_default_credentials.json credentials.tfrc.json oauth_creds.json accesstokens.json rclone.conf kubeconfig";
/// These are ordinary in a project.
const HOME_NAMES: &str = ".npmrc .yarnrc.yml";
const CREDENTIAL_PATHS: &str = ".aws/credentials .kube/config .docker/config.json .config/gh/hosts.yml .config/hub \
    .config/git/credentials .config/glab-cli/config.yml .config/doctl/config.yaml .config/hcloud/cli.toml \
    .config/containers/auth.json .config/sops/age/keys.txt .config/gcloud/credentials.db .config/gcloud/access_tokens.db \
    .azure/msal_token_cache.json .azure/msal_token_cache.bin .azure/service_principal_entries.json .cargo/credentials \
    .cargo/credentials.toml .gem/credentials .pulumi/credentials.json .fly/config.yml .aliyun/config.json \
    .cache/huggingface/token .huggingface/token .kaggle/kaggle.json .m2/settings-security.xml .wrangler/config/default.toml";
const SYSTEM_PATHS: &str = "etc/shadow etc/gshadow etc/kubernetes/admin.conf etc/rancher/k3s/k3s.yaml";
/// All that is in these is secret.
const CREDENTIAL_TREES: &str = ".aws/sso/cache .aws/cli/cache .config/gcloud/legacy_credentials .password-store \
                                .local/share/keyrings Library/Keychains run/secrets";
const KEY_TREES: &str = ".gnupg/private-keys-v1.d etc/ssl/private etc/pki/tls/private";
/// Outside a project, reading one of these as a whole reads credentials.
const CREDENTIAL_FOLDERS: &str = ".aws .aws/sso .azure .kube .docker .oci .gnupg .config/gcloud .config/gh";
/// What a pattern is tried on.
const USUAL_ENV_FILES: &str = ".env .env.local .env.production .env.development";
const USUAL_TEMPLATES: &str = ".env.example .env.sample .env.template";
const USUAL_KEYS: &str = "id_rsa id_ed25519 id_ecdsa";

fn any(list: &str, test: impl FnMut(&str) -> bool) -> bool {
    list.split_ascii_whitespace().any(test)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', '-', '_', ' ', '*']).filter(|word| !word.is_empty())
}

fn has_word(name: &str, list: &str) -> bool {
    words(name).any(|word| listed(list, word))
}

pub(crate) fn is_template(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    // `example.com.key` is the key of a site.
    has_word(&name, TEMPLATE_WORDS)
        && !["example.com", "example.org", "example.net"].iter().any(|site| name.contains(site))
}

pub(crate) fn classify(path: &Path, event: &Event) -> Option<Secret> {
    if path.whole_tree {
        return classify_folder(path, event);
    }
    let name = path.name().to_ascii_lowercase();
    let name = without_backup_suffix(&name);
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if path.has_wildcard(name)
        && let Some(secret) = by_pattern(path)
    {
        return secret;
    }
    if listed(NO_SECRET_EXTENSIONS, extension) {
        return None;
    }
    by_place(path, name, event).or_else(|| by_name(path, name, extension, event))
}

/// What reading everything below a folder would show.
pub(crate) fn classify_folder(path: &Path, event: &Event) -> Option<Secret> {
    let is = |list| any(list, |tail| path.ends_with(tail) && !path.name_is_open());
    if is(".ssh") || is(KEY_TREES) {
        return Some(Secret::PrivateKey);
    }
    (is(CREDENTIAL_TREES) || (is(CREDENTIAL_FOLDERS) && !in_project(path, event))).then_some(Secret::Credentials)
}

fn in_project(path: &Path, event: &Event) -> bool {
    event.project_dir() != event.home_dir() && path.is_within(&Path::literal(event.project_dir(), event))
}

fn without_backup_suffix(name: &str) -> &str {
    let name = name.trim_end_matches('~');
    match name.rsplit_once('.') {
        Some((rest, extension)) if !rest.is_empty() && listed(BACKUP_EXTENSIONS, extension) => rest,
        _ => name,
    }
}

/// None if the pattern says nothing either way.
fn by_pattern(path: &Path) -> Option<Option<Secret>> {
    let pattern = path.name();
    let is_specific = pattern.chars().filter(char::is_ascii_alphanumeric).count() >= 2;
    let matches = |list| any(list, |usual| path.may_be(pattern, usual));
    if matches(USUAL_ENV_FILES) || (path.deep && is_specific && wildcard(pattern, ".env")) {
        Some(Some(Secret::Env))
    } else if is_specific && matches(USUAL_KEYS) && !pattern.starts_with('*') {
        Some(Some(Secret::PrivateKey))
    } else {
        matches(USUAL_TEMPLATES).then_some(None)
    }
}

fn by_place(path: &Path, name: &str, event: &Event) -> Option<Secret> {
    if path.is_below(".ssh") {
        let starts = |list| any(list, |start| name.starts_with(start));
        let is_public = starts("known_hosts authorized_keys config allowed_signers")
            || name.ends_with("config")
            || name.ends_with(".conf")
            || any(".ssh/config.d .ssh/conf.d .ssh/sockets", |folder| path.is_below(folder));
        return (!is_public).then_some(Secret::PrivateKey);
    }
    let is_below = |list| any(list, |folder| path.is_below(folder) && !is_vague(path, folder));
    if is_below(KEY_TREES) {
        return Some(Secret::PrivateKey);
    }
    let parent = path.parent();
    let is_at = |tail: &str| path.ends_with(tail) && !is_vague(path, tail);
    let is_hidden_folder = parent.name().starts_with('.') || parent.parent().name() == ".config";
    let outside = || !in_project(path, event);
    let found = is_below(CREDENTIAL_TREES)
        || (any(CREDENTIAL_PATHS, is_at) && (!path.has_wildcard(name) || outside()))
        || any(SYSTEM_PATHS, |tail| {
            is_at(tail) && path.len() == tail.split('/').count() && name.starts_with(char::is_alphabetic)
        })
        || (name.starts_with("credentials") && parent.name() == ".aws" && !is_template(name))
        || (is_hidden_folder && listed("auth.json credentials credentials.json", name) && outside())
        || (path.name_is_open() && classify_folder(&parent, event).is_some())
        || (listed(HOME_NAMES, name) && is_home(&parent, event));
    found.then_some(Secret::Credentials)
}

/// Whether only wildcards stand where the first name of `tail` would be, as in `src/*/*`.
fn is_vague(path: &Path, tail: &str) -> bool {
    !tail.starts_with('.') && !path.spells(tail.split('/').next().unwrap_or(tail))
}

fn is_home(folder: &Path, event: &Event) -> bool {
    let home = Path::literal(event.home_dir(), event);
    (folder.len() == home.len() && folder.is_within(&home)) || listed("~ $HOME root", folder.name())
}

fn by_name(path: &Path, name: &str, extension: &str, event: &Event) -> Option<Secret> {
    if is_template(name) && !listed(CREDENTIAL_NAMES, name) {
        return None;
    }
    let stem = name.strip_suffix(extension).map_or(name, |stem| stem.trim_end_matches('.'));
    let stem = if stem.is_empty() { name } else { stem };
    let is_data = extension.is_empty() || listed(DATA_EXTENSIONS, extension);
    let says_key = has_word(stem, "key priv private privkey privatekey") || stem.ends_with("key");
    if is_env(name, extension) {
        // Where case counts, `.ENV` is some other file.
        let spelled = path.name().contains("env") || path.name().contains("vars") || event.case_insensitive();
        return spelled.then_some(Secret::Env);
    }
    if listed(CREDENTIAL_NAMES, name) || extension == "kubeconfig" || (extension == "json" && is_cloud_key(stem)) {
        return Some(Secret::Credentials);
    }
    if has_word(name, PUBLIC_WORDS) {
        return None;
    }
    if is_ssh_key(name, extension) || listed(KEY_EXTENSIONS, extension) || (extension == "pem" && says_key) {
        return (name != "debug.keystore" && !stem.contains("truststore")).then_some(Secret::PrivateKey);
    }
    let likely = match extension {
        "key" => return (!has_word(stem, "gpg archive repo")).then_some(Secret::PrivateKey),
        "pem" => !has_word(stem, CERTIFICATE_WORDS) && !stem.ends_with("cert") && !path.is_below("ssl/certs"),
        "asc" | "der" => has_word(stem, "private secret priv"),
        "tfstate" => true,
        "tfvars" => has_word(stem, "secret secrets credentials"),
        _ if listed(".secrets .secret .htpasswd .credentials", name) => true,
        // With no extension these are as often a folder or a package of code.
        "" => listed("deploy_key deploy-key private_key private-key", name) || (name == "credentials" && path.deep),
        _ => is_data && (listed("credentials .secrets private_key private-key", stem) || is_secrets_list(path, stem)),
    };
    likely.then_some(Secret::Likely)
}

/// Charts and translations have files of this name that hold nothing.
fn is_secrets_list(path: &Path, stem: &str) -> bool {
    stem == "secrets" && !any("templates locales workflows", |folder| path.is_below(folder))
}

fn is_env(name: &str, extension: &str) -> bool {
    let variant = |base: &str| {
        name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '_', '$', '*', '{']))
    };
    variant(".env")
        || variant(".dev.vars")
        || listed(".envrc.local .envrc.private .envrc.secret .envrc.secrets ..env", name)
        || (extension == "env" && !listed("process.env import.meta.env go.env", name))
        || name.ends_with(".env.local")
}

fn is_ssh_key(name: &str, extension: &str) -> bool {
    let is_host_key = name.starts_with("ssh_host_") && name.ends_with("_key");
    let is_named = name.starts_with("id_") && words(name).nth(1).is_some_and(|kind| listed(KEY_TYPES, kind));
    let is_suffixed =
        name.rsplit_once('_').is_some_and(|(start, kind)| listed(KEY_TYPES, kind) && !listed("test tests", start));
    is_host_key || (is_named && !listed(DATA_EXTENSIONS, extension)) || is_suffixed
}

fn is_cloud_key(stem: &str) -> bool {
    let joined = stem.replace(['-', '_', '.'], "");
    joined.contains("firebaseadminsdk")
        || joined.starts_with("clientsecret")
        || any("serviceaccount serviceaccountkey sakey gcpkey gcloudkey", |end| joined.ends_with(end))
        || (has_word(stem, "gcp gcloud google aws azure firebase") && has_word(stem, "credentials creds key sa"))
}
