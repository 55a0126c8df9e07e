//! The text that a test's kernel must print.

use harness::cl::sys::*;
use harness::cl::{Info, named, trace};
use harness::{ANY_TEXT, Printed, Result, Stop, Test};

use crate::numbers::Parsed;

const MOST_KIB: usize = 64;

#[derive(Debug)]
pub struct Text {
    /// Of the first `expect_printed`.
    line: usize,
    text: String,
}

impl Text {
    pub fn new(line: usize) -> Text {
        Text { line, text: String::new() }
    }

    /// Adds the strings of one `expect_printed`.
    pub fn append(&mut self, value: &str) -> Parsed<()> {
        for string in serde_json::Deserializer::from_str(value).into_iter::<String>() {
            self.text += &string.map_err(|_| {
                r#"write the text in double quotes, with the escapes \n, \t, \", \\ and \uXXXX"#
            })?;
        }
        if self.text.contains(['\0', ANY_TEXT]) {
            return Err(r"the text can hold neither \u0000 nor \u0001".into());
        }
        if self.text.len() > MOST_KIB << 10 {
            return Err(format!("this test's text is longer than the limit of {MOST_KIB} KiB"));
        }
        Ok(())
    }

    /// What is printed while `launch` runs. A device may drop what its buffer cannot hold.
    pub fn capture(&self, t: &Test<'_>, launch: impl FnOnce() -> Result) -> Result<Printed> {
        let room: usize =
            trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_PRINTF_BUFFER_SIZE)))?;
        if self.text.len() > room {
            let bytes = self.text.len();
            return Err(Stop::Skip(format!("the device lacks a printf buffer of {bytes} bytes")));
        }
        t.captured(launch)
    }

    pub fn check(&self, t: &Test<'_>, place: &str, found: &Printed, in_any_order: bool) -> Result {
        let what = format!("{place}:{}: the printed text", self.line);
        match in_any_order {
            true => t.expect_printed_in_any_order(what, found, &self.text),
            false => t.expect_printed(what, found, &[vec![self.text.clone()]]),
        }
    }
}
