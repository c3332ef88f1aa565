//! Makes up shell scripts from a seed. They write no file, and call only the stand-ins of `differential`.

/// In a template, a character from this list stands for something made up:
/// a block, a test, a variable's name, a value, a word, a call site's own label, a function, a quoted block.
const PLACEHOLDERS: &str = "βτνυωσφκ";

const VALUES: &[&str] =
    &["a", "b", "x", "y", "''", "'x y'", "$ν", "\"$ν\"", "${ν}z", "$1", "$(emit)", "$(echo ω)", "~"];
const WORDS: &[&str] = &[
    "a",
    "x",
    "$ν",
    "$ν",
    "\"$ν\"",
    "\"$ν\"",
    "\"$ν\"",
    "p$ν",
    "\"${ν:-d}\"",
    "${ν:+set}",
    "\"${ν-u}\"",
    "\"${ν%y}\"",
    "\"$1\"",
    "$2",
    "\"$@\"",
    "$#",
    "\"${@:2}\"",
    "\"${L[@]}\"",
    "\"${L[1]}\"",
    "\"$(coin && echo x || echo y)\"",
    "$(φ ω)",
    "\"$PWD\"",
    "\"$(cd a && pwd)\"",
    "{a,b}",
];
const TESTS: &[&str] = &[
    "coin",
    "coin",
    "coin",
    "! coin",
    "[ \"$ν\" = υ ]",
    "[ $ν != x ]",
    "[ -z \"$ν\" ]",
    "test -n \"$1\"",
    "[ $# -gt 1 ]",
    "[[ $ν == x* ]]",
    "[[ -n $ν && $ν != υ ]]",
    "[[ $ν = a || ! $1 ]]",
    "[ ! ω ]",
    "true",
    "false",
    "cd a",
    "cd missing",
    "φ ω",
    "( β )",
    "{ β; }",
    "shift",
];
const SIMPLE: &[&str] = &[
    "note σ ω ω",
    "note σ ω",
    "note σ \"$A\" \"$B\" \"$C\"",
    "note σ \"$@\"",
    "touch σ \"$ν\"",
    "touch σ file",
    "ν=υ",
    "ν=υ",
    "ν=υ",
    "ν=υ",
    "ν+=υ",
    "export ν=υ",
    "export ν",
    "export -n ν",
    "unset ν",
    "local ν=υ",
    "local ν",
    "declare ν=υ",
    "L=(ω ω)",
    "L+=(ω)",
    "L[1]=υ",
    ": \"${ν:=d}\"",
    "read ν <<< υ",
    "printf -v ν %s υ",
    "(( ν = 3 ))",
    "cd a",
    "cd b",
    "cd ..",
    "cd missing",
    "cd ~/work/project",
    "cd -",
    "pushd a",
    "popd",
    "set -- ω ω",
    "shift",
    "set -e",
    "set +e",
    "set -a",
    "φ ω ω",
    "φ ω",
    "ν=υ φ",
    "command φ σ",
    "unset -f φ",
    "export -f φ",
    "τ && break",
    "τ && continue",
    "τ || return",
    "τ && return 1",
    "τ || exit",
    "τ && break 2",
    "echo ω",
    "$EMPTY note σ ω",
];
const COMPOUND: &[&str] = &[
    "τ && { β; }",
    "τ || { β; }",
    "τ && { β; } || { β; }",
    "τ && ν=υ",
    "τ || ν=υ",
    "if τ; then β; fi",
    "if τ; then β; else β; fi",
    "if τ; then β; elif τ; then β; else β; fi",
    "case ω in x) β;; a|b) β;; *) β;; esac",
    "case $ν in '') β;& x*) β;;& *y) β;; esac",
    "for ν in ω ω; do β; done",
    "for ν; do β; done",
    "for ν in ~/work/project/*; do β; done",
    "while coin; do β; done",
    "until ! coin; do β; done",
    "while true; do coin || break; β; done",
    "while read ν; do β; done < ~/list",
    "for ((;;)); do coin || break; β; done",
    "( β )",
    "{ β; } | { β; }",
    "ν=$( β )",
    "{ { β; } & wait; }",
    "{ β; } < missing",
    "bash -c κ child ω",
    "ν=υ bash -c κ",
    "eval κ",
    "trap κ EXIT",
];

pub struct Generator {
    state: u64,
    sites: usize,
    /// A function only calls those with a lower number, so none recurses.
    callable: u64,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { state: seed, sites: 0, callable: 3 }
    }

    /// SplitMix64, so that a seed means the same script for good.
    pub fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) % bound
    }

    pub fn script(&mut self) -> String {
        let mut lines = vec![self.fill("A=υ B=x; set -- ω y", 0)];
        lines.truncate(usize::from(self.below(4) > 0));
        for _ in 0..3 + self.below(4) {
            lines.push(if self.below(4) == 0 { self.definition() } else { self.statement(2) });
        }
        lines.push(self.fill("note σ \"$A\"; note σ \"$B\"; note σ \"$C\"; note σ \"$@\"", 0));
        lines.join("\n")
    }

    fn definition(&mut self) -> String {
        let number = self.below(3);
        let guard = ["", "", "coin && "][self.below(3) as usize];
        self.callable = number;
        let body = self.fill("β; β", 1);
        self.callable = 3;
        format!("{guard}f{number}() {{ {body}; }}")
    }

    fn statement(&mut self, depth: usize) -> String {
        if depth > 0 && self.below(2) == 0 { self.pick(COMPOUND, depth - 1) } else { self.pick(SIMPLE, 0) }
    }

    fn pick(&mut self, templates: &[&str], depth: usize) -> String {
        let template = templates[self.below(templates.len() as u64) as usize];
        self.fill(template, depth)
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        template.chars().map(|c| if PLACEHOLDERS.contains(c) { self.make_up(c, depth) } else { c.into() }).collect()
    }

    fn make_up(&mut self, placeholder: char, depth: usize) -> String {
        match placeholder {
            'β' => (0..1 + self.below(3)).map(|_| self.statement(depth)).collect::<Vec<_>>().join("; "),
            'κ' => format!("'{}'", self.make_up('β', depth).replace('\'', r"'\''")),
            'τ' => self.pick(TESTS, 0),
            'ν' => self.pick(&["A", "B", "C"], 0),
            'υ' => self.pick(VALUES, 0),
            'ω' => self.pick(WORDS, 0),
            'φ' if self.callable == 0 => "note".into(),
            'φ' => format!("f{}", self.below(self.callable)),
            _ => {
                self.sites += 1;
                format!("s{}", self.sites)
            }
        }
    }
}
