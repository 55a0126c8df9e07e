//! The page, driven in Chromium.

mod browser;

use report::{CaseResult, Picture, RangeError, Run, Status, Verdict, WorstError};
use rules::general::{GUARDS, VALID_CALL};
use rules::{Failure, Harm, Symptom};
use serde_json::{Value, json};

use crate::runs::*;
use browser::Browser;

/// Two pixels wide and one high.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAD0lEQVR4nGNgYGD4z8AAAAMEAQBsRbQRAAAAAElFTkSuQmCC";

fn failing(case: &str, cause: &str, harm: Harm) -> CaseResult {
    CaseResult {
        cause: Some(cause.into()),
        harm: Some(harm),
        ..result(case, Status::Fail, "wrong")
    }
}

/// Many screens long: 80 causes of one case each, a crash, and 200 passes.
fn long_run() -> Run {
    let failure = |n| failing(&format!("bad.c{n:02}.f32"), &format!("cause {n:02}"), Harm::Detail);
    let passes = (0..200).map(|n| result(&format!("good.c{n}.f64"), Status::Pass, ""));
    let crash = result("bad.a+b (1)", Status::Crash, "died");
    run_of((0..80).map(failure).chain([crash]).chain(passes).collect())
}

#[test]
fn the_page_opens_on_the_ranked_causes() {
    let listed = |result| CaseResult { verdict: Verdict::ExpectedFailure, ..result };
    let mut run = run_of(vec![
        failing("a.one", "accepts null", Harm::InvalidCall),
        failing("a.two", "accepts null", Harm::InvalidCall),
        failing("a.three", "accepts null", Harm::InvalidCall),
        failing("b.one", "loses a byte", Harm::WrongResult),
        failing("c.one", "overruns", Harm::WrongResult),
        failing("d.one", "overruns", Harm::WrongResult),
        listed(failing("e.one", "overruns", Harm::WrongResult)),
    ]);
    run.results[0].attempt.seconds = 60.0;
    let overrun = Failure {
        call: Some("clEnqueueFillBuffer".into()),
        inputs: ["width=4".into()].into(),
        ..Failure::new(&GUARDS, true, Symptom::Overwritten)
    };
    run.results[4].attempt.failures =
        vec![Failure::new(&VALID_CALL, false, Symptom::Refused), overrun.clone()];
    run.results[4].news = vec!["another rule".into(), "another width".into()];
    run.results[5].attempt.failures = vec![overrun.clone()];
    let edited = |link: &str| Failure { rule: link.into(), link: link.into(), ..overrun.clone() };
    run.results[3].attempt.failures =
        ["javascript:alert(1)", "http://a.invalid/", "file:///a", " https://a.invalid/"]
            .map(edited)
            .into();

    let mut page = Browser::open(&run);
    let ranked = [
        "2 | wrong_result | overruns",
        "1 | wrong_result | loses a byte",
        "3 | invalid_call | accepts null",
    ];
    assert_eq!(page.see("groupsOf('Unexpected failures 3 causes in 6 cases')"), json!(ranked));
    assert_eq!(
        page.see("groupsOf('Failing as the baseline')"),
        json!(["1 | wrong_result | overruns"])
    );
    assert_eq!(page.see("all('.title').every(isInSight)"), true);

    page.click(".title", "overruns");
    assert_eq!(page.see("all('a').map((link) => link.href)"), json!([GUARDS.section.link()]));
    assert_eq!(
        page.see("read('.case > summary').map((row) => row.includes('fails differently'))"),
        json!([true, false])
    );
    page.click(".name", "c.one");
    assert_eq!(
        page.see("Object.entries(fields())[0]"),
        json!(["Not in the baseline", "another rule\nanother width"])
    );
    assert_eq!(
        page.see("all('.case a').map((link) => link.href)"),
        json!([VALID_CALL.section.link(), GUARDS.section.link()])
    );
    let notes = page.see("read('.case .note')");
    assert!(notes[1].as_str().unwrap().starts_with("Not required of this device"), "{notes}");
    assert_eq!(notes[2], "overwritten in clEnqueueFillBuffer, with width=4");

    page.search("accepts");
    assert_eq!(page.see("read('.name')"), json!(["a.three", "a.two", "a.one"]));
    page.search("b.one");
    assert_eq!(page.see("[read('.rule').length, all('a').length]"), json!([4, 0]));
    page.search(&format!("{} wrong_result", GUARDS.id));
    assert_eq!(page.see("read('.name')"), json!(["c.one", "d.one"]));
}

