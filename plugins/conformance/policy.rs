//! The conformance policy in Rust: see README.md.

use std::hint::black_box;
use std::time::Duration;

use hookpolicy::state::Scope;
use hookpolicy::{CapabilityError, Certainty, Command, Decision, ErrorKind, Event, File, Kind, Manifest, OptionValue};
use hookpolicy::{Policy, Result, Value, Word, abstain, allow, ask, context, defer, deny, json};
use hookpolicy::{files, http, model, process, runtime, state};

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    greeting: Option<String>,
}

#[derive(serde::Deserialize)]
struct Probe {
    op: String,
    args: Vec<String>,
    cwd: Option<String>,
    stdin: Option<String>,
    lock: Option<String>,
    sign: Option<String>,
    timeout: Option<String>,
}

hookpolicy::export!(Settings);

impl Policy for Settings {
    fn manifest(&self) -> Result<Manifest> {
        Ok(Manifest::new("conformance")
            .version("1.2.3")
            .on_matching(Kind::PreToolUse, "Bash|Write")
            .on(Kind::UserPromptSubmit)
            .on(Kind::PermissionDenied)
            .grant_process(["sh", "-c"])
            .grant_http("127.0.0.1")
            .grant_secret("TOKEN", ["127.0.0.1"])
            .grant_read("{project}/docs")
            .grant_write("{project}/out")
            .grant_state()
            .grant_model()
            .timeout(Duration::from_secs(30)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let probe: Probe = event.field("/probe")?.ok_or("no probe")?;
        let args: Vec<&str> = probe.args.iter().map(String::as_str).collect();
        Ok(match (probe.op.as_str(), &args[..]) {
            ("abstain", []) => abstain(),
            ("allow", []) => allow(),
            ("ask", &[reason, rule, told]) => ask(reason).rule(rule).context(told),
            ("defer", &[reason, rule, told]) => defer(reason).rule(rule).context(told),
            ("deny", &[reason, rule, told]) => deny(reason).rule(rule).context(told),
            ("rewrite", [command]) => abstain().updated_input(json!({"command": command})),
            ("notice", &[text]) => abstain().user_message(text),
            ("retry", []) => abstain().retry(),
            ("extra", [key]) => abstain().extra(key, true),
            ("greeting", []) => context(self.greeting.as_deref().unwrap_or("hello")),
            ("crash", []) => panic!("the author's message"),
            ("uncaught", [path]) => context(files::read_text(path)?),
            _ => context(match observe(event, &probe, &args) {
                Ok(seen) => seen,
                Err(error) => refusal(&*error.downcast()?),
            }),
        })
    }
}

fn observe(event: &Event, probe: &Probe, args: &[&str]) -> Result<String> {
    let timeout = probe.timeout.as_ref().map(|ms| ms.parse().map(Duration::from_millis)).transpose()?;
    let last = || event.commands().last().ok_or("no command");
    let scope = if args.first() == Some(&"session") { Scope::Session } else { Scope::Lasting };
    Ok(match (probe.op.as_str(), args) {
        ("event", []) => {
            let who = [event.name(), event.agent(), event.session_id(), event.tool().unwrap_or("-")].join("|");
            let places = [event.cwd(), event.project_dir(), event.home_dir()].join("|");
            let branches = [event.branch(), event.default_branch()].map(shown).join("|");
            format!("{who}|{places}|{branches}|{}", event.incomplete().is_some())
        }
        ("text", [pointer]) => shown(event.text(pointer)),
        ("size", [pointer]) => shown(event.text(pointer).map(|text| text.len())),
        ("field", [pointer]) => shown(event.field::<Value>(pointer)?),
        ("raw-field", [pointer]) => shown(event.raw_field::<Value>(pointer)?),
        ("fact", [name]) => shown(event.fact::<Value>(name)?),
        ("commands", []) => event.commands().iter().map(command_row).collect::<Vec<_>>().join("\n"),
        ("files", []) => event.files().iter().map(file_row).collect::<Vec<_>>().join("\n"),
        ("option", names) => match last()?.option(names) {
            OptionValue::Absent => "-".into(),
            OptionValue::Known(value) => format!("is {value}"),
            OptionValue::Unknown(_) => "unknown".into(),
        },
        ("parsed", []) => {
            let (command, parsed) = (last()?, last()?.parsed());
            let options = listed(parsed.options.iter().map(|it| format!("{}={}", it.name, shown(it.value.as_ref()))));
            let operands = listed(parsed.operands.iter().map(|operand| word(&operand.word)));
            let (name, way) = (command.usual_name(), command.reached_by().join(","));
            format!("{name}|{}|{options}|{operands}|{way}|{}", parsed.subcommand.join(","), command.presumed())
        }
        ("sql", []) => listed(event.sql().iter().map(|it| format!("{}:{}", it.verb(), shown(it.target())))),
        ("discards", []) => shown(last()?.discards().map(|loss| loss.files.join(","))),
        ("status", []) => {
            listed(event.files().iter().map(|file| format!("{:?}:{}", file.status(), file.saved()).to_lowercase()))
        }
        ("flag", names) => last()?.has_flag(names).to_string(),
        ("operands", valued) => listed(last()?.operands(valued).into_iter().map(word)),
        ("print", [text]) => nothing(runtime::log(text)),
        ("now", []) => runtime::now_ms().to_string(),
        ("remaining", []) => runtime::remaining().as_millis().to_string(),
        ("run", argv) => {
            let mut job = process::Job::new(argv);
            (job.cwd, job.stdin, job.lock) = (probe.cwd.clone(), probe.stdin.clone(), probe.lock.clone());
            job.timeout = timeout;
            let output = job.run()?;
            format!("{}|{:.1000}|{}|{}", output.status, output.stdout, output.stderr, output.truncated)
        }
        ("http", &[method, url, header, body]) => {
            let mut request = http::Request::new(method, url).header("X-Probe", header).body(body);
            request.timeout = timeout;
            if let Some(message) = &probe.sign {
                request = request.sign_query("sign", "TOKEN", message);
            }
            let response = request.send()?;
            format!("{}|{}|{}", response.status, shown(response.header("x-reply")), response.text())
        }
        ("overlap", urls) => {
            let started: Vec<_> = urls.iter().map(|url| http::Request::get(*url).start()).collect();
            let responses = started.into_iter().map(http::Pending::wait).collect::<Result<Vec<_>, _>>()?;
            listed(responses.iter().map(|response| response.text().into_owned()))
        }
        ("read", [path]) => hex(&files::read(path)?),
        ("read-part", [path, offset, length]) => hex(&files::read_part(path, offset.parse()?, length.parse()?)?),
        ("write", [path, text]) => nothing(files::write(path, text)?),
        ("remove", [path]) => nothing(files::remove(path)?),
        ("stat", [path]) => shown(
            files::stat(path)?.map(|entry| format!("{}|{}|{}|{}", entry.name, entry.is_dir, entry.size, entry.modified_ms)),
        ),
        ("list", [path]) => {
            listed(files::list_dir(path)?.into_iter().map(|entry| entry.name + if entry.is_dir { "/" } else { "" }))
        }
        ("get", [_, key]) => shown(state::get(scope, key)?),
        ("set", [_, key, ""]) => nothing(state::remove(scope, key)?),
        ("set", [_, key, value]) => nothing(state::set(scope, key, value)?),
        ("swap", &[_, key, expected, value]) => {
            let [expected, value] = [expected, value].map(|text| Some(text).filter(|text| !text.is_empty()));
            state::swap(scope, key, expected, value)?.to_string()
        }
        ("count", [_, key]) => {
            shown(state::update(scope, key, |old| Some((old.unwrap_or("0").parse::<u32>().ok()? + 1).to_string()))?)
        }
        ("model", &[text, system]) => model::Prompt::new(text).system(system).max_tokens(7).ask()?,
        (op, args) => misbehave(op, args),
    })
}

fn misbehave(op: &str, args: &[&str]) -> String {
    match (op, args) {
        ("sleep", []) => nothing(std::thread::sleep(Duration::from_secs(3600))),
        ("flood", []) => nothing((0..256).for_each(|_| runtime::log("x".repeat(65535)))),
        ("huge", []) => "x".repeat(32 << 20),
        ("spin", []) => loop {
            black_box(());
        },
        ("hog", []) => shown(black_box(&mut Vec::<u8>::new()).try_reserve(1 << 30).ok().map(|()| "got it")),
        ("recurse", []) => black_box(misbehave(black_box(op), args)) + "again",
        _ => panic!("no such probe: {op}"),
    }
}

fn refusal(error: &CapabilityError) -> String {
    let kind = match error.kind {
        ErrorKind::NotGranted => "not-granted",
        ErrorKind::NotFound => "not-found",
        ErrorKind::TimedOut => "timed-out",
        ErrorKind::TooLarge => "too-large",
        _ => "other",
    };
    format!("{kind}: {error}")
}

fn shown(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

fn nothing((): ()) -> String {
    "-".into()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn listed(values: impl Iterator<Item = String>) -> String {
    values.collect::<Vec<_>>().join(",")
}

fn word(word: &Word) -> String {
    match word.certainty {
        Certainty::Literal => word.text.clone(),
        Certainty::Pattern => format!("<pattern {}>", word.text),
        Certainty::Unknown => format!("<unknown {}>", word.text),
    }
}

fn command_row(command: &Command) -> String {
    let programs = |commands: Vec<Command>| listed(commands.iter().map(|source| word(source.program())));
    [
        listed([command.program()].into_iter().chain(command.args()).map(word)),
        word(command.cwd()),
        listed(command.env().iter().map(|(name, value)| format!("{name}={}", word(value)))),
        command.via().join(","),
        shown(command.remote().as_ref().map(word)),
        shown(command.stdin()),
        programs(command.fed_by()),
        programs(command.code_from()),
    ]
    .join("|")
}

fn file_row(file: &File) -> String {
    let access = format!("{:?}", file.access()).to_lowercase();
    let program = file.command().map(|command| word(command.program()));
    let texts = [file.new_text(), file.link(), file.copy_of(), program].map(shown).join("|");
    format!("{access}|{}|{}|{}|{}|{texts}", word(file.path()), file.recursive(), file.exists(), file.quiet())
}
