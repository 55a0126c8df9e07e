//! The page, driven in Chromium.

use std::process::Command;

use report::{Picture, RangeError, Run, Status};
use serde_json::{Value, json};

use crate::runs::*;

/// Two pixels wide and one high.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAD0lEQVR4nGNgYGD4z8AAAAMEAQBsRbQRAAAAAElFTkSuQmCC";

/// Opens the page as a file, and gives what `steps`, written with `user.js`, return.
fn drive(run: &Run, steps: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let page = report::html::report(run, "clproof").unwrap();
    expect_tame(&page);
    let user = include_str!("user.js");
    let driven = format!("{page}<script>{user} drive(async () => {{ {steps} }});</script>");
    let path = folder.path().join("page.html");
    std::fs::write(&path, driven).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile"])
        .args(["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"])
        .args(["--virtual-time-budget=60000", "--dump-dom", &format!("file://{}", path.display())])
        .current_dir(&folder)
        .output()
        .expect("chromium is installed");
    let dump = String::from_utf8_lossy(&output.stdout);
    let answer = dump.split_once("<html lang=\"en\">{").and_then(|(_, rest)| rest.rsplit_once('}'));
    let (answer, _) =
        answer.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let mut answer: Value = serde_json::from_str(&format!("{{{answer}}}")).unwrap();
    assert_eq!(answer["errors"], json!([]));
    answer["seen"].take()
}

#[test]
fn failures_come_first_and_each_case_can_be_found_and_read() {
    let mut run = every_state();
    let failure = &mut run.results[3].attempt;
    failure.output = "the last words".into();
    failure.ran_after = vec!["plain.warn".into()];
    failure.pictures = [("expected", PNG), ("actual", "AAAA"), ("difference", "\" onerror=\"x")]
        .map(|(name, png)| Picture { name: name.into(), png: png.into(), ..Picture::default() })
        .into();
    run.results[0].attempt.worst_error.as_mut().unwrap().ranges = vec![
        RangeError(0, 0.0, 0.0, f32::MAX),
        RangeError(1, 5e-324, 0.5, 3.0),
        RangeError(2, f64::NAN, 0.5, 3.0),
        RangeError(3, 1.0, f32::INFINITY, 3.0),
        RangeError(63, f64::MAX, 1e30, 0.0),
        RangeError(96, -2.0, 1.0, 3.0),
    ];
    run.results[1] = with_error(run.results[1].clone(), f64::INFINITY);
    let seen = drive(
        &run,
        "const seen = { sections: read('h2'), counts: read('#controls label') };
        document.querySelector('[value=unfinished]').click();
        seen.filtered = [read('.name'), read('#shown')];
        document.querySelector('[value=unfinished]').click();
        document.body.dispatchEvent(new KeyboardEvent('keydown', { key: '/', bubbles: true }));
        seen.focus = document.activeElement.id;
        type('LAST words');
        await Promise.all(all('img').map((image) => next(image, 'load', 'error')));
        seen.failure = fields();
        seen.pictures = all('img').map((i) => [i.alt, i.width, i.height, getComputedStyle(i).imageRendering]);
        type('known.flake');
        seen.retries = fields()['Retried alone'];
        type('plain.warn');
        seen.infinite = fields()['Worst error'];
        type('plain.pass');
        seen.dots = all('circle').map((dot) => dot.getAttribute('class'));
        seen.places = all('circle').map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value]);
        seen.broken = /NaN|Infinity/.test(document.querySelector('svg').innerHTML);
        type('no such thing');
        seen.nothing = read('main');
        return seen;",
    );
    let sections = [
        "Unexpected failures 6",
        "Better than the baseline 1",
        "Not finished 3",
        "Flaky 2",
        "Failing as the baseline lists 2",
        "Warnings 1",
        "Split between shards 1",
        "Passed 1",
        "Skipped 1",
    ];
    assert_eq!(seen["sections"], json!(sections));
    assert_eq!(seen["counts"].as_array().unwrap()[3..5], ["6 fail", "3 unfinished"]);
    let unfinished = ["open.unstarted", "open.good_so_far", "open.half_share"];
    assert_eq!(seen["filtered"], json!([unfinished, ["3 of 18 cases"]]));
    assert_eq!(seen["focus"], "search");
    let failure = json!({
        "Message": "wrong\nin detail",
        "Pictures": "expectednot a PNGactualnot a PNGdifference",
        "Driver output": "the last words",
        "Specification": "API 5.2",
        "Ran after": "1 in its workerplain.warn",
        "Rerun": "clproof run plain.fail --device 0 --depth quick --seed 1",
        "Reproducer": "clproof repro out plain.fail --out out/repro/plain.fail",
    });
    assert_eq!(seen["failure"], failure);
    assert_eq!(seen["pictures"], json!([["expected", 256, 128, "pixelated"]]));
    assert_eq!(seen["retries"], "failwrong againpass");
    assert_eq!(seen["infinite"], "not finite of 3 ulp at x = 2");
    assert_eq!(seen["dots"], json!(["within", "within", "within", "over"]));
    let places: Vec<(f64, f64)> = serde_json::from_value(seen["places"].clone()).unwrap();
    assert!(places.is_sorted_by(|a, b| a.0 < b.0) && places[3].1 < places[0].1, "{places:?}");
    assert!(places.iter().all(|(x, y)| (0.0..860.0).contains(x) && (0.0..270.0).contains(y)));
    assert_eq!((&seen["broken"], &seen["nothing"]), (&json!(false), &json!(["No case matches."])));
}