#[test]
fn flaky_unfinished_and_split_cases_each_have_their_place() {
    let mut run = every_state();
    run.manifest.settings.shard = Some("2/3".into());
    run.results[3].attempt.output = "the last words".into();
    run.results[3].attempt.ran_after = vec!["plain.warn".into()];
    let mut page = Browser::open(&run);
    let sections = [
        "Unexpected failures 6 cases",
        "Better than the baseline 1 case",
        "Not finished 3 cases",
        "Flaky 2 cases",
        "Failing as the baseline lists 2 cases",
        "Warnings 1 case",
        "Split between shards 1 case",
        "Passed 1 case",
        "Skipped 1 case",
    ];
    assert_eq!(
        page.see(r"read('h2').map((title) => title.replace(/\d causes? in /, ''))"),
        json!(sections)
    );
    assert_eq!(page.see("read('header > .facts div').includes('shard2/3')"), true);
    assert_eq!(
        page.see("groupsOf('Not finished')"),
        json!(["2 | Some parts have ended", "1 | No part has ended"])
    );
    assert_eq!(page.see("read('#controls label').slice(3, 5)"), json!(["6 fail", "3 unfinished"]));

    page.search("LAST words");
    let failure = json!({
        "Message": "wrong\nin detail",
        "Rerun": "clproof run plain.fail --device 0 --depth quick --seed 1Copy",
        "Reproducer": "clproof repro out plain.fail --out out/repro/plain.failCopy",
        "Driver output": "the last words",
        "Ran after": "1 case in its workerplain.warn",
        "Section": "API 5.2",
    });
    assert_eq!(page.see("fields()"), failure);

    for (case, section, field, text) in [
        ("known.flake", "Flaky", "Retried alone", "failwrong againpass"),
        ("open.unstarted", "Not finished", "Progress", "the run has no result for it"),
        ("open.bad_so_far", "Unexpected", "Progress", "only 1 of its 4 parts have ended"),
        (
            "open.good_share",
            "Split",
            "Progress",
            "1 of its 4 parts are here; other shards have the rest",
        ),
    ] {
        page.follow_link(&format!("#case={case}"));
        assert_eq!(page.see("fields()")[field], text);
        let heading = page.see("read('section:has(.case[open]) h2')[0]");
        assert!(heading.as_str().unwrap().starts_with(section), "{heading}");
    }
    page.follow_link("#search=open.&status=unfinished");
    let unfinished = ["open.good_so_far", "open.half_share", "open.unstarted"];
    assert_eq!(page.see("[read('.name'), read('#shown')]"), json!([unfinished, ["3 of 18 cases"]]));
}

#[test]
fn the_address_keeps_the_case_the_search_and_the_filter() {
    let mut page = Browser::open(&long_run());
    page.search("c7 *.f32");
    page.click("#controls label", "fail");
    page.click(".name", "bad.c78");
    let (address, whole) = (
        "#search=c7+*.f32&status=fail&case=bad.c78.f32",
        json!(["c7 *.f32", ["fail"], ["bad.c78.f32"]]),
    );
    assert_eq!(page.see("location.hash"), address);
    page.reload();
    assert_eq!(page.see("state()"), whole);
    assert_eq!(page.see("isInSight(all('.case[open] .name')[0])"), true);

    // Each action is one step, however many keys it took.
    for state in
        [json!(["c7 *.f32", ["fail"], []]), json!(["c7 *.f32", [], []]), json!(["", [], []])]
    {
        assert_eq!(page.see("travel(-1).then(state)"), state);
    }
    assert_eq!(page.see("read('#shown')"), json!(["281 of 281 cases"]));
    assert_eq!(page.see("travel(3).then(state)"), whole);
    page.click(".name", "bad.c78");
    assert_eq!(page.see("location.hash"), "#search=c7+*.f32&status=fail");
    page.see("(location.hash = 'status=crash', next(window, 'hashchange'))");
    assert_eq!(
        page.see("[state(), read('#shown')]"),
        json!([["", ["crash"], []], ["1 of 281 cases"]])
    );

    // Past the rows that are drawn at first: of the causes, and of a group.
    for (link, case) in [
        ("bad.c79.f32", "bad.c79.f32"),
        ("good.c199.f64", "good.c199.f64"),
        ("bad.a%2Bb+(1)", "bad.a+b (1)"),
    ] {
        page.follow_link(&format!("#case={link}"));
        assert_eq!(page.see("openCases()"), json!([case]));
        assert_eq!(page.see("isInSight(document.activeElement.querySelector('.name'))"), true);
    }
    page.follow_link("#case=%3Cb%3Eno%&status=timeout");
    assert_eq!(
        page.see("read('#notice, #shown')"),
        json!(["281 of 281 cases", "This run has no case named <b>no%."])
    );
}

