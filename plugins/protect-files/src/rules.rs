//! The rules. Users write these ids in their config, and the host never pauses those that start with `guard.`.

use hookpolicy::Rule;

macro_rules! rules {
    ($($name:ident = $level:ident($id:literal, $summary:literal);)*) => {
        $(pub(crate) static $name: Rule = Rule::$level($id, $summary);)*
        pub(crate) static ALL: &[&Rule] = &[$(&$name),*];
    };
}

rules! {
    SECRETS_READ = deny("secrets.read", "Showing, copying or sending a secrets file");
    SECRETS_LIKELY = ask("secrets.likely", "The same for a file whose name only suggests secrets");
    SECRETS_WRITE = ask("secrets.write", "Creating or changing a secrets file");
    SECRETS_DELETE = ask("secrets.delete", "Deleting a secrets file");
    SECRETS_SEARCH = ask("secrets.search", "Printing all of a folder that holds a secrets file, or searching it for credentials");
    SECRETS_PRINT = ask("secrets.print", "Loading a secrets file and printing the variables");
    SECRETS_COMMIT = ask("secrets.commit", "Adding a secrets file to git, or a file with a new secret in it");
    SECRETS_PROMPT = deny("secrets.prompt", "Attaching a secrets file to a prompt with @path");
    PATHS_READ = deny("paths.read", "Reading a file that matches deny-read");
    PATHS_READ_FOLDER = ask("paths.read-folder", "Searching or copying a folder that holds such a file");
    PATHS_WRITE = deny("paths.write", "Changing or deleting a file that matches deny-write");
    UNREADABLE = ask("call.unreadable", "A call that can't be analysed and names something protected");
    GUARD_HOOK = deny("guard.hook", "An edit that removes, disables or shadows the hook");
    GUARD_SETTINGS = ask("guard.settings", "Any other change to an agent's hook settings");
    GUARD_CONFIG_CHANGE = deny("guard.config-change", "Reloading settings that remove, disable or shadow the hook");
    GUARD_FILES = deny("guard.files", "Changing the hook's config, cache, data or program");
    GUARD_PROJECT_CONFIG = ask("guard.project-config", "Changing a project's .hookcli folder");
    GUARD_COMMAND = deny("guard.command", "A hookcli command that is a person's to run");
    GUARD_BYPASS = ask("guard.bypass", "Starting an agent without its hooks");
}

pub(crate) fn why(rule: &Rule) -> &'static str {
    match rule.id.split_once('.').unwrap_or_default() {
        ("secrets", "write" | "delete") => "Git seldom holds a secrets file, so its values may exist nowhere else.",
        ("secrets", _) => "A secret that has reached a model, a transcript or a commit has to be replaced.",
        ("paths", _) => "Your config lists the path.",
        ("guard", _) => "An agent that can change its guard is not guarded.",
        _ => "What can't be read could do anything that the other rules stop.",
    }
}
