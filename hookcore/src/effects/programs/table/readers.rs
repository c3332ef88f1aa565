//! Programs that read files, or only print.

use super::super::spec::Flag::*;
use super::super::spec::Role::*;
use super::super::spec::{Output, Program, Rest, Style, each, program};

pub(super) const READERS: &[Program] = &[
    each("echo", Text).prints(Output::Echo),
    each("printf", Text).prints(Output::Printf),
    each("cat gcat", Read).prints(Output::Contents),
    each("ls", Text).prints(Output::Listing).switches(&[("-d --directory", Prints(Output::Operands)), ("-l -R", Prints(Output::Unknown))]),
    each("pwd", Text).prints(Output::WorkingFolder),
    each("whoami logname", Text).prints(Output::User),
    each("dirname", Text).prints(Output::Dirname),
    each("basename", Text).values(&[("-s --suffix", Text)]).prints(Output::Basename),
    each("realpath readlink greadlink", Text).prints(Output::AbsolutePaths),
    each("which command", Text).prints(Output::Operands),
    each("mktemp", Text).values(&[("-p", Into), ("--suffix", Text)]).prints(Output::TempPath),
    each(
        ": true false test [ [[ let type hash whereis man info help stat du df tree eza exa lsd lsof lsblk blkid lsattr getfacl \
         namei findmnt sleep wait kill pkill killall pgrep ps date uname id seq expr yes tr shopt ulimit umask printenv \
         ping dig nslookup host locate mdfind venv virtualenv inotifywait fswatch tldr apropos whatis \
         journalctl logger say espeak notify-send cowsay figlet toilet banner wall cheat explainshell",
        Text,
    ),
    each("grep egrep fgrep zgrep ggrep", Read)
        .leading(&[Text])
        .unless("-e --regexp -f --file")
        .values(&[
            ("-e --regexp -m --max-count -A -B -C --after-context --before-context --context -d -D --label", Text),
            ("--exclude --exclude-dir --binary-files --group-separator", Text),
            ("-f --file --exclude-from", Load),
            ("--include", Names),
        ])
        .switches(&[
            ("-r -R --recursive --dereference-recursive", Recursive),
            ("-q --quiet --silent -c --count -l -L --files-with-matches --files-without-match", Quiet),
            ("-l -L --files-with-matches --files-without-match", Prints(Output::SomePaths)),
            ("-o -c --only-matching --count", Prints(Output::Unknown)),
        ])
        .always(&[DefaultsHere])
        .prints(Output::Lines),
    each("rg ag ack ugrep", Read)
        .leading(&[Text])
        .unless("-e --regexp -f --file --files")
        .values(&[
            ("-e --regexp -m --max-count -A -B -C --after-context --before-context --context -t --type -T --type-not", Text),
            ("-r --replace -j --threads -M --max-columns -d --max-depth -E --encoding --color --sort --type-add", Text),
            ("--ignore --ignore-dir --max-filesize", Text),
            ("-f --file --ignore-file", Load),
            ("-g --glob --iglob", Names),
        ])
        .switches(&[
            ("-q --quiet -c --count -l --files --files-with-matches --files-without-match", Quiet),
            ("-l --files --files-with-matches", Prints(Output::SomePaths)),
            ("-o -c --only-matching --count", Prints(Output::Unknown)),
        ])
        .always(&[Recursive, DefaultsHere])
        .prints(Output::Lines),
    each("sed gsed", Read)
        .leading(&[Text])
        .unless("-e --expression -f --file")
        .values(&[("-e --expression -l --line-length", Text), ("-f --file", Load)])
        .switches(&[("-i -I --in-place", InPlace)]),
    each("head tail ghead gtail", Read).values(&[("-n --lines -c --bytes -s --pid", Text)]).prints(Output::Lines),
    each("sort shuf", Read)
        .values(&[("-k --key -t --field-separator -S -T", Text), ("-o --output", Save)])
        .prints(Output::Lines),
    each("uniq", Write).leading(&[Read]).values(&[("-f -s -w", Text)]).prints(Output::Lines),
    each("tac", Read).prints(Output::Lines),
    each("cut paste", Read).values(&[("-d --delimiter --delimiters -f --fields -c -b --output-delimiter", Text)]),
    each("base64 gbase64", Read)
        .values(&[("-w --wrap -b", Text), ("-i --input", Read), ("-o --output", Save)])
        .switches(&[("-d -D --decode", Prints(Output::FromBase64))]),
    each("xxd", Write).leading(&[Read]).values(&[("-c -cols -g -l -len -s -o", Text)]).style(Style::Words),
    each(
        "less more most bat batcat nl od hexdump hexyl strings rev fold fmt pr column expand unexpand comm join look base32 \
         basenc uuencode zcat bzcat xzcat zless pv split csplit tsort cmp pbcopy xclip xsel wl-copy lpr glow",
        Read,
    ),
    each("iconv", Read).values(&[("-f -t", Text), ("-o --output", Save)]),
    each("diff colordiff sdiff diff3 delta difft", Read)
        .values(&[("-x --exclude -I -U -W -L --label", Text)])
        .switches(&[("-r --recursive", Recursive), ("-q --brief", Quiet)]),
    each("wc file md5 md5sum sha1sum sha256sum sha512sum shasum b2sum cksum shellcheck dotenv-linter ssh-add", Load),
    each("jq gojq", Read)
        .leading(&[Text])
        .unless("-f --from-file")
        .values(&[("--indent -L", Text), ("--arg --argjson", NameThen(&Text)), ("--rawfile --slurpfile --argfile", NameThen(&Read)), ("-f --from-file", Load)])
        .switches(&[("--args --jsonargs", EndsOperands)]),
    each("yq", Guess).switches(&[("-i --inplace --in-place", InPlace)]).values(&[("-o -p -I --indent", Text)]),
    program("find gfind", Rest::Find),
    program("fd fdfind", Rest::Fd),
    each("openssl", Text).style(Style::Words).subcommands(&[
        each("x509 req verify s_client s_server dgst crl ca", Text)
            .style(Style::Words)
            .values(&[("-in -key -signkey -sign -CAkey -CA -cert", Load), ("-out -keyout", Write)]),
        each("rsa ec pkey pkcs8 pkcs12 enc base64 genrsa genpkey ecparam rand aes-256-cbc", Text)
            .style(Style::Words)
            .values(&[("-in", Read), ("-inkey", Load), ("-out", Write)])
            .switches(&[("-pubout -check -modulus", Quiet), ("-d", Prints(Output::FromBase64))]),
    ]),
];