#[test]
fn a_search_scrolls_to_its_first_match_and_a_filter_closes_nothing() {
    let mut page = Browser::open(&long_run());
    for (width, height) in [(1000, 600), (360, 400)] {
        page.resize(width, height);
        for scroll in [0, 100_000] {
            page.follow_link("");
            page.see(&format!("scrollTo(0, {scroll})"));
            page.search("c");
            assert_eq!(
                page.see("[all('.name')[0], all('#search')[0]].map(isInSight)"),
                json!([true, true]),
                "{width} {scroll}"
            );
        }
    }
    page.resize(1000, 600);
    for (search, count) in
        [("bad.*9.f32", 8), ("*.C19*", 12), ("bad*f64", 0), ("b.d", 0), ("a+b (1", 1), ("*", 281)]
    {
        page.search(search);
        assert_eq!(page.see("read('#shown')[0]"), format!("{count} of 281 cases"), "{search}");
    }
    page.search("no such thing");
    assert_eq!(page.see("read('main')"), json!(["No case matches."]));
    page.search("");
    assert_eq!(page.see("all('details[open]').length"), 0);

    page.click(".more", "");
    page.click(".title", "cause 03");
    page.click(".title", "cause 70");
    let look = "[openCases(), all('.case[open]').map((node) => Math.round(centre(node)[1]))[1]]";
    let before = page.see(look);
    assert_eq!(before[0], json!(["bad.c03.f32", "bad.c70.f32"]));
    page.click("#controls label", "fail");
    assert_eq!(page.see(look), before);
    assert_eq!(page.see("all('.group').length"), 80);
    for status in ["pass", "fail"] {
        page.click("#controls label", status);
    }
    assert_eq!(page.see("openCases()"), json!([]));
    page.click("#controls label", "pass");
    assert_eq!(page.see("openCases()"), before[0]);
}

#[test]
fn the_keyboard_alone_copies_a_command() {
    let mut page = Browser::open(&run_of(vec![result("a.b", Status::Fail, "wrong")]));
    let commands = [
        "clproof run a.b --device 0 --depth quick --seed 1",
        "clproof repro out a.b --out out/repro/a.b",
    ];
    for (index, command) in commands.into_iter().enumerate() {
        page.search("a.b");
        page.press("Enter");
        // The first stop is the message.
        (0..index + 2).for_each(|_| page.press("Tab"));
        page.press("Enter");
        assert_eq!(page.see("document.activeElement.textContent"), "Copied");
        page.press("/");
        page.press("Paste");
        assert_eq!(page.see("state()[0]"), command);
    }
}

