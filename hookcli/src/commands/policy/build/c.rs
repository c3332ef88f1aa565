//! C, straight on the WIT: generated bindings, clang and wasi-libc.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, bail};

use super::{Build, Compiled, bindings, component, tool};
use crate::commands::policy::assets;

const INSTALL: &str = "Install one:\n  \
    Debian, Ubuntu: apt install clang lld wasi-libc libclang-rt-dev-wasm32\n  \
    elsewhere: unpack https://github.com/WebAssembly/wasi-sdk/releases and set WASI_SDK_PATH";

/// The target's present name, then the one that it had before clang 19.
const TARGETS: [&str; 2] = ["--target=wasm32-wasip1", "--target=wasm32-wasi"];

/// The C library would quietly answer that a variable is unset, and that local time is UTC.
const REFUSALS: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
char *__wrap_getenv(const char *name) {
    fprintf(stderr, "getenv(\"%s\") can't work in the sandbox: ask for grants.env, and read the fact `env:%s`\n", name, name);
    abort();
}
#define NO_LOCAL_TIME { fputs("the C library has no time zones here: read the fact `utc-offset:SECONDS`\n", stderr); abort(); }
struct tm *__wrap_localtime(const time_t *when) NO_LOCAL_TIME
struct tm *__wrap_localtime_r(const time_t *when, struct tm *into) NO_LOCAL_TIME
time_t __wrap_mktime(struct tm *when) NO_LOCAL_TIME
"#;

pub fn build(build: &Build) -> anyhow::Result<Compiled> {
    let (clang, target) = find_clang(build.scratch)?;
    let bindings = build.scratch.join("bindings");
    write_bindings(&bindings)?;
    let module = build.scratch.join("module.wasm");

    let refusals = build.scratch.join("refusals.c");
    assets::write(&refusals, REFUSALS)?;
    let mut command = Command::new(&clang);
    command.current_dir(&build.source.root).args([target, "-mexec-model=reactor", "-O2", "-Wall"]);
    // With the stack first, overflowing it traps instead of overwriting data.
    command.args(["-Wl,--stack-first,-z,stack-size=1048576,--strip-debug", "-I"]).arg(&bindings);
    command.arg("-Wl,--wrap=getenv,--wrap=localtime,--wrap=localtime_r,--wrap=mktime").arg(refusals);
    command.args(sources(build)?).arg(bindings.join("policy.c")).arg(bindings.join("policy_component_type.o"));
    tool::compile(command.arg("-o").arg(&module), build.source.relative_entry())?;
    let mut list = Command::new(clang);
    list.current_dir(&build.source.root).args([target, "-MM", "-I"]).arg(&bindings).args(sources(build)?);
    let list = tool::compile(&mut list, build.source.relative_entry())?;
    let shipped = tool::dependencies(&String::from_utf8_lossy(&list), &build.source.root);
    Ok(Compiled { bytes: component::from_module(&tool::read(&module)?)?, shipped })
}

/// Writes `policy.h`, `policy.c` and the object that carries the WIT, as `wit-bindgen c` would.
pub fn write_bindings(folder: &Path) -> anyhow::Result<()> {
    let options = wit_bindgen_c::Opts { autodrop_borrows: wit_bindgen_c::Enabled::Yes, ..Default::default() };
    bindings::write(options.build(), folder)
}

/// A project is every C file in its folder, tests aside. Paths start with `./`, so none reads as a flag.
fn sources(build: &Build) -> anyhow::Result<Vec<PathBuf>> {
    let here = Path::new(".");
    if !build.source.is_project {
        return Ok(vec![here.join(build.source.relative_entry())]);
    }
    let root = &build.source.root;
    let entries = std::fs::read_dir(root).with_context(|| format!("cannot read {}", root.display()))?;
    let is_source = |name: &str| name.ends_with(".c") && !name.starts_with("test_") && !name.starts_with('.');
    let names = entries.flatten().map(|entry| entry.file_name()).filter(|name| is_source(&name.to_string_lossy()));
    let mut sources: Vec<_> = names.map(|name| here.join(name)).collect();
    sources.sort();
    Ok(sources)
}

/// Many a clang knows the target but lacks its libc or linker, so each is tried on a tiny program.
fn find_clang(scratch: &Path) -> anyhow::Result<(PathBuf, &'static str)> {
    assets::write(&scratch.join("probe.c"), "#include <stdlib.h>\nint main(void) { return 0; }\n")?;
    let sdks = std::env::var_os("WASI_SDK_PATH").map(PathBuf::from).into_iter().chain(["/opt/wasi-sdk".into()]);
    let candidates = sdks.map(|sdk| sdk.join("bin/clang")).chain(which::which_all("clang").into_iter().flatten());
    for clang in candidates {
        for target in TARGETS {
            if tool::answer(Command::new(&clang).current_dir(scratch).args([target, "probe.c"])).is_some() {
                return Ok((clang, target));
            }
        }
    }
    bail!("a C policy needs a clang that can link for WASI, and none was found. {INSTALL}")
}
