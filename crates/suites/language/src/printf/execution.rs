//! `printf` as a part of a kernel: its operands, its result, many callers, and when output appears.

use harness::cl::sys::*;
use harness::cl::{Event, Info, NdRange, named};
use harness::oracle::Allowed;
use harness::{ANY_TEXT, Argument, Case, Printed, Result, Source, Test, Value};

use super::{SPEC, claiming};

type Body = fn(&Test<'_>) -> Result;

/// Each with the Khronos test that it has a share in.
const KERNELS: [(&str, &str, Body); 8] = [
    ("address_spaces", "address_space", address_spaces),
    ("pointer", "address_space", pointer),
    ("return_value", "return_value", return_value),
    ("excess_argument", "", excess_argument),
    ("work_items", "", work_items),
    ("flush.finish", "", |t| flushed_by(t, |_| Ok(t.queue.finish()?))),
    ("flush.event", "int", |t| flushed_by(t, |event| Ok(event.wait()?))),
    ("flush.later_event", "", |t| flushed_by(t, |_| Ok(t.queue.marker(&[])?.wait()?))),
];

pub fn cases() -> Vec<Case> {
    let source = Source::new(include_str!("execution.cl"));
    let case = |(name, test, body): (&str, &str, Body)| {
        let case = Case::new(format!("printf.{name}"), SPEC, body).program(source.clone());
        let is_flush = name.starts_with("flush.");
        claiming(if is_flush { case.family("printf.flush") } else { case }, test)
    };
    let size = claiming(Case::new("printf.buffer_size", "API 4.2", buffer_size), "buffer_size");
    KERNELS.map(case).into_iter().chain([size]).collect()
}

fn print(t: &Test<'_>, name: &str, items: &[usize], with: &[&dyn Argument]) -> Result<Printed> {
    let kernel = t.kernel(name)?;
    t.captured(|| {
        t.launch(&kernel, &NdRange::of(items), with)?;
        Ok(t.queue.finish()?)
    })
}

fn expect_text(t: &Test<'_>, what: &str, printed: &Printed, text: &str) -> Result {
    t.expect_printed(what, printed, &[vec![text.into()]])
}

fn address_spaces(t: &Test<'_>) -> Result {
    let (global, constant) = (t.input(&[1, 71])?, t.input(&[1, -72])?);
    let printed = print(t, "spaces", &[1], &[&global, &constant])?;
    expect_text(t, "global, constant, local and private values", &printed, "71 -72 +4 -2\n")
}

fn pointer(t: &Test<'_>) -> Result {
    let address = t.output::<u32>(2)?;
    let printed = print(t, "pointer", &[1], &[&address])?;
    expect_text(t, "<%p>", &printed, &format!("<{ANY_TEXT}>\n"))?;
    let halves = t.read(&address)?;
    let address = u64::from(halves.values()[0]) | u64::from(halves.values()[1]) << 32;
    let text = String::from_utf8_lossy(&printed.0[1..printed.0.len() - 2]).to_lowercase();
    if u64::from_str_radix(text.trim().trim_start_matches("0x"), 16) != Ok(address) {
        t.warn(format!("%p printed {text:?}; the Khronos suite wants the address, {address:#x}"));
    }
    Ok(())
}

fn return_value(t: &Test<'_>) -> Result {
    let results = t.output::<i32>(2)?;
    let printed = print(t, "returns", &[1], &[&results])?;
    expect_text(t, "two calls", &printed, "plain\n12 converted\n")?;
    t.expect_equal("what printf returned", &t.read(&results)?, &[0, 0])
}

fn excess_argument(t: &Test<'_>) -> Result {
    let evaluated = t.output::<i32>(1)?;
    let printed = print(t, "excess", &[1], &[&evaluated])?;
    expect_text(t, "a format with an excess argument", &printed, "none\n")?;
    t.expect_equal("how often the excess argument was evaluated", &t.read(&evaluated)?, &[1])
}

/// The output of work-items may be mixed in any way, so only its characters are counted.
fn work_items(t: &Test<'_>) -> Result {
    let shapes: &[&[usize]] = match t.is_embedded()? {
        // Its buffer may have only 1 KiB.
        true => &[&[13], &[3, 2, 2]],
        false => &[&[13], &[64], &[7, 5, 3], &[2048]],
    };
    shapes.iter().try_for_each(|items| {
        t.variant(NdRange::of(items), || {
            let line = |item: usize| format!("{}{item}\n", char::from(b'A' + (item % 58) as u8));
            let printing = (0..items.iter().product()).filter(|item: &usize| item % 5 != 3);
            let expected: String = printing.map(line).collect();
            let printed = print(t, "items", items, &[])?;
            t.expect_printed_in_any_order("the output of all work-items", &printed, &expected)
        })
    })
}

/// Two launches, whose output must be there, in order, once `wait` has returned.
fn flushed_by(t: &Test<'_>, wait: impl Fn(&Event) -> Result) -> Result {
    let kernel = t.kernel("steps")?;
    let launch = |first: i32, count: i32| {
        t.launch(&kernel, &NdRange::of(&[1]), &[&Value(first), &Value(count)])
    };
    let printed = t.captured(|| launch(1, 4).and_then(|_| wait(&launch(9, 3)?)))?;
    expect_text(t, "two launches", &printed, "1  2  |3  4  \n|9  10 11 \n")?;
    expect_text(t, "a later clFinish", &t.captured(|| Ok(t.queue.finish()?))?, "")
}

fn buffer_size(t: &Test<'_>) -> Result {
    let least: usize = if t.is_embedded()? { 1 << 10 } else { 1 << 20 };
    let size = t.device.info::<usize>(named!(CL_DEVICE_PRINTF_BUFFER_SIZE))?;
    t.expect("CL_DEVICE_PRINTF_BUFFER_SIZE", &size, Allowed::between(least, usize::MAX))
}
