//! Programs that run another on a host or in a container.

use super::super::spec::Flag::{self, *};
use super::super::spec::Role::{self, *};
use super::super::spec::{Program, Rest, each, program, wrapper};

const CONTAINER_VALUES: &[(&str, Role)] = &[
    ("-e --env", Variable),
    ("-w --workdir", Folder),
    ("-v --volume --mount", Mount),
    ("--env-file", Load),
    ("--entrypoint", Prefix),
    (
        "-u --user -p --publish --name --network --net -h --hostname -l --label -m --memory --cpus --platform --pull \
         --restart --add-host --cap-add --cap-drop --device --gpus --dns --link --pid --ipc --security-opt --shm-size \
         --tmpfs --ulimit --volumes-from --log-driver --log-opt --expose --group-add --index --detach-keys --userns \
         --health-cmd --health-interval --stop-signal --runtime",
        Text,
    ),
];
const fn in_container(names: &'static str, always: &'static [Flag]) -> Program {
    wrapper(names).leading(&[Host]).values(CONTAINER_VALUES).always(always)
}
const EXEC: Program = in_container("exec", &[Listed]);
const RUN: Program = in_container("run", &[Listed, FreshContainer]);
const SERVICE_RUN: Program = in_container("run", &[Listed]);
const COPY: Program =
    program("cp", Rest::Copy).always(&[RemoteOperands, Recursive]).values(&[("-c -n --namespace", Text)]);
const COMPOSE_SUBCOMMANDS: &[Program] = &[
    EXEC,
    SERVICE_RUN,
    COPY,
    each("up down stop restart rm logs build pull ps config", Text).values(&[
        ("-t --timeout --rmi -n --tail --since --scale --profile -p --project-name", Text),
        ("--env-file", Load),
    ]),
];
const fn compose(names: &'static str) -> Program {
    each(names, Text)
        .verbs(1)
        .values(&[
            ("-f --file -p --project-name --profile --project-directory --progress --ansi --parallel", Text),
            ("--env-file", Load),
        ])
        .subcommands(COMPOSE_SUBCOMMANDS)
}
const KUBECTL_VALUES: &[(&str, Role)] = &[
    ("-n --namespace -c --container --context --cluster --user -s --server --token --as --request-timeout", Text),
    ("-l --selector -o --output --field-selector --pod-running-timeout --grace-period --timeout", Text),
    ("--kubeconfig --from-env-file --key --cert", Load),
];

const SSH_VALUES: &str = "-B -b -c -D -E -e -I -J -L -l -m -O -o -P -p -Q -R -S -W -w";
const fn login(names: &'static str) -> Program {
    program(names, Rest::ShellWords).always(&[Listed, ShellByDefault]).leading(&[Host])
}

pub(super) const REMOTE: &[Program] = &[
    login("ssh").values(&[("-i -F", Load), (SSH_VALUES, Text)]).always(&[Listed, ShellByDefault, Exhaustive]),
    login("autossh").values(&[("-i -F", Load), (SSH_VALUES, Text), ("-M", Text)]),
    login("mosh").values(&[("-p --port --ssh --server --client --predict --family --bind-server", Text)]),
    each("docker podman nerdctl", Text)
        .verbs(1)
        .values(&[("-H --host -c --context --config -l --log-level", Text), ("--env-file", Load)])
        .subcommands(&[
            EXEC,
            RUN,
            COPY,
            each("container", Text).verbs(1).subcommands(&[EXEC, RUN, COPY]),
            each("volume image network system builder buildx stack service", Text)
                .verbs(1)
                .values(&[("--filter --format -t --tag", Text)]),
            compose("compose"),
        ]),
    compose("docker-compose podman-compose"),
    each("kubectl oc k kubecolor", Text)
        .verbs(1)
        .values(KUBECTL_VALUES)
        .subcommands(&[wrapper("exec rsh").leading(&[Host]).values(KUBECTL_VALUES).always(&[Listed]), COPY]),
    each("vagrant", Text).verbs(1).subcommands(&[each("ssh", Text).values(&[("-c --command", Shell)])]),
    each("gcloud", Guess)
        .values(&[("--project --account --zone --region --configuration --format --filter", Text)])
        .subcommands(&[each("compute", Guess).subcommands(&[program("ssh", Rest::ShellWords)
            .always(&[Listed])
            .leading(&[Host])
            .values(&[
                ("--command", Shell),
                ("--project --account --zone --ssh-flag --container", Text),
                ("--ssh-key-file", Load),
            ])])]),
    each("lxc incus multipass", Text).subcommands(&[wrapper("exec").leading(&[Host]).always(&[Listed])]),
];
