//! `printf` as a part of a kernel: its operands, its result, many callers, and when output appears.

use harness::cl::sys::*;
use harness::cl::{Event, Info, NdRange, named};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{ANY_TEXT, Argument, Case, Printed, Result, Source, Test, Value};

use crate::common::claiming;

const OPERANDS: Rule = Rule {
    id: "printf.operands",
    text: "printf prints the value of an argument whichever address space it was loaded from.",
    section: opencl_c("printf"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const POINTER: Rule = Rule {
    id: "printf.pointer",
    text: "%p prints some text for a pointer, and leaves the rest of the format as it is.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const POINTER_IS_ADDRESS: Rule = Rule {
    id: "printf.pointer_is_address",
    text: "%p prints the address in hexadecimal, though its form is left to the implementation.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

const RESULT: Rule = Rule {
    id: "printf.result",
    text: "printf prints its text and returns 0, not a count as in C.",
    section: opencl_c("printf"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const EXCESS: Rule = Rule {
    id: "printf.excess_argument",
    text: "An argument that no conversion takes is evaluated once and changes nothing in the \
           output.",
    section: opencl_c("printf-format-string"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const EVERY_CALL: Rule = Rule {
    id: "printf.every_call",
    text: "The output of each call of printf by each work-item appears exactly once, in whatever \
           order.",
    section: opencl_c("printf-output-synchronization"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const FLUSHED: Rule = Rule {
    id: "printf.flushed",
    text: "A kernel's output has appeared, in the order of its calls and only once, by the time \
           that its command is complete.",
    section: opencl_c("printf-output-synchronization"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const BUFFER_SIZE: Rule = Rule {
    id: "printf.buffer_size",
    text: "CL_DEVICE_PRINTF_BUFFER_SIZE is at least 1 MiB, or 1 KiB in the embedded profile.",
    section: api("CL_DEVICE_PRINTF_BUFFER_SIZE"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

/// Claims a share in the Khronos `test`, if one is named.
#[track_caller]
fn case(name: &str, rule: Rule, test: &str, body: fn(&Test<'_>) -> Result) -> Case {
    claiming(Case::new(format!("printf.{name}"), rule, body), "test_printf", test)
}

pub fn cases() -> Vec<Case> {
    let calls = [
        case("address_spaces", OPERANDS, "address_space", address_spaces)
            .about("Prints values from global, constant, local and private memory."),
        case("pointer", POINTER, "address_space", pointer)
            .also([POINTER_IS_ADDRESS])
            .about("Prints the address of a buffer with %p."),
        case("return_value", RESULT, "return_value", return_value)
            .about("Stores what printf returns, with and without conversions."),
        case("excess_argument", EXCESS, "", excess_argument)
            .about("Passes printf an argument with a side effect that no conversion takes."),
        case("work_items", EVERY_CALL, "", work_items)
            .about("Prints from up to 2,048 work-items, and counts the characters."),
    ];
    let flushes = [
        case("flush.finish", FLUSHED, "", |t| flushed_by(t, |_| Ok(t.queue.finish()?)))
            .about("Looks for the output of two launches after clFinish."),
        case("flush.event", FLUSHED, "int", |t| flushed_by(t, |event| Ok(event.wait()?)))
            .about("Looks for the output of two launches after waiting for the second."),
        case("flush.later_event", FLUSHED, "", |t| {
            flushed_by(t, |_| Ok(t.queue.marker(&[])?.wait()?))
        })
        .about("Looks for the output of two launches after waiting for a later marker."),
    ];
    let size = case("buffer_size", BUFFER_SIZE, "buffer_size", buffer_size)
        .about("Compares CL_DEVICE_PRINTF_BUFFER_SIZE with the least for the profile.");
    let source = Source::new(include_str!("execution.cl"));
    let kernels = calls.into_iter().chain(flushes.map(|case| case.family("printf.flush")));
    kernels.map(|case| case.call("printf").program(source.clone())).chain([size]).collect()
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
    let text = String::from_utf8_lossy(&printed.0[1..printed.0.len() - 2]);
    let digits = text.trim_start().strip_prefix("0x").unwrap_or(&text).trim_end();
    if u64::from_str_radix(digits, 16) != Ok(address) {
        t.broke(&POINTER_IS_ADDRESS, format!("%p printed {text:?} for the address {address:#x}"));
    }
    Ok(())
}

fn return_value(t: &Test<'_>) -> Result {
    let results = t.output::<i32>(2)?;
    let printed = print(t, "returns", &[1], &[&results])?;
    t.go_on(expect_text(t, "two calls", &printed, "plain\n12 converted\n"))?;
    t.expect_equal("what printf returned", &t.read(&results)?, &[0, 0])
}

fn excess_argument(t: &Test<'_>) -> Result {
    let evaluated = t.output::<i32>(1)?;
    let printed = print(t, "excess", &[1], &[&evaluated])?;
    t.go_on(expect_text(t, "a format with an excess argument", &printed, "none\n"))?;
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
