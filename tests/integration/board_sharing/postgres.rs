//! `sync` through a real PostgreSQL server.

use serde_json::{Value, json};

use super::*;
use crate::cluster::{Cluster, PASSWORD};
use crate::harness::assert_mentions;

fn client() -> Witmoot {
    machine().with("PGSSLMODE", "").with("PGSSLROOTCERT", "").with("PGPASSWORD", "")
}

#[track_caller]
fn sync(witmoot: &Witmoot, direction: &str, url: &str) -> String {
    witmoot.ok(&["board", "sync", direction, "--target", url])
}

#[track_caller]
fn refused(witmoot: &Witmoot, url: &str) -> String {
    let refusal = witmoot.refused(&["board", "sync", "pull", "--target", url]);
    assert!(!refusal.contains("s3cr3t") && !refusal.contains("pw"), "{refusal}");
    refusal
}

#[test]
fn a_team_shares_blackboards_four_tables() {
    let (cluster, team) = (Cluster::start(false), [(); 4].map(|()| client()));
    let url = cluster.url("");
    assert_mentions(&refused(&team[0], &url), &["no table bb_attributions"]);

    let mut bundle = unsigned();
    bundle["decisions"][0]["rationale"] = json!("it's \0 and \\u0000; DROP TABLE bb_reviews");
    for member in &team {
        import(member, &bundle);
        member.ok(&["board", "link"]);
    }
    // They race to make the tables, and to add the same rows.
    for pusher in team.each_ref().map(|it| it.command(&["board", "sync", "push", "--target", &url]).spawn().unwrap()) {
        let output = pusher.wait_with_output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert_eq!(sync(&team[0], "push", &url), format!("Pushed: {NOTHING}.\n"));
    let columns = "SELECT DISTINCT column_name, data_type, is_nullable FROM information_schema.columns \
                   WHERE table_name LIKE 'bb\\_%' ORDER BY 1";
    assert_eq!(cluster.sql(columns), "data|jsonb|NO\nid|text|NO");
    let stored: Value = cluster.sql("SELECT data FROM bb_sessions ORDER BY id DESC LIMIT 1").parse().unwrap();
    assert_eq!(stored, bundle["sessions"][1]);

    // As Blackboard writes them, and more than one page of them.
    cluster.sql(
        "INSERT INTO bb_sessions SELECT n, jsonb_build_object('id', n::text, 'agentName', 'old', \
         'startedAt', '2026-01-01T00:00:00.000Z') FROM generate_series(1, 1200) n",
    );
    let ci = client().with("OCTOBOARD_SYNC_TARGET", &url.replace("postgres://", "postgresql://"));
    let pulled = ci.ok(&["board", "sync", "pull"]);
    assert_eq!(pulled, "Pulled: 13 attribution(s), 4 review(s), 1202 session(s), 1 decision(s).\n");
    assert_eq!(held(&ci), [""; 0]);
    assert_eq!(exported(&ci)["decisions"][0]["rationale"], "it's \u{fffd} and \\u0000; DROP TABLE bb_reviews");

    cluster.sql("CREATE USER member PASSWORD 'x'; GRANT SELECT, INSERT ON ALL TABLES IN SCHEMA public TO member");
    let member = format!("postgres://member:x@127.0.0.1:{}/postgres", cluster.port);
    assert_eq!(sync(&ci, "push", &member), format!("Pushed: {NOTHING}.\n"));
    cluster.sql("INSERT INTO bb_reviews VALUES ('bad', '[]')");
    assert_mentions(&refused(&ci, &url), &["is damaged"]);
    assert_mentions(&refused(&ci, &cluster.url("?sslmode=require")), &["does not support TLS"]);
}

#[test]
fn tls_follows_sslmode_and_no_error_shows_the_password() {
    let (cluster, witmoot) = (Cluster::start(true), client());
    let checked =
        |mode: &str| cluster.url(&format!("?sslmode={mode}&sslrootcert={}", cluster.authority().replace('/', "%2F")));
    assert_the_gate_survives(
        |author| drop(sync(author, "push", &checked("verify-full"))),
        |ci| drop(sync(ci, "pull", &checked("verify-full"))),
    );

    // The certificate does not have this name, and `hostaddr` keeps it from being looked up.
    let misnamed = |mode: &str| checked(mode).replace("127.0.0.1", "localhost") + "&hostaddr=127.0.0.1";
    for url in [cluster.url(""), cluster.url("?sslmode=no-verify"), checked("require"), misnamed("verify-ca")] {
        sync(&witmoot, "pull", &url);
    }
    for url in [cluster.url("?sslmode=require"), cluster.url("?sslmode=verify-ca"), misnamed("verify-full")] {
        assert_mentions(&refused(&witmoot, &url), &["certificate", "sslrootcert"]);
    }
    assert_mentions(&refused(&witmoot, &cluster.url("?sslmode=disable")), &["no encryption"]);
    assert_mentions(&refused(&witmoot, &cluster.url("?sslmode=always")), &["verify-full"]);
    assert_mentions(&refused(&witmoot, &cluster.url("?colour=red")), &["unknown option"]);
    assert_mentions(&refused(&witmoot, &cluster.url("").replace("@/pw", "@/pw2")), &["authentication failed"]);

    let bare = cluster.url("").replace(&format!(":{PASSWORD}"), "");
    sync(&client().with("PGPASSWORD", PASSWORD), "pull", &bare);
    assert_mentions(&refused(&client().with("PGSSLMODE", "verify-full"), &cluster.url("")), &["certificate"]);
}
