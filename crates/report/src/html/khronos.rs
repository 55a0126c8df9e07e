//! The Khronos forecast on the page.

use maud::{Markup, html};

use crate::khronos::{CAVEAT, Forecast, Outlook};
use crate::text::one_line;

pub fn section(forecast: &Forecast, depth: &str) -> Markup {
    let tried = |outlook: Outlook| {
        forecast.0.iter().filter(move |(_, test)| test.was_tried && test.outlook == outlook)
    };
    let names = |outlook: Outlook| Vec::from_iter(tried(outlook).map(|(name, _)| name.as_str()));
    html! {
        details #khronos {
            summary { (forecast.headline(depth)) " " (CAVEAT) }
            table {
                @for (outlook, word) in [(Outlook::Fail, "would fail"), (Outlook::Unknown, "unknown")] {
                    @for (name, test) in tried(outlook) {
                        tr {
                            th { (name) }
                            td { (word) }
                            td {
                                @for (reason, case) in &test.reasons {
                                    div { (one_line(reason)) @if let Some(case) = case { " (" code { (case) } ")" } }
                                }
                            }
                        }
                    }
                }
            }
            @for (outlook, title) in [(Outlook::Pass, "Would pass"), (Outlook::Skip, "Would skip")] {
                details { summary { (title) } p { (names(outlook).join(" ")) } }
            }
            p { "Any other test is unknown, since this run has none of its cases." }
        }
    }
}
