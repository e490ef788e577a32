//! Bad input ends with 1, says why, and writes nothing.

use super::{Demo, end, succeed};
use crate::harness::assert_mentions;

#[test]
fn bad_input_writes_nothing() {
    let demo = Demo::new();
    demo.ok(&["task", "add", "parser"]);
    let ledger = || succeed(demo.witmoot.command(&["timeline", "--json"]).current_dir(demo.path(""))).stdout;
    let before = ledger();
    for (command, cause) in [
        ("task add other --risk extreme", "low, medium, high"),
        ("task status parser finished", "in-progress"),
        ("file a.ts --change renamed", "added, modified, deleted"),
        ("risk Slow --severity critical", "low, medium, high"),
        ("link --actor robot", "ai, human"),
        ("review HEAD --outcome maybe", "changes-requested"),
        ("review HEAD --by human", "--name"),
        ("review HEAD --key mine", "--by human"),
        ("review HEAD --by human --name Ann --key absent", "absent"),
        ("task show absent", "`witmoot board tasks`"),
        ("task status absent done", "absent"),
        ("release absent", "absent"),
        ("done absent", "absent"),
        ("assign 7 bo", "7"),
        ("progress absent 10", "absent"),
        ("progress parser half", "half"),
        ("progress parser NaN", "number"),
        ("file a.ts --task absent", "absent"),
        ("risk Slow --task absent", "absent"),
        ("handoff bo over --task absent", "absent"),
        ("decision Now --task parser absent", "absent"),
        ("decision Now --commit absent", "absent"),
        ("link absent", "absent"),
        ("attribute absent", "absent"),
        ("review absent", "absent"),
        ("explain absent", "absent"),
        ("check --range absent..HEAD", "absent"),
        ("check --reviewers absent", "absent"),
        ("trailers", "attributed to nobody"),
        ("blame test.log 0", "0"),
        ("session show absent", "absent"),
        ("session stop", "session"),
        ("--session absent note hello", "absent"),
        ("sign", "`witmoot board session start`"),
        ("accept absent", "`witmoot board handoffs`"),
        ("close-risk absent", "`witmoot board risks`"),
        ("mark-read absent", "`witmoot board inbox`"),
        ("redact 0", "0"),
        ("redact 99", "99"),
        ("prune --before yesterday", "yesterday"),
        ("verify --against absent", "absent"),
        ("timeline --limit 0", "0"),
        ("note", "<TEXT>"),
        ("note hello --loud", "--loud"),
        ("dance", "dance"),
    ] {
        let ended = demo.run(&command.split(' ').collect::<Vec<_>>());
        assert_eq!((ended.code, &*ended.stdout), (1, ""), "{command}: {ended:?}");
        assert_mentions(&ended.stderr, &[cause]);
    }
    demo.refused(&["note", " "]);
    assert_eq!(ledger(), before);
}

#[test]
fn only_the_boards_usage_errors_end_with_one() {
    let demo = Demo::new();
    let code = |args: &[&str]| end(&mut demo.witmoot.command(args)).code;
    assert_eq!([&["board"][..], &["--as", "al", "board", "dance"], &["--as", "al", "board"]].map(code), [1; 3]);
    assert_eq!([&["board", "--help"][..], &["board", "task", "add", "--help"]].map(code), [0; 2]);
    assert_eq!([&["--as", "board", "dance"][..], &["call", "board", "--loud"]].map(code), [2; 2]);
}