#[test]
fn unruly_text_makes_no_element() {
    let seen = drive(
        &unruly(),
        "return { strays: all('#x, img').length, scripts: all('script').length,
            texts: [document.title, ...read('h1, .name, .title'), ...Object.values(fields())] };",
    );
    // The data, the page's own script, and the test's.
    assert_eq!((&seen["strays"], &seen["scripts"]), (&json!(0), &json!(3)));
    let texts: Vec<String> = serde_json::from_value(seen["texts"].clone()).unwrap();
    assert_eq!(texts.len(), 12, "{texts:?}");
    assert!(texts.iter().all(|text| text.contains("<script><img id=x src=x>&amp;")), "{texts:?}");
    assert!(texts[4].starts_with(SHOWN), "{texts:?}");
}

#[test]
fn fifty_thousand_cases_make_a_small_document() {
    let case = |index: usize| match index % 50 {
        0 => result(&format!("g.c{index}"), Status::Fail, &format!("byte {index} is wrong")),
        1 => result(&format!("g.c{index}"), Status::Crash, &format!("died of cause_{index}")),
        _ => result(&format!("g.c{index}"), Status::Pass, ""),
    };
    let seen = drive(
        &run_of((0..50_000).map(case).collect()),
        "const sizes = [nodes()];
        const largest = read('.group > summary > :not(.sample)').slice(0, 2);
        await unfold('section:last-child .group');
        const rows = [all('.case').length];
        document.querySelector('.group .more').click();
        rows.push(all('.case').length);
        const focus = document.activeElement.querySelector('.name').textContent;
        sizes.push(nodes());
        type('g.c');
        sizes.push(nodes());
        type('g.c49999');
        return { sizes, largest, rows, focus, last: [fields().Rerun, ...read('#shown')] };",
    );
    let sizes: Vec<usize> = serde_json::from_value(seen["sizes"].clone()).unwrap();
    assert!(sizes.iter().all(|size| *size < 2000), "{sizes:?}");
    assert_eq!(seen["largest"], json!(["1,000", "g: byte … is wrong"]));
    assert_eq!((&seen["rows"], &seen["focus"]), (&json!([50, 150]), &json!("g.c54")));
    let rerun = "clproof run g.c49999 --device 0 --depth quick --seed 1";
    assert_eq!(seen["last"], json!([rerun, "1 of 50,000 cases"]));
}
