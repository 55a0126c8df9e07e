//! Results as one self-contained page. Its script draws the cases, from data that the page embeds.

mod data;
mod khronos;
mod sections;

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use crate::entry::Entry;
use crate::khronos::Forecast;
use crate::text::{self, one_line};
use crate::{Run, facts, summary};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = concat!(
    "'use strict';\n",
    include_str!("elements.js"),
    include_str!("plot.js"),
    include_str!("pictures.js"),
    include_str!("case.js"),
    include_str!("group.js"),
    include_str!("search.js"),
    include_str!("list.js"),
    include_str!("view.js"),
);
/// The browser then refuses the network, whatever the data holds.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";
const LABELS: [&str; 9] =
    ["error", "crash", "timeout", "fail", "unfinished", "warn", "partial", "pass", "skip"];
/// Folded away, to leave the first screen to the causes.
const MINOR_FACTS: [&str; 9] = [
    "device",
    "clproof",
    "specification",
    "flakes",
    "skips",
    "join",
    "retries",
    "ways",
    "opencl_library",
];

/// `program` is how clproof is invoked.
pub fn report(run: &Run, forecast: &Forecast, program: &str) -> Result<String> {
    let entries = Entry::all(run);
    // Without `<`, no text can end the element that holds it.
    let data = serde_json::to_string(&data::of(run, &entries, program))?.replace('<', "\\u003c");
    let device = one_line(&run.manifest.device.name);
    let is_good = !run.has_bad_verdict() && run.unfinished() == 0 && !run.skipped_everything();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "clproof: " (device) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                header {
                    h1 { "clproof on " (device) }
                    p #conclusion .good[is_good] { (summary::conclusion(run, &run.known_results())) }
                    @for trouble in run.troubles() { pre { (text::printable(trouble)) } }
                    (settings(run))
                    @if forecast.says_anything() { (khronos::section(forecast, &run.manifest.settings.depth)) }
                }
                (controls(&entries))
                main #cases { noscript { "Listing the cases takes JavaScript." } }
                script #data type="application/json" { (PreEscaped(data)) }
                script { (PreEscaped(SCRIPT)) }
            }
        }
    };
    Ok(page.into_string())
}

/// The device and the settings.
fn settings(run: &Run) -> Markup {
    let (minor, major): (Vec<_>, Vec<_>) =
        facts::of(&run.manifest).into_iter().partition(|(name, _)| MINOR_FACTS.contains(&&**name));
    let list = |facts: &[(String, Value)]| {
        html! {
            dl .facts {
                @for (name, value) in facts { div { dt { (name) } dd { (facts::shown(value)) } } }
            }
        }
    };
    html! {
        (list(&major))
        details #minor { summary { "More settings" } (list(&minor)) }
    }
}

/// The search box, and the counts, each of which is also a filter.
fn controls(entries: &[Entry<'_>]) -> Markup {
    let labels: Vec<String> = entries.iter().map(Entry::label).collect();
    let counts = LABELS.map(|label| (label, labels.iter().filter(|own| *own == label).count()));
    html! {
        div #controls role="search" {
            input #search type="search" aria-label="Search" autocomplete="off"
                placeholder="Search ( / ): math.*.f32, a rule, a message";
            div role="group" aria-label="Show only these statuses" {
                @for (label, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
                    label .(label) { input type="checkbox" value=(label) autocomplete="off"; (count) " " (label) }
                }
            }
            span #shown role="status" {}
            span #notice role="alert" {}
        }
    }
}
