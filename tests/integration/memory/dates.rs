use serde_json::json;

use super::run;
use crate::harness::Witmoot;

#[test]
fn a_date_in_the_query_picks_the_memory_of_that_time() {
    let cases = [
        ("on 8 May, 2023", "2023-05-08"),
        ("on May 8th 2023", "2023-05-08"),
        ("2023-05-08T10:00", "2023-05-08"),
        ("2023年5月8日", "2023-05-08"),
        ("二〇二三年五月八号", "2023-05-08"),
        ("２０２３/５/８", "2023-05-08"),
        ("on the 8th of May", "2023-05-08"),
        ("on 4 May 2023", "2023-05-08"),
        ("last May", "2023-05-08"),
        ("in May 2023", "2023-05-08"),
        ("去年5月", "2023-05-08"),
        ("2023-05", "2023-05-08"),
        ("in 2021", "2021-11-20"),
        ("in November", "2021-11-20"),
        ("three years ago", "2021-11-20"),
        ("3年前", "2021-11-20"),
        ("yesterday", "2024-03-12"),
        ("昨天", "2024-03-12"),
        ("昨日", "2024-03-12"),
        ("last Tuesday", "2024-03-12"),
        ("in the past 3 days", "2024-03-12"),
        ("3月12日", "2024-03-12"),
        ("last week", "2024-03-05"),
        ("先週", "2024-03-05"),
        ("上周二", "2024-03-05"),
        ("八天前", "2024-03-05"),
        ("last month", "2024-02-10"),
        ("上个月", "2024-02-10"),
        ("1ヶ月前", "2024-02-10"),
    ];
    let script = r#"
        for (const at of new Set(cases.map(([, at]) => at))) await keep("Meeting notes", { at });
        const wrong = [];
        for (const [when, at] of cases) {
            const { memories: [first, second] } = await M.recall({ query: `meeting ${when}`, now: "2024-03-13T12:00Z" });
            if (first.at !== at || !first.why.date || first.score <= second.score) wrong.push([when, first]);
        }
        return wrong;"#;
    assert_eq!(run(&Witmoot::new(), &format!("const cases = {};{script}", json!(cases))), json!([]));
}

#[test]
fn a_memory_is_of_its_own_local_day_and_of_the_days_that_it_speaks_of() {
    let script = r#"
        await keep("Landed late", { at: "2023-01-31T23:30-08:00" });
        await keep("The launch is on 9 September", { at: "2023-04-01" });
        await keep("Ran a marathon two weeks ago", { at: "2023-06-21" });
        const found = [];
        for (const day of ["2023-01-31", "2023-09-09", "2023-06-07"]) found.push(await recalled(`What was on ${day}?`));
        return [found, (await best("2023-01-31")).why.date];"#;
    let found = json!([["Landed late"], ["The launch is on 9 September"], ["Ran a marathon two weeks ago"]]);
    assert_eq!(run(&Witmoot::new(), script), json!([found, "2023-01-31"]));
}

#[test]
fn what_only_looks_like_a_date_stays_words() {
    let script = r#"
        await keep("May uses port 2024 and build 2023-13-45", { at: "2024-05-01" });
        const whys = [];
        for (const query of ["May", "port 2024", "2023-13-45", "build 31 February 2023x", "port 9999 years ago 十十十月 9999年前"]) {
            const { why } = await best(query);
            whys.push(why.words.length > 0 && why.date === null);
        }
        return whys;"#;
    assert_eq!(run(&Witmoot::new(), script), json!([true, true, true, true, true]));
}
