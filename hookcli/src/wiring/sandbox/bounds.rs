//! What a sandbox should hide and leave writable, by our config.

use std::path::Path;

use hookcore::agents::SettingsScope;
use hookcore::config::{Mode, Scope};
use serde_json::Value;

use crate::context::Context;

/// Not `.env.*`, which would hide `.env.example` from git too.
const PROJECT_SECRETS: &str = ".env .env.local .env.*.local .env.development .env.dev .env.staging .env.production .env.prod \
    .dev.vars master.key";
const HOME_SECRETS: &str = ".ssh .aws .azure .kube/config .docker/config.json .config/gcloud .config/gh/hosts.yml .gnupg \
    .password-store .netrc .git-credentials .pgpass .pypirc .npmrc .cargo/credentials.toml .vault-token";
/// Not all of `~/.cache`, which holds our own compiled code.
const TOOL_CACHES: &str = ".npm .cache/pip .cache/uv .cache/yarn .cache/pnpm .cache/go-build .local/share/pnpm/store \
    .bun/install/cache .cargo/registry .cargo/git go/pkg/mod .gradle/caches .m2/repository";
const MAC_CACHES: &str = "Library/Caches/pip Library/Caches/Yarn Library/Caches/go-build Library/pnpm/store";

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    /// A glob from the project's root.
    InProject(String),
    /// A glob from `~/` or `/`.
    Fixed(String),
}

pub struct Bounds {
    pub unreadable: Vec<Place>,
    pub unwritable: Vec<Place>,
    /// Besides the project and the temp folder.
    pub writable: Vec<String>,
}

impl Place {
    /// A glob as `protect-files` reads it.
    fn of(glob: &str) -> Self {
        let path = glob.trim_end_matches('/');
        match path.strip_prefix("./") {
            Some(rest) => Self::InProject(rest.into()),
            None if path.starts_with(['/', '~']) => Self::Fixed(path.into()),
            None if path.contains('/') => Self::InProject(path.into()),
            None => Self::InProject(format!("**/{path}")),
        }
    }
}

impl Bounds {
    pub fn of(scope: SettingsScope, context: &Context) -> anyhow::Result<Self> {
        let (dirs, places) = (&context.dirs, super::super::places(context)?);
        let is_shared = scope == SettingsScope::Project;
        let belongs = |configured: Scope| configured <= Scope::User || scope != SettingsScope::User;
        let folder = if scope == SettingsScope::User { places.home() } else { places.project() };
        let mut policies = context.host_builder().build_lazy().policies(folder);
        policies.retain(|it| it.name == "protect-files" && it.mode == Mode::Enforce && belongs(it.scope));
        let listed = |key: &str, managed: bool| -> Vec<Place> {
            let own = policies.iter().filter(|policy| (policy.scope == Scope::Managed) == managed);
            let lists = own.filter_map(|policy| policy.settings.as_ref()?.get(key)?.as_array());
            lists.flatten().filter_map(Value::as_str).flat_map(alternatives).map(|glob| Place::of(&glob)).collect()
        };
        let from_home = |path: &Path| match path.strip_prefix(&dirs.home) {
            Ok(rest) => Some(Place::Fixed(format!("~/{}", rest.to_string_lossy()))),
            Err(_) => (!is_shared).then(|| Place::Fixed(path.to_string_lossy().into_owned())),
        };
        let in_home = |list: &'static str| list.split_ascii_whitespace().map(|path| format!("~/{path}"));

        let secrets =
            PROJECT_SECRETS.split_ascii_whitespace().map(Place::of).chain(in_home(HOME_SECRETS).map(Place::Fixed));
        let mut unreadable: Vec<_> = secrets.chain(listed("deny-read", false)).collect();
        let mut unwritable = listed("deny-write", false);
        let allowed = listed("allow-paths", false);
        unreadable.retain(|place| !allowed.contains(place));
        unwritable.retain(|place| !allowed.contains(place));
        unreadable.extend(listed("deny-read", true).into_iter().chain(from_home(&dirs.data.join("snapshots"))));
        unwritable.extend(listed("deny-write", true).into_iter().chain([Place::InProject(".hookcli".into())]));
        unwritable.extend([&dirs.config, &dirs.data, &dirs.cache].into_iter().filter_map(|folder| from_home(folder)));
        let caches = in_home(TOOL_CACHES).chain(in_home(MAC_CACHES).filter(|_| cfg!(target_os = "macos")));
        Ok(Self { unreadable, unwritable, writable: caches.collect() })
    }
}

/// No sandbox reads `{a,b}`.
fn alternatives(glob: &str) -> Vec<String> {
    let group = glob.split_once('}').and_then(|(start, end)| Some((start.rsplit_once('{')?, end)));
    let Some(((start, choices), end)) = group else { return vec![glob.into()] };
    choices.split(',').flat_map(|choice| alternatives(&format!("{start}{choice}{end}"))).collect()
}
