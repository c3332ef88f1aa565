//! The one list of credential formats, each known by how it starts.
//!
//! The `secret-scan` policy compiles this folder too, so it uses nothing but the standard library.

mod placeholder;
mod scan;

use self::Written::{Ask, Deny, Pass};
pub use self::placeholder::looks_generated;
pub use self::scan::{Finding, scan, starts_a_word};

pub struct Format {
    /// The id of its rule in `secret-scan`.
    pub id: &'static str,
    /// With its article: `a GitHub token`.
    pub summary: &'static str,
    pub written: Written,
    /// Each is at least three bytes long.
    pub prefixes: &'static [&'static str],
    pub shape: Shape,
}

/// What `secret-scan` does by default when one is written or run.
#[derive(Clone, Copy)]
pub enum Written {
    Deny,
    Ask,
    Pass,
}

/// What follows the prefix.
pub enum Shape {
    /// A run of letters, digits and these marks, of a length within the bounds.
    Token {
        marks: &'static str,
        shortest: usize,
        longest: usize,
    },
    AwsKeyId,
    /// Quotes and an `=` or `:`, then 40 characters of Base64.
    AwsSecret,
    /// The rest of a PEM header, then a body.
    PrivateKey,
    /// `user:password@host`
    UrlPassword,
    /// The rest of a header, then claims and a signature.
    Jwt,
}

const OPEN: usize = 2000;

type Rule = (Written, &'static str, &'static str);

const fn shaped((written, id, summary): Rule, prefixes: &'static [&'static str], shape: Shape) -> Format {
    Format { id, summary, written, prefixes, shape }
}

const fn token(rule: Rule, prefixes: &'static [&'static str], marks: &'static str, length: [usize; 2]) -> Format {
    shaped(rule, prefixes, Shape::Token { marks, shortest: length[0], longest: length[1] })
}

#[rustfmt::skip]
pub const FORMATS: &[Format] = &[
    shaped((Deny, "secret.private-key", "a private key"), &["BEGIN "], Shape::PrivateKey),
    shaped((Deny, "secret.aws-key-id", "an AWS access key ID"), &["AKIA", "ASIA"], Shape::AwsKeyId),
    shaped((Deny, "secret.aws-secret-key", "an AWS secret access key"), &["secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey", "secretAccessKey"], Shape::AwsSecret),
    token((Deny, "secret.github", "a GitHub token"), &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], "_", [36, OPEN]),
    token((Deny, "secret.gitlab", "a GitLab token"), &["glpat-", "glptt-", "gldt-", "glrt-"], "_-", [20, OPEN]),
    token((Deny, "secret.anthropic", "an Anthropic API key"), &["sk-ant-"], "_-", [60, OPEN]),
    token((Deny, "secret.openai", "an OpenAI API key"), &["sk-proj-", "sk-svcacct-", "sk-admin-"], "_-", [48, OPEN]),
    token((Deny, "secret.openai-legacy", "an OpenAI API key"), &["sk-"], "", [48, 48]),
    token((Deny, "secret.openrouter", "an OpenRouter API key"), &["sk-or-v1-"], "", [64, 64]),
    token((Deny, "secret.groq", "a Groq API key"), &["gsk_"], "", [52, 52]),
    token((Deny, "secret.hugging-face", "a Hugging Face token"), &["hf_"], "", [34, 34]),
    token((Deny, "secret.google-oauth", "a Google OAuth client secret"), &["GOCSPX-"], "_-", [28, 28]),
    token((Deny, "secret.google-access-token", "a Google access token"), &["ya29."], "_-", [60, OPEN]),
    token((Deny, "secret.azure-storage", "an Azure storage account key"), &["AccountKey="], "+/", [86, 86]),
    token((Deny, "secret.slack", "a Slack token"), &["xoxb-", "xoxp-", "xoxa-", "xoxe-", "xoxr-", "xoxs-", "xapp-"], "-", [40, OPEN]),
    token((Deny, "secret.slack-webhook", "a Slack webhook URL"), &["hooks.slack.com/services/"], "/", [42, 80]),
    token((Deny, "secret.discord-webhook", "a Discord webhook URL"), &["discord.com/api/webhooks/"], "/_-", [78, 120]),
    token((Deny, "secret.stripe", "a live Stripe key"), &["sk_live_", "rk_live_"], "", [24, 250]),
    token((Deny, "secret.sendgrid", "a SendGrid API key"), &["SG."], "._-", [66, 67]),
    token((Deny, "secret.shopify", "a Shopify token"), &["shpat_", "shpca_", "shppa_", "shpss_"], "", [32, 32]),
    token((Deny, "secret.npm", "an npm token"), &["npm_"], "", [36, 36]),
    token((Deny, "secret.pypi", "a PyPI token"), &["pypi-AgE"], "_-", [60, OPEN]),
    token((Deny, "secret.rubygems", "a RubyGems API key"), &["rubygems_"], "", [48, 48]),
    token((Deny, "secret.docker", "a Docker Hub token"), &["dckr_pat_"], "_-", [27, 40]),
    token((Deny, "secret.digitalocean", "a DigitalOcean token"), &["dop_v1_", "doo_v1_", "dor_v1_"], "", [64, 64]),
    token((Deny, "secret.vault", "a Vault token"), &["hvs.", "hvb."], "_-", [90, OPEN]),
    token((Deny, "secret.age", "an age secret key"), &["AGE-SECRET-KEY-1"], "", [58, 58]),
    token((Deny, "secret.hookcli", "a hookcli token"), &["hkc_"], "", [64, 64]),
    // Tests and local set-ups are full of these two.
    token((Pass, "secret.stripe-test", "a Stripe test key"), &["sk_test_", "rk_test_"], "", [24, 250]),
    token((Pass, "secret.webhook-signing", "a webhook signing secret"), &["whsec_"], "+/", [24, 250]),
    // A browser key of Firebase or Maps looks the same and is meant to be public.
    token((Ask, "secret.google-api-key", "a Google API key"), &["AIza"], "_-", [35, 35]),
    shaped((Ask, "secret.url-password", "a URL with a password"), &["://"], Shape::UrlPassword),
    // Most are expired, or test data.
    shaped((Pass, "secret.jwt", "a JSON Web Token"), &["eyJ"], Shape::Jwt),
];
