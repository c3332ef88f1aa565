//! Tells cargo what `include_dir!` embedded, and on Linux links a release build as a static, position-independent
//! executable: it starts sooner, runs on any distribution, and keeps its address randomisation.
//!
//! `-C target-feature=+crt-static` does the same, but `cargo install` reads no such flag from a package.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// What Rust links dynamically, and the archives that take its place.
const STAND_INS: [(&str, &str); 7] = [
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("m", "-l:libm.a"),
    ("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"),
    ("util", "-l:libutil.a"),
    ("rt", "-l:librt.a"),
    ("pthread", "-l:libpthread.a"),
    ("dl", "-l:libdl.a"),
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=assets\ncargo::rerun-if-changed=templates");
    println!("cargo::rerun-if-env-changed=HOOKCLI_PLAIN_LINK\ncargo::rustc-check-cfg=cfg(static_glibc)");

    let variable = |name| env::var(name).unwrap_or_default();
    // Whoever chose a linker, or how to link, keeps that choice.
    let is_chosen = ["HOOKCLI_PLAIN_LINK", "RUSTC_LINKER"].into_iter().any(|name| !variable(name).is_empty())
        || ["link", "crt-static", "relocation-model"]
            .iter()
            .any(|flag| variable("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    let is_native_linux = variable("TARGET").ends_with("linux-gnu") && variable("TARGET") == variable("HOST");
    if !is_native_linux || !has_resolver_built_in() || variable("PROFILE") != "release" || is_chosen {
        return Ok(());
    }

    let folder = PathBuf::from(variable("OUT_DIR"));
    for (library, archives) in STAND_INS {
        fs::write(folder.join(format!("lib{library}.so")), format!("GROUP({archives})"))?;
    }
    let flags = ["-static-pie".into(), format!("-L{}", folder.display()), "-Wl,-z,pack-relative-relocs".into()];
    // Packed relocations take glibc 2.36.
    if let Some(flags) = [&flags[..], &flags[..2]].into_iter().find(|flags| links_and_runs(&folder, flags)) {
        println!("cargo::rustc-cfg=static_glibc");
        flags.iter().for_each(|flag| println!("cargo::rustc-link-arg-bins={flag}"));
    }
    Ok(())
}

/// Before 2.34, a static glibc had to load the system's own libraries to look up any name.
fn has_resolver_built_in() -> bool {
    let said = Command::new("getconf").arg("GNU_LIBC_VERSION").output().map(|output| output.stdout).unwrap_or_default();
    let version: Vec<u32> =
        String::from_utf8_lossy(&said).trim().split([' ', '.']).filter_map(|it| it.parse().ok()).collect();
    version >= vec![2, 34]
}

/// Some distributions install no static C library. The build is then an ordinary one.
fn links_and_runs(folder: &Path, flags: &[String]) -> bool {
    let (source, program) = (folder.join("probe.rs"), folder.join("probe"));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|output| output.status.success());
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.arg(&source).arg("-o").arg(&program).args(flags.iter().map(|flag| format!("-Clink-arg={flag}")));
    // The host fails closed by catching panics, in any thread.
    let probe = "fn main() { assert!(std::thread::spawn(|| panic!()).join().is_err()) }";
    fs::write(&source, probe).is_ok() && succeeds(&mut rustc) && succeeds(&mut Command::new(program))
}
