//! Programs that run another on this machine.

use super::super::spec::Flag::*;
use super::super::spec::Role::*;
use super::super::spec::{Program, Rest, each, program, wrapper};

pub(super) const WRAPPERS: &[Program] = &[
    wrapper("sudo doas run0 pkexec")
        .values(&[("-u --user -g --group -h --host -p --prompt -C -r -t -T -U -R", Text), ("-D --chdir", Folder)])
        .switches(&[
            ("-l --list -v --validate", Inert),
            ("-s -i --shell --login", ShellByDefault),
            ("-e --edit", Operands(Rest::Each(Edit))),
        ]),
    each("su", Text).always(&[ShellByDefault]).values(&[("-c --command", Shell), ("-s --shell -g -G", Text)]),
    wrapper("runuser").values(&[("-c --command", Shell), ("-u --user -g -G -s -l", Text)]),
    each("script", Text).values(&[("-c --command", Shell)]),
    wrapper("env genv").values(&[("-u --unset -P", Text), ("-C --chdir", Folder), ("-S --split-string", Prefix)]),
    wrapper(
        "nohup setsid busybox toybox unbuffer chronic caffeinate eatmydata fakeroot torsocks proxychains proxychains4 \
         valgrind catchsegv noglob nocorrect cross-env shx winpty dbus-run-session firejail rlwrap tini dumb-init",
    ),
    wrapper("exec").values(&[("-a", Text)]),
    wrapper("microk8s k3s k0s"),
    wrapper("wsl").values(&[("-d --distribution -u --user", Text), ("--cd", Folder)]),
    wrapper("time gtime").values(&[("-f --format", Text), ("-o --output", Write)]),
    wrapper("timeout gtimeout").leading(&[Text]).values(&[("-k --kill-after -s --signal", Text)]),
    wrapper("nice ionice").values(&[("-n --adjustment -c --class --classdata", Text)]),
    wrapper("stdbuf").values(&[("-i -o -e --input --output --error", Text)]),
    wrapper("taskset chrt gosu su-exec setarch faketime chroot").leading(&[Text]),
    wrapper("flock").leading(&[Text]).values(&[("-w --timeout -E", Text), ("-c --command", Shell)]),
    wrapper("strace ltrace").values(&[("-e -p -s -u -E -P", Text), ("-o", Write)]),
    wrapper("unshare").values(&[
        ("-S --setuid -G --setgid -R --root --map-user --map-group --propagation --setgroups", Text),
        ("-w --wd", Folder),
    ]),
    wrapper("nsenter").values(&[("-t --target -S --setuid -G --setgid -W --wdns", Text)]),
    wrapper("systemd-run").values(&[
        (
            "-u --unit -p --property -M --machine -H --host --uid --gid --nice --slice --description --service-type",
            Text,
        ),
        ("--on-active --on-boot --on-startup --on-unit-active --on-unit-inactive --on-calendar", Text),
        ("--timer-property --path-property --socket-property", Text),
        ("-E --setenv", Variable),
        ("--working-directory", Folder),
    ]),
    wrapper("xvfb-run").values(&[("-s --server-args -n -f -e", Text)]),
    wrapper("sshpass").values(&[("-p -P -d", Text), ("-f", Load)]),
    wrapper("dotenv env-cmd").values(&[("-e -f --file", Load), ("-c -v", Text)]).subcommands(&[wrapper("run")]),
    program("watch", Rest::ShellWords)
        .values(&[("-n --interval", Text)])
        .switches(&[("-x --exec", Operands(Rest::Command))]),
    each("hyperfine concurrently", Shell)
        .values(&[("-p --prepare -s --setup -c --cleanup", Shell), ("-w -r -n --warmup --runs", Text)]),
    each("at batch", Text).always(&[ShellByDefault]),
    each("nix-shell", Text).values(&[("--run --command", Shell)]),
    each("tmux", Text).values(&[("-L -S", Text)]).subcommands(&[program(
        "new new-session new-window split-window run-shell",
        Rest::ShellWords,
    )
    .always(&[Listed])
    .values(&[("-s -n -t -x -y -e", Text), ("-c", Folder)])]),
    wrapper("screen").always(&[Listed]).values(&[("-S -X -r -p -c -t", Text)]),
    program("xargs gxargs", Rest::ForEachItem).values(&[
        ("-I -J", Placeholder),
        ("-a --arg-file", Input),
        ("-n --max-args -P --max-procs -d --delimiter -L -s --max-chars -E", Text),
    ]),
    program("parallel", Rest::ForEachItem).always(&[Parallel]).values(&[
        ("-I", Placeholder),
        ("-a --arg-file", Input),
        ("-j --jobs -P -n -N --halt --joblog", Text),
    ]),
    each("bundle rbenv pyenv asdf volta fnm", Text)
        .verbs(1)
        .subcommands(&[wrapper("exec run").values(&[("--node --npm --yarn --env --using --gemfile", Text)])]),
    each("direnv aws-vault", Text)
        .subcommands(&[wrapper("exec").leading(&[Text]).values(&[("-d --duration --region -t --mfa-token", Text)])]),
    each("mise rtx chamber", Text).verbs(1).values(&[("-C --cd", Folder), ("-E --env", Text)]).subcommands(&[each(
        "exec x", Text,
    )
    .values(&[("-c --command", Shell), ("-C --cd", Folder), ("-E --env -j --jobs", Text)])
    .switches(&[("--", Operands(Rest::Command))])]),
    each("op doppler infisical dotenvx railway devbox", Text).verbs(1).subcommands(&[wrapper("run exec").values(&[
        ("--env-file -f", Load),
        ("--command", Shell),
        ("-p -c -e -s --project --projectId --config --env --environment --service --path --token --account", Text),
    ])]),
    each("nix", Text)
        .subcommands(&[each("develop shell", Text).switches(&[("-c --command", Operands(Rest::Command))])]),
];
