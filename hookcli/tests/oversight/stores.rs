//! One suite for each place where requests can be kept.

use std::time::Duration;

use hookcore::Event;
use hookcore::store::StoreError;
use hookcore::store::approvals::{self, ApprovalStore, Call, Kind, Query, Ruling, State};
use serde_json::json;

use crate::postgres::Cluster;
use crate::server::{Reply, Server};
use crate::serving::{Serving, eventually, runner, send, token};
use crate::support::Home;
use crate::{DEPLOY, headless, in_parallel};

fn query(command: &str, lifetime: Duration) -> Query {
    let event = json!({"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": {"command": command}});
    Query::new(Call::of(&Event::from_value(event).unwrap(), Kind::Held), lifetime)
}

fn suite(hooks: &dyn ApprovalStore, person: &dyn ApprovalStore) {
    let hour = Duration::from_secs(3600);
    let (yes, no) = (Ruling::new(true, "approve", None), Ruling::new(false, "approve", Some("not now")));
    let state = |query: &Query| hooks.consult(query).unwrap().request.map(|request| request.state);
    let open = |query: &Query| hooks.consult(query).unwrap().request.unwrap().id;

    let raced = query("deploy '; DROP TABLE hookcli_approvals; -- é\0", hour);
    let answers = in_parallel(12, |_| hooks.consult(&raced).unwrap());
    assert_eq!(answers.iter().filter(|answer| answer.opened).count(), 1);
    let id = open(&raced);
    assert_eq!(person.get(&id).unwrap().call, raced.call);
    assert_eq!(in_parallel(12, |_| person.decide(&id, &yes).is_ok()).into_iter().filter(|won| *won).count(), 1);
    assert_eq!(in_parallel(12, |_| state(&raced)).into_iter().filter(|state| *state == Some(State::Used)).count(), 1);
    assert!(matches!(person.decide(&id, &no), Err(StoreError::Settled(_))));

    let withdrawn = query("withdrawn", hour);
    let id = open(&withdrawn);
    person.decide(&id, &yes).unwrap();
    let mut stale = no.clone();
    stale.if_pending = true;
    assert!(matches!(person.decide(&id, &stale), Err(StoreError::Settled(_))));
    assert_eq!(person.decide(&id, &no).unwrap().note.as_deref(), Some("not now"));
    assert_eq!([state(&withdrawn), state(&withdrawn)], [Some(State::Denied); 2]);
    assert!(matches!(person.decide(&id, &yes), Err(StoreError::Settled(_))));

    let brief = query("brief", Duration::from_millis(1));
    let id = open(&brief);
    eventually("it expires", || person.get(&id).unwrap().state == State::Expired);
    assert!(matches!(person.decide(&id, &yes), Err(StoreError::Settled(_))));

    hooks.check().unwrap();
    let mut looking = query("never opened", hour);
    looking.open = false;
    assert_eq!(state(&looking), None);
    assert!(matches!(person.get("nope"), Err(StoreError::NoSuchRequest(_))));
    assert_eq!((person.list(false).unwrap().len(), person.list(true).unwrap().len()), (1, 4));
}

#[test]
fn in_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    suite(&*approvals::in_data_dir(folder.path()), &*approvals::in_data_dir(folder.path()));
}

#[test]
fn on_a_server() {
    let home = Home::new();
    let server = Serving::start(&home, &[]);
    let store = |name| approvals::at_url(&server.url, Some(&token(&home, name))).unwrap();
    suite(&*store("ask"), &*store("approve"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn in_postgresql() {
    let cluster = Cluster::start();
    let [hooks, person] = [0, 1].map(|_| approvals::at_url(&cluster.url, None).unwrap());
    suite(&*hooks, &*person);
    cluster.restart();
    eventually("it connects again", || person.list(true).is_ok_and(|all| all.len() == 4));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_replicas_hand_out_one_approval_exactly_once() {
    let cluster = Cluster::start();
    let home = Home::new();
    let (ask, approve) = (token(&home, "ask"), token(&home, "approve"));
    let replicas = in_parallel(2, |_| Serving::start(&home, &["--database", &cluster.url]));
    let runners: Vec<_> = replicas.iter().map(|replica| runner(&replica.url, &ask)).collect();
    for round in 0..5 {
        let call = runners[0].bash(&format!("{DEPLOY} # {round}"));
        let race = || in_parallel(8, |index| headless(&runners[index % 2], &call).verdict());
        assert_eq!(race(), ["defer"; 8]);
        let listed: serde_json::Value =
            serde_json::from_slice(&send(replicas[0].request("GET", "/api/v1/approvals", &approve)).body).unwrap();
        let mut requests =
            listed.as_array().unwrap().iter().filter(|request| request["text"] == call["tool_input"]["command"]);
        let path = format!("/api/v1/approvals/{}/approve", requests.next().unwrap()["id"].as_str().unwrap());
        assert_eq!(requests.next(), None);
        assert_eq!(send(replicas[1].request("POST", &path, &approve)).status, 200);
        let mut verdicts = race();
        verdicts.sort();
        assert_eq!(verdicts.join(" "), "allow defer defer defer defer defer defer defer");
    }
}

#[test]
fn a_server_on_another_machine_is_reached_through_the_proxy() {
    let (home, proxy) = (Home::new(), Server::start(|_| Reply::new(200, "[]")));
    home.write(home.home.join("token"), "t0");
    // The name is reserved, and only the proxy ever sees it.
    let approvals = "url = 'http://approvals.invalid'\ntoken-file = '~/token'";
    home.config(&format!("network.proxy = '{}'\n[approvals]\n{approvals}", proxy.url));
    let ran = home.hookcli(&["approvals", "list"]);
    assert_eq!(ran.code, 0, "{ran:?}");
    assert_eq!(proxy.seen()[0].path(), "http://approvals.invalid/api/v1/approvals");
}