#[test]
fn pictures_have_a_legend_a_place_and_zoom() {
    let old = |name: &str, png: &str| Picture {
        name: name.into(),
        png: png.into(),
        ..Picture::default()
    };
    let new = |name: &str, legend: &str| Picture {
        legend: legend.into(),
        place: "at z = 3".into(),
        columns: vec!["100000".into(), "100001".into()],
        rows: vec!["7".into()],
        ..old(name, PNG)
    };
    let mut run = run_of(["a.new", "a.old"].map(|case| result(case, Status::Fail, "wrong")).into());
    run.results[0].attempt.pictures =
        vec![new("expected", "colours"), new("actual", "colours"), new("difference", "marks")];
    run.results[1].attempt.pictures =
        vec![old("expected", PNG), old("actual", "AAAA"), old("difference", "\" onerror=\"x")];
    let mut page = Browser::open(&run);
    let sizes =
        "picturesLoaded().then(() => all('img').map((image) => [image.width, image.height]))";

    page.follow_link("#case=a.old");
    assert_eq!(page.see(sizes), json!([[32, 16]]));
    assert_eq!(page.see("read('.pictures p, .legend, .place')"), json!(["not a PNG", "not a PNG"]));

    page.follow_link("#case=a.new");
    assert_eq!(page.see(sizes), json!([[32, 16], [32, 16], [32, 16]]));
    assert_eq!(
        page.see("read('.place, .legend')"),
        json!(["at z = 3", "expected, actual: colours", "difference: marks"])
    );
    // Each coordinate, and how far from the picture's corner it starts.
    let marks = "all('figure:first-child .frame span').map((mark) => {
        const [own, image] = [mark, all('img')[0]].map((node) => node.getBoundingClientRect());
        return [mark.textContent, mark.matches('.rows *') ? own.y - image.y : own.x - image.x] })";
    page.click("button", "Zoom out");
    assert_eq!(page.see(marks), json!([["100000", 0], ["7", 0]]));
    page.press("Tab");
    (0..4).for_each(|_| page.press("Enter"));
    assert_eq!(page.see(marks), json!([["100000", 0], ["100001", 128], ["7", 0]]));
    page.click("#controls label", "fail");
    assert_eq!(page.see(sizes), json!([[256, 128], [256, 128], [256, 128]]));
    assert_eq!(page.see("getComputedStyle(all('img')[0]).imageRendering"), "pixelated");

    page.resize(260, 600);
    let scrolled = "(all('.frame')[0].scrollTo(9, 0), next(all('.frame')[2], 'scroll'))";
    assert_eq!(
        page.see(&format!("{scrolled}.then(() => all('.frame').map((it) => it.scrollLeft))")),
        json!([9, 9, 9])
    );
    assert_eq!(page.see("document.documentElement.scrollWidth <= innerWidth"), true);
    (0..9).for_each(|_| page.click("button", "Zoom out"));
    assert_eq!(page.see(sizes)[0], json!([2, 1]));
}

#[test]
fn no_dot_of_a_plot_stands_above_the_worst_error() {
    let measured = |case: &str, status, [ulps, bound]: [f64; 2], ranges: &[(f64, f32, f32)]| {
        let ranges = ranges.iter().map(|&(x, ulps, bound)| RangeError(0, x, ulps, bound)).collect();
        let mut result = result(case, status, "");
        result.attempt.worst_error =
            Some(WorstError { ulps, input: "x = 2".into(), bound, ranges });
        result
    };
    // An absolute bound is very many ulps near zero, and at last more than a float holds.
    let absolute = [
        (1e-38, 1e38, f32::MAX),
        (1.2e-7, 16777215.0, 6.9e10),
        (2.0, 22.35, 32768.0),
        (3.1, 121.9, 262144.0),
    ];
    let extreme = [
        (-2.0, 1.0, 3.0),
        (0.0, 0.0, 3.0),
        (5e-324, 0.5, 3.0),
        (f64::NAN, 0.5, 3.0),
        (1.0, f32::INFINITY, 3.0),
        (f64::MAX, 1e30, 0.0),
    ];
    let mut page = Browser::open(&run_of(vec![
        measured("a.absolute", Status::Pass, [22.35, 32768.0], &absolute),
        measured("a.fixed", Status::Fail, [4.0, 3.0], &[(1.0, 0.5, 3.0), (2.0, 4.0, 3.0)]),
        measured("a.extreme", Status::Fail, [1e30, 0.0], &extreme),
        measured("a.special", Status::Fail, [2.0, 3.0], &[(1.0, 0.5, 3.0)]),
        measured("a.infinite", Status::Fail, [f64::INFINITY, 3.0], &[]),
    ]));
    let mut plot = |case: &str| -> Value {
        page.search(case);
        assert_eq!(page.see("/NaN|Infinity/.test(all('main')[0].innerHTML)"), false, "{case}");
        page.see(
            "(() => {
            const [dots, height] = [all('.within, .over'), (dot) => -dot.cy.baseVal.value];
            const [ring, bound] = [all('.worst')[0], -all('.bound')[0]?.getBBox().y];
            return {
                dots: dots.map((dot) => [dot.getAttribute('class'), height(dot) > bound]),
                ringed: dots.findIndex((dot) => dot.cx.baseVal.value === ring?.cx.baseVal.value),
                highest: dots.map(height).indexOf(Math.max(...dots.map(height))),
                row: read('.figure')[0],
                text: fields()['Worst error'],
            } })()",
        )
    };
    let (within, over) = (json!(["within", false]), json!(["over", true]));
    for (case, dots, worst, words) in [
        ("a.absolute", json!([within, within, within]), 1, "largest share of it, here 0.0682%"),
        ("a.fixed", json!([within, over]), 1, "4 of 3 ulp at x = 2"),
        ("a.extreme", json!([within, within, within, over]), 3, "1 over the dashed bound"),
    ] {
        let seen = plot(case);
        assert_eq!(
            [&seen["dots"], &seen["ringed"], &seen["highest"]],
            [&dots, &json!(worst), &json!(worst)],
            "{case}"
        );
        assert!(seen["text"].as_str().unwrap().contains(words), "{seen}");
    }
    let special = plot("a.special");
    let text = special["text"].as_str().unwrap();
    assert!(text.contains("This is within the bound") && text.contains("has no dot"), "{text}");
    assert_eq!(special["row"], "");
    assert_eq!(plot("a.infinite")["text"], "not finite of 3 ulp at x = 2");
}

