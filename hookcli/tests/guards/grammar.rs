//! How the host sorts a command's arguments, and what it makes of SQL.

use hookcore::effects::SqlEffect::{self, DeleteAll, Drop, Read, Unknown, Unreadable, UpdateAll, Write};
use hookcore::effects::{Effects, Workspace};

use crate::support::Home;

fn of(command: &str) -> Effects {
    let home = Home::new();
    Effects::of_command(command, &Workspace::discover(&home.project, None, &home.home))
}

/// `NAME SUBCOMMAND | OPTIONS | OPERANDS`, with `?` before an operand that may be a value.
fn sorted(command: &str) -> String {
    let parsed = of(command).commands.remove(0).parsed;
    let options = parsed.options.iter().map(|option| match &option.value {
        Some(value) => format!("{}={value}", option.name),
        None => option.name.clone(),
    });
    let mark = |is_doubtful| if is_doubtful { "?" } else { "" };
    let operands = parsed.operands.iter().map(|it| format!("{}{}", mark(it.maybe_value_of.is_some()), it.word));
    let name = [vec![parsed.usual_name.clone()], parsed.subcommand.clone()].concat();
    [name, options.collect(), operands.collect()].map(|words: Vec<_>| words.join(" ")).join(" | ")
}

#[test]
fn arguments_are_sorted_by_each_programs_own_grammar() {
    let cases = [
        ("git -C api switch -c fix main", "git switch | -C=api -c=fix | main"),
        ("git push -fo ci.skip origin", "git push | -f -o=ci.skip | origin"),
        ("git stash drop -q", "git stash drop | -q | "),
        ("git checkout -- -f", "git checkout |  | -f"),
        ("git $VERB -f x", "git | -f | $VERB x"),
        ("docker -H box compose -f a.yml down -v", "docker compose down | -H=box -f=a.yml -v | "),
        ("kubectl -nprod delete pod a", "kubectl delete | -n=prod | pod a"),
        ("kubectl --novel x delete", "kubectl | --novel | ?x delete"),
        ("terraform -chdir=infra apply -destroy", "terraform apply | -chdir=infra -destroy | "),
        ("pip3.12 install -r req.txt", "pip install | -r=req.txt | "),
        ("gmake -j4 -C api clean release", "make | -j=4 -C=api | clean release"),
        ("npm -w web run build -- --force", "npm run | -w=web | build --force"),
        ("mysql -psecret -p shop", "mysql | -p=secret -p | shop"),
        ("python3 manage.py flush --noinput", "python | --noinput | manage.py flush"),
        ("tar czf a.tgz src", "tar | -c -z -f=a.tgz | src"),
        ("novel -ab c --d=e f", "novel | -ab -a -b --d=e | ?c f"),
    ];
    for (command, wanted) in cases {
        assert_eq!(sorted(command), wanted, "{command}");
    }
    assert!(of(&format!("rm -{}rf a", "v".repeat(100))).files[0].recursive);
}

fn worst(client: &str, sql: &str) -> Option<SqlEffect> {
    of(&format!("{client} <<'END'\n{sql}\nEND")).sql.iter().map(|statement| statement.effect).max()
}

