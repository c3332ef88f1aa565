//! Programs that manage clouds, clusters, disks and the machine itself.

use super::super::spec::Flag::*;
use super::super::spec::Role::{self, *};
use super::super::spec::{Program, Style, each, wrapper};

const APP: &[(&str, Role)] = &[("-a --app -r --remote", Text)];

#[rustfmt::skip]
pub(super) const OPERATIONS: &[Program] = &[
    each("helm", Guess).verbs(1).values(&[("-n --namespace --kube-context --set --version", Text), ("--kubeconfig -f --values", Load)]),
    each("helmfile skaffold flux istioctl kapp argocd eksctl kops kind minikube kubeadm k3d", Guess).verbs(1),
    each("terraform tofu terragrunt tf terramate", Guess).style(Style::Words).verbs(1)
        .values(&[("-var -target -replace -out -state", Text), ("-var-file", Load), ("-chdir", Folder)]),
    each("pulumi", Guess).verbs(1).values(&[("-s --stack", Text), ("-C --cwd", Folder)]),
    each("cdk aws-cdk cdktf serverless sls sst sam amplify azd vercel netlify firebase wrangler nomad", Guess).verbs(1),
    each("aws", Guess).verbs(2)
        .values(&[("--profile --region --output --endpoint-url --query --exclude --include --color --cli-read-timeout", Text)])
        .switches(&[("--debug --no-cli-pager --no-paginate --no-verify-ssl --no-sign-request --recursive", Ignored)]),
    each("gsutil", Guess).verbs(1).values(&[("-o -h -u -x", Text)]).switches(&[("-m -q", Ignored)]),
    each("az", Guess).verbs(1).values(&[("-n --name -g --resource-group --subscription --query -o --output", Text)]),
    each("azcopy s3cmd s5cmd mc mcli b2 rclone doctl hcloud linode-cli scw oci ibmcloud openstack vultr-cli", Guess).verbs(1),
    each("fly flyctl", Guess).verbs(1).values(&[("-a --app", Text)]),
    each("heroku", Guess).verbs(1).values(APP).subcommands(&[wrapper("run run:detached").always(&[Listed]).values(APP)]),
    each("hg sl", Guess).verbs(1).values(&[("-R --repository -m --message", Text), ("--cwd", Folder)]),
    each("svn", Guess).verbs(1).values(&[("-m --message", Text)]),

    each("wipefs", Guess).values(&[("-t --types -O --output", Text)]),
    each(
        "mkfs mkfs.ext mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.ntfs mke2fs mkswap blkdiscard sgdisk parted fdisk sfdisk \
         cryptsetup diskutil lvremove vgremove pvremove zfs zpool mdadm",
        Guess,
    ),
    each("crontab", Guess).values(&[("-u", Text)]).always(&[Exhaustive]),
    each("systemctl", Text).verbs(1).always(&[Exhaustive])
        .values(&[("-t --type -p --property -H --host -M --machine -s --signal -n --lines -o --output --state --when", Text)]),
    each("shutdown reboot halt poweroff", Text).always(&[Exhaustive]),
];