#[test]
fn unruly_text_makes_no_element() {
    let (mut run, text) = (unruly(), || UNRULY.to_owned());
    let result = &mut run.results[0];
    (result.cause, result.news) = (Some(text()), vec![text()]);
    result.attempt.failures = vec![Failure {
        rule: text(),
        text: text(),
        link: format!("https://a.invalid/{UNRULY}"),
        call: Some(text()),
        ..Failure::new(&GUARDS, true, Symptom::WrongValue)
    }];
    let (name, legend, place, columns, rows) = (text(), text(), text(), vec![text()], vec![text()]);
    result.attempt.pictures = vec![Picture { name, png: PNG.into(), legend, place, columns, rows }];
    let mut page = Browser::open(&run);
    page.click(".count", "");
    page.reload();
    page.see("picturesLoaded()");
    // The data and the page's own script.
    assert_eq!(
        page.see("[all('#x').length, all('img').length, all('script').length]"),
        json!([0, 1, 2])
    );
    let texts = page.see("[...read('.name, .title'), document.title, ...read('h1, .frame span'), ...Object.values(fields())]");
    let texts: Vec<String> = serde_json::from_value(texts).unwrap();
    assert_eq!(texts.len(), 17, "{texts:?}");
    assert!(texts.iter().all(|text| text.contains("<script><img id=x src=x>&amp;")), "{texts:?}");
    assert!(texts[0].starts_with(SHOWN), "{texts:?}");
}

#[test]
fn fifty_thousand_cases_make_a_small_document() {
    let case = |index: usize| match (format!("g.c{index}"), index % 50) {
        (name, 0) => failing(&name, "a byte is wrong", Harm::WrongResult),
        (name, 1) => failing(&name, &format!("cause {index}"), Harm::WrongResult),
        (name, _) => result(&name, Status::Pass, ""),
    };
    let mut page = Browser::open(&run_of((0..50_000).map(case).collect()));
    let is_small = "all('*').length < 2500";
    assert_eq!(page.see("groupsOf('Unexpected')[0]"), "1,000 | wrong_result | a byte is wrong");
    page.click("section:last-child .title", "g");
    assert_eq!(page.see("all('.case').length"), 50);
    page.click(".group .more", "47,950 left");
    assert_eq!(page.see("all('.case').length"), 150);
    assert_eq!(page.see("document.activeElement.querySelector('.name').textContent"), "g.c54");
    assert_eq!(page.see(is_small), true);
    for link in ["#search=g.c", "#case=g.c49999"] {
        page.follow_link(link);
        assert_eq!(page.see(is_small), true);
    }
    assert_eq!(page.see("openCases()"), json!(["g.c49999"]));
}