#[test]
fn a_statement_is_known_by_what_it_does_to_the_data() {
    let cases = [
        ("select 'drop table a', truncate(1.5), t.delete from t for update -- delete from t", Read),
        ("explain delete from t", Read),
        ("\\echo it's\nselect 1", Read),
        ("select 1 into copy", Write),
        ("delete from t where id = 1", Write),
        ("update t set a = 1 where id in (select id from u)", Write),
        ("insert into t values (1) on conflict (id) do update set a = 1", Write),
        ("create table t (a int references u on delete cascade on update set null)", Write),
        ("create function f() returns void as $$ delete from t $$ language sql", Write),
        ("alter table t drop constraint c", Write),
        ("grant truncate, delete, update on t to app", Write),
        ("copy t from stdin;\nit's; drop table t\n\\N\n\\.\nselect 1", Write),
        ("frobnicate t", Write),
        ("\\i other.sql", Unknown),
        ("select 'unclosed", Unreadable),
        ("update t set a = (select b from u where c = 1)", UpdateAll),
        ("update t set a = 1 where 1 = 1", UpdateAll),
        ("with gone as (delete from t returning *) select * from gone where a = 1", DeleteAll),
        ("explain analyze delete from t where a = 1 or true", DeleteAll),
        ("\u{FEFF}\\echo it's\r\nDROP/**/TABLE t;\r\n", Drop),
        ("\\c shop \\\\ truncate t", Drop),
        ("do $x$ begin execute 'drop table ' || name; end $x$", Drop),
        ("select format('drop table %I', name) from names \\gexec", Drop),
        ("alter table t drop a", Drop),
    ];
    for (sql, effect) in cases {
        assert_eq!(worst("psql", sql), Some(effect), "{sql}");
    }
    assert_eq!(worst("mysql", r"select 'a\'; drop table t; -- '"), Some(Read));
    assert_eq!(worst("psql", r"select 'a\'; drop table t; -- '"), Some(Drop));
    assert_eq!(worst("mysql", "/*!50000 drop table t */"), Some(Drop));
    assert_eq!(worst("sqlcmd", "use shop\ndelete from t\ngo"), Some(DeleteAll));
    assert_eq!(worst("redis-cli", "get a\nFLUSHALL"), Some(Drop));
    assert_eq!(worst("mongosh", "db.users.deleteMany({})"), Some(DeleteAll));
}

#[test]
fn statements_are_found_wherever_a_client_takes_them() {
    let cases: [(&str, &[SqlEffect]); 9] = [
        ("sqlite3 truncate.db 'select 1'", &[Read]),
        ("sqlite3 -csv -cmd 'drop table a' a.db .tables", &[Drop, Read]),
        ("psql -Atc 'select 1; truncate t' 'host=db dbname=drop'", &[Read, Drop]),
        ("psql -f absent.sql", &[Unknown]),
        ("./dump | psql", &[Unknown]),
        ("psql -c \"$SQL\"", &[Unknown]),
        ("echo 'drop table a' > a.sql; psql -f a.sql", &[Drop]),
        ("wrangler d1 execute db --command 'delete from t'", &[DeleteAll]),
        ("echo 'drop table a'", &[]),
    ];
    for (command, effects) in cases {
        assert_eq!(of(command).sql.iter().map(|it| it.effect).collect::<Vec<_>>(), effects, "{command}");
    }
    let statement =
        of(r#"ls; psql -c 'with a as (select 1) delete /* all */ from only public."Users";'"#).sql.remove(0);
    assert_eq!(statement.text, r#"with a as (select 1) delete   from only public."Users""#);
    assert_eq!((statement.verb, statement.target), ("DELETE".into(), Some("public.Users".into())));
    assert_eq!(statement.command, Some(1));
}

#[test]
fn sql_of_any_depth_or_size_gets_an_answer() {
    let deep = format!("select {}1{}; drop table t", "(".repeat(50_000), ")".repeat(50_000));
    assert_eq!(worst("psql", &deep), Some(Drop));
    assert_eq!(worst("psql", &"(delete from ".repeat(20_000)), Some(DeleteAll));
    assert_eq!(worst("psql", &format!("{}drop table t", "select 1;".repeat(21_000))), Some(Drop));
    assert_eq!(worst("psql", &format!("select '{}'", "\n\\x".repeat(5_000))), Some(Unreadable));
    assert_eq!(worst("psql", &format!("select {}", "1 + ".repeat(600_000))), Some(Unreadable));
    let nested = (0..9).fold("drop table t".to_owned(), |inner, n| format!("do $a{n}$ {inner} $a{n}$"));
    assert_eq!(worst("psql", &nested), Some(Unreadable));
}
