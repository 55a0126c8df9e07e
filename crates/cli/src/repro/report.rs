//! `report.md`: the text to paste into a bug report.

use report::text::{one_line, printable};
use runner::Reproducer;

use super::PROGRAM;

/// A block of code that no text can close, so that a driver's words are never read as Markdown.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", printable(text).trim_end())
}

pub fn markdown(case: &str, made: &Reproducer) -> String {
    let (device, failure) = (&made.device, &made.failure);
    let [name, platform, version, driver] =
        [&device.name, &device.platform, &device.version, &device.driver]
            .map(|it| one_line(it.trim()));
    let mut blocks = vec![
        format!("# `{case}`: {}", failure.status),
        fenced(&format!(
            "Device:   {name}\nPlatform: {platform}\nVersion:  {version}\nDriver:   {driver}\n\
             Found by: clproof {}, on {} {}",
            env!("CARGO_PKG_VERSION"),
            std::env::consts::OS,
            std::env::consts::ARCH,
        )),
    ];
    if let Some(broken) = failure.failures.iter().find(|failure| failure.binding) {
        let text = broken.text.replace('*', "\\*").replace('<', "\\<").replace("__", "\\_\\_");
        blocks.extend([
            "## Rule".into(),
            text,
            format!("`{}`, from <{}>", broken.rule, broken.link),
        ]);
    }
    blocks.extend(["## Expected".into(), fenced(&made.expectation), "## Found".into()]);
    if let Some(last_words) = &made.last_words {
        blocks.extend([fenced(last_words), "The whole case says:".into()]);
    }
    blocks.push(fenced(failure.message.as_deref().unwrap_or_default()));
    blocks.extend([
        "## To reproduce".into(),
        fenced(&format!("{}\n./repro", Reproducer::BUILD)),
        format!("{} To try another device, give part of its name.", Reproducer::EXIT_CODES),
    ]);
    if let Some(cause) = &made.whole_because {
        blocks.extend([format!("`{PROGRAM}` is the whole replay of the case:"), fenced(cause)]);
    }
    if let Some(test) = &made.kernel_test {
        let name = test.files()[0].0;
        blocks.extend([
            format!("`{name}` shows the same fault as a kernel test:"),
            fenced(&format!("clproof run --kernel-tests {name}")),
        ]);
    }
    blocks.join("\n\n") + "\n"
}

#[test]
fn text_cannot_close_its_block() {
    assert_eq!(fenced("a\n````\n# b\x1b"), "`````\na\n````\n# b\\u{1b}\n`````");
}
