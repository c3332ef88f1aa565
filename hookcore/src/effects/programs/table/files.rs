//! Programs that write, copy and delete files.

use super::super::spec::Flag::*;
use super::super::spec::Role::*;
use super::super::spec::{Output, Program, Rest, Style, each, program};

pub(super) const FILES: &[Program] = &[
    each("rm grm srm", Delete).switches(&[("-r -R --recursive", Recursive)]),
    each("rmdir unlink", Delete),
    each("rimraf del-cli trash trash-put", Delete).always(&[Recursive]).switches(&[("--dry-run", Inert)]),
    each("shred wipe", Write)
        .values(&[("-n --iterations -s --size --random-source", Text)])
        .switches(&[("-u --remove", Operands(Rest::Each(Delete)))]),
    program("cp gcp", Rest::Copy).values(&[("-t --target-directory", Into), ("-S --suffix", Text)]).switches(&[
        ("-r -R -a --recursive --archive", Recursive),
        ("-n --no-clobber", KeepExisting),
        ("-T --no-target-directory", ExactDestination),
    ]),
    program("mv gmv", Rest::Move)
        .values(&[("-t --target-directory", Into), ("-S --suffix", Text)])
        .switches(&[("-n --no-clobber", KeepExisting), ("-T --no-target-directory", ExactDestination)]),
    program("ln link", Rest::Link)
        .values(&[("-t --target-directory", Into), ("-S --suffix", Text)])
        .switches(&[("-s --symbolic", Symbolic), ("-T -n --no-target-directory --no-dereference", ExactDestination)]),
    program("install", Rest::Copy)
        .values(&[("-t --target-directory", Into), ("-m --mode -o --owner -g --group", Text)])
        .switches(&[("-d --directory", Operands(Rest::Each(Touch)))]),
    program("ditto", Rest::Copy).always(&[Recursive, ExactDestination]),
    program("rsync", Rest::Copy)
        .always(&[RemoteOperands])
        .values(&[
            ("-e --rsh --exclude --include -f --filter --rsync-path --chmod --chown --bwlimit --port --timeout", Text),
            ("--exclude-from --include-from --files-from --password-file --link-dest", Load),
        ])
        .switches(&[
            ("-r -a --recursive --archive", Recursive),
            ("--delete --del --delete-before --delete-during --delete-delay --delete-after --delete-excluded", Mirror),
            ("--remove-source-files", RemoveSources),
            ("-n --dry-run --list-only", Inert),
        ]),
    each("tee", Text).prints(Output::Tee).switches(&[("-a --append", KeepExisting)]),
    each("sponge", Text).prints(Output::Tee),
    each("dd gdd dcfldd", Text).values(&[("if=", Read), ("of=", Write)]),
    each("truncate fallocate", Write).values(&[("-s --size -l --length -o --offset", Text), ("-r --reference", Load)]),
    each("touch mkdir mkfifo", Touch).values(&[("-d --date -t -r --reference -m --mode", Text)]),
    each("chmod", Touch)
        .switches(&[("-R --recursive", Recursive)])
        .leading(&[Text])
        .unless("-x -w -r -rwx -rw --reference"),
    each("chown chgrp chattr chflags", Touch)
        .switches(&[("-R --recursive", Recursive)])
        .leading(&[Text])
        .unless("--reference"),
    each("vi vim nvim view ex nano pico emacs ed micro hx sudoedit dos2unix unix2dos", Edit)
        .values(&[("-c --cmd -u", Text)]),
    each("patch", Edit).values(&[
        ("-i --input", Load),
        ("-p --strip", Text),
        ("-d --directory", Folder),
        ("-o", Write),
    ]),
    each("sd", Edit).leading(&[Text, Text]).switches(&[("-p --preview", Operands(Rest::Each(Read)))]),
    program("apply_patch applypatch", Rest::Patch),
    each("tar gtar bsdtar", Text)
        .style(Style::Bundled)
        .always(&[Recursive])
        .values(&[
            ("-f --file", Archive),
            ("-C --directory", Folder),
            ("-T --files-from -X --exclude-from", Load),
            ("--exclude --strip-components --transform -I --owner --group --mtime", Text),
        ])
        .switches(&[
            ("-c -r -u --create --append --update", Operands(Rest::Each(Read))),
            ("-x --extract --get", Operands(Rest::Each(Write))),
            ("-x --extract --get", Unpacks),
            ("--remove-files", RemoveSources),
        ]),
    each("zip", Read).leading(&[Write]).values(&[("-P -b -n", Text)]).switches(&[
        ("-r -R --recurse-paths", Recursive),
        ("-m --move", RemoveSources),
        ("-x --exclude", EndsOperands),
    ]),
    each("unzip", Write)
        .always(&[Unpacks])
        .leading(&[Load])
        .values(&[("-d", Folder), ("-P", Text)])
        .switches(&[("-l -t", Inert), ("-x", EndsOperands)]),
    each("7z 7za 7zr 7zz", Guess)
        .subcommands(&[each("x e", Write).always(&[Unpacks]).leading(&[Load]).values(&[("-o", Folder)])]),
    each("gzip gunzip bzip2 bunzip2 xz unxz zstd lz4 pigz", Read).switches(&[("-r --recursive", Recursive)]),
    each("ssh-keygen", Text)
        .values(&[("-f", Write), ("-t -b -C -N -P", Text)])
        .switches(&[("-l -y -R -F -H -L -B -e -Y", Inert)]),
];
