//! The command that starts `hookcli`, spelt for whatever an agent runs its hooks with.

/// How the registered commands start `hookcli`.
#[derive(Debug, Clone)]
pub struct Launcher {
    pub(super) program: String,
    pub(super) options: Vec<String>,
    pub(super) on_windows: bool,
}

impl Launcher {
    /// `options` follow those that name the agent, the event and the timeout. Nothing is quoted.
    pub fn new(program: impl Into<String>, options: impl IntoIterator<Item = String>) -> Self {
        Self { program: program.into(), options: options.into_iter().collect(), on_windows: cfg!(windows) }
    }

    /// Whether the agents run on Windows. Default: as this program does.
    #[must_use]
    pub fn on_windows(self, on_windows: bool) -> Self {
        Self { on_windows, ..self }
    }

    /// A path, or a name to find on `PATH`.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The options.
    pub fn options(&self) -> &[String] {
        &self.options
    }
}

/// What reads a hook's command line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shell {
    Posix,
    /// Or Git Bash, which reads its double quotes the same way.
    Cmd,
    /// PowerShell takes a quoted path for a string, and turns exit code 2 into 1.
    Pwsh,
    /// The agent keeps the exit code.
    PwshKeepingCode,
    /// The agent also makes a quoted path a call.
    PwshCalling,
}

impl Shell {
    pub fn line<'a>(self, program: &'a str, args: impl IntoIterator<Item = &'a String>) -> String {
        let words = [program].into_iter().chain(args.into_iter().map(String::as_str));
        let line = words.map(|word| self.quoted(word)).collect::<Vec<_>>().join(" ");
        let call = if line.starts_with('\'') { "& " } else { "" };
        match self {
            Self::Posix | Self::Cmd | Self::PwshCalling => line,
            Self::PwshKeepingCode => format!("{call}{line}"),
            Self::Pwsh => format!("{call}{line} ; exit $LASTEXITCODE"),
        }
    }

    fn quoted(self, word: &str) -> String {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_./:".contains(letter);
        match self {
            _ if !word.is_empty() && word.chars().all(is_plain) => word.to_owned(),
            Self::Posix => format!("'{}'", word.replace('\'', r#"'"'"'"#)),
            // No path on Windows holds a double quote.
            Self::Cmd => format!("\"{word}\""),
            // PowerShell takes curly quotes for straight ones.
            _ => {
                let doubled = |letter| std::iter::repeat_n(letter, if "'‘’‚‛".contains(letter) { 2 } else { 1 });
                format!("'{}'", word.chars().flat_map(doubled).collect::<String>())
            }
        }
    }
}
