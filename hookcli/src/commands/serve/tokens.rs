//! Who may do what: named tokens in a private file, each with one scope.

use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context as _, bail, ensure};
use hookcore::store::files;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const HEADER: &str = "# Tokens for `hookcli serve`. Remove an entry to revoke it; a running server notices.\n";
const SHORTEST_SECRET: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Send events to /hook
    Hook,
    /// Open requests and spend their approvals, as a hook on a CI runner does
    Ask,
    /// See and decide requests, and see recent decisions
    Approve,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hook => "hook",
            Self::Ask => "ask",
            Self::Approve => "approve",
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Token {
    pub name: String,
    pub scope: Scope,
    pub secret: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tokens {
    #[serde(default)]
    token: Vec<Token>,
}

impl Token {
    fn generate(name: &str, scope: Scope) -> anyhow::Result<Self> {
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
        Ok(Self { name: name.to_owned(), scope, secret: format!("hkc_{}", hex::encode(random)) })
    }
}

impl Tokens {
    /// Creates the file, with one token of each scope, unless it exists.
    pub fn create_if_missing(path: &Path) -> anyhow::Result<()> {
        if path.exists() {
            return Ok(());
        }
        let token = [Scope::Hook, Scope::Ask, Scope::Approve].map(|scope| Token::generate(scope.name(), scope));
        let tokens = Self { token: token.into_iter().collect::<Result<_, _>>()? };
        match files::write_new(path, format!("{HEADER}\n{}", toml::to_string(&tokens)?).as_bytes()) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            written => written.with_context(|| format!("cannot write {}", path.display())),
        }
    }

    pub fn load(path: &Path) -> anyhow::Result<Self> {
        Self::parse(&read(path)?).with_context(|| format!("cannot use the tokens in {}", path.display()))
    }

    fn parse(text: &str) -> anyhow::Result<Self> {
        // The parser's own display quotes the line, which may hold a secret.
        let tokens: Self = toml::from_str(text).map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            anyhow::anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        for (index, token) in tokens.token.iter().enumerate() {
            let name = &token.name;
            ensure!(
                token.secret.len() >= SHORTEST_SECRET,
                "the secret of `{name}` is under {SHORTEST_SECRET} characters"
            );
            if let Some(twin) = tokens.token.iter().take(index).find(|other| other.secret == token.secret) {
                bail!("`{}` and `{name}` have the same secret", twin.name);
            }
        }
        Ok(tokens)
    }

    /// The token of this name, which is added if it is new and `scope` is given.
    pub fn get_or_add(path: &Path, name: &str, scope: Option<Scope>) -> anyhow::Result<Token> {
        // The file is replaced whole, so two that added at once would each drop the other's token.
        let is_new = scope.is_some() && Self::load(path)?.named(name).is_none();
        let path = &path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        let _turn = is_new.then(|| lock_beside(path)).transpose()?;
        let tokens = Self::load(path)?;
        match (tokens.named(name), scope) {
            (Some(token), Some(scope)) if token.scope != scope => {
                bail!("the token `{name}` exists with the scope `{}`; pick another name", token.scope.name())
            }
            (Some(token), _) => Ok(token.clone()),
            (None, None) => {
                let names: Vec<_> = tokens.token.iter().map(|token| token.name.as_str()).collect();
                bail!("there is no token `{name}` (there are: {}); add --scope to create it", names.join(", "))
            }
            (None, Some(scope)) => {
                let token = Token::generate(name, scope)?;
                let text = format!("{}\n{}", read(path)?, toml::to_string(&Self { token: vec![token.clone()] })?);
                Self::parse(&text).with_context(|| format!("cannot add to {}", path.display()))?;
                files::write_atomic(path, text.as_bytes())
                    .with_context(|| format!("cannot write {}", path.display()))?;
                Ok(token)
            }
        }
    }

    pub fn named(&self, name: &str) -> Option<&Token> {
        self.token.iter().find(|token| token.name == name)
    }

    /// Takes the same time however much of a secret is right.
    pub fn find(&self, secret: &str) -> Option<&Token> {
        let given = Sha256::digest(secret);
        self.token.iter().find(|token| Sha256::digest(&token.secret).as_slice().ct_eq(given.as_slice()).into())
    }
}

fn lock_beside(path: &Path) -> anyhow::Result<File> {
    let path = path.with_added_extension("lock");
    let file = files::private_options().write(true).create(true).truncate(false).open(&path);
    file.and_then(|file| file.lock().map(|()| file)).with_context(|| format!("cannot lock {}", path.display()))
}

fn read(path: &Path) -> anyhow::Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
