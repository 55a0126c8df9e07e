//! Finds the kernel test in a program that builds one source or module and launches it at most once.

use std::collections::{BTreeMap, HashMap};

use super::{Argument, Code, KernelTest, Launch, type_name};
use crate::outline;
use crate::passes::checked_place;
use crate::program::{Note, Program};
use crate::statement::{Statement, variables_in};
use crate::syntax::{array_items, code_of, listed, literal_bytes, number, words};

/// Nobody would read a longer list of values.
const LARGEST_BUFFER: usize = 64 << 10;

/// What the statements before the launch have set up.
#[derive(Default)]
struct Setup<'a> {
    code: Option<Code>,
    options: Option<String>,
    kernel: Option<String>,
    buffers: HashMap<&'a str, Vec<u8>>,
    /// The calls of `clSetKernelArg`, by the index of the parameter.
    arguments: BTreeMap<usize, &'a Statement>,
}

fn text(program: &Program, argument: &str) -> Option<String> {
    String::from_utf8(program.bytes(argument)?.to_vec()).ok()
}

/// Whether it changes nothing that a kernel test could show.
fn is_routine(statement: &Statement) -> bool {
    let calls = ["clCreateCommandQueue", "clFinish", "clFlush", "clWaitForEvents"];
    let helpers = [
        "host_block",
        "catch_crashes",
        "atexit",
        "pause_ms",
        "await_crash",
        "start_capture",
        "end_capture",
    ];
    statement.succeeds() && (statement.counts_reference() || calls.contains(&&*statement.function))
        || statement.is("clCreateContext")
            && statement.argument(0) == "NULL"
            && statement.succeeds()
        || helpers.contains(&&*statement.function)
        || statement.is("spawn") && statement.argument(0) == "watch"
        || statement.function.is_empty() && statement.arguments == ["NULL"]
}

/// `None` if there is no value, or there was one already.
fn once<T>(place: &mut Option<T>, value: Option<T>) -> Option<()> {
    place.replace(value?).is_none().then_some(())
}

impl<'a> Setup<'a> {
    fn take(&mut self, program: &Program, statement: &'a Statement) -> Option<()> {
        let mut store = |offset: usize, size: usize, bytes: &[u8]| {
            let (start, size) = (statement.number(offset)?, statement.number(size)?);
            let range =
                self.buffers.get_mut(statement.argument(1))?.get_mut(start..start + size)?;
            range.iter_mut().zip(bytes.iter().cycle()).for_each(|(old, new)| *old = *new);
            Some(())
        };
        match &*statement.function {
            _ if !statement.succeeds() => None,
            "clCreateProgramWithSource" if statement.argument(3) == "NULL" => {
                let [source] = <[String; 1]>::try_from(variables_in(statement.argument(2))).ok()?;
                once(&mut self.code, text(program, &source).map(Code::Source))
            }
            "clCreateProgramWithIL" => {
                let module = program.bytes(statement.argument(1))?;
                once(&mut self.code, Some(Code::Spirv(module.to_vec())))
            }
            "clBuildProgram" => once(&mut self.options, text(program, statement.argument(3))),
            "clCreateKernel" => once(&mut self.kernel, text(program, statement.argument(1))),
            "clCreateBuffer" if statement.argument(3) == "NULL" => {
                let size = statement.number(2).filter(|size| *size <= LARGEST_BUFFER)?;
                self.buffers.insert(statement.declared()?, vec![0; size]);
                Some(())
            }
            "clEnqueueFillBuffer" => store(4, 5, &program.bytes(statement.argument(2))?),
            "clEnqueueWriteBuffer" => store(3, 4, &program.bytes(statement.argument(5))?),
            "clSetKernelArg" => {
                self.arguments.insert(statement.number(1)?, statement);
                Some(())
            }
            _ => None,
        }
    }
}

/// The buffer that a call of `clSetKernelArg` passes.
fn buffer_of(setting: &Statement) -> Option<&str> {
    array_items(setting.argument(3))?.first().copied()
}

impl KernelTest {
    /// `None` if the format cannot hold all that the program does. `found` is the wrong value.
    pub(crate) fn of(program: &Program, found: Option<u64>) -> Option<KernelTest> {
        let mut statements = program.statements.iter().filter(|statement| !is_routine(statement));
        let (mut setup, mut launch) = (Setup::default(), None);
        for statement in statements.by_ref() {
            if statement.is("clEnqueueNDRangeKernel") && statement.succeeds() {
                launch = Some(statement);
                break;
            }
            setup.take(program, statement)?;
        }
        let (checks, fetches): (Vec<&Statement>, Vec<&Statement>) =
            statements.partition(|it| it.function.starts_with("expect_"));
        let is_fetch = |it: &&Statement| {
            it.succeeds() && (it.is("clEnqueueReadBuffer") || it.is("clEnqueueMapBuffer"))
        };
        let (code, options) = (setup.code.clone()?, setup.options.clone()?);
        let has_sections = matches!(&code, Code::Source(source) if source.contains("/*!"));
        let is_plain = !options.contains(['#', '\\', '\n', '*']) && !has_sections;
        let is_default = matches!(code, Code::Source(_)) && !options.contains("-cl-std");
        let mut test = KernelTest { config: Vec::new(), launch: None, code };
        test.config.extend((!options.is_empty()).then_some(("build_options", options)));
        test.config.extend(is_default.then(|| ("clc_version_max", "12".into())));
        match launch {
            _ if !is_plain || !fetches.iter().all(is_fetch) => return None,
            Some(launch) => test.launch_as(program, &setup, launch, &checks, found)?,
            None if setup.arguments.is_empty() => {
                test.config.extend(setup.kernel.map(|it| ("kernel_name", it)))
            }
            None => return None,
        }
        Some(test)
    }

    fn launch_as(
        &mut self,
        program: &Program,
        setup: &Setup<'_>,
        call: &Statement,
        checks: &[&Statement],
        found: Option<u64>,
    ) -> Option<()> {
        let sizes = |place: usize| -> Option<Vec<usize>> {
            let items = array_items(call.argument(place))?;
            items.iter().map(|item| number(item)?.try_into().ok()).collect()
        };
        let (kernel, offset, global, local) =
            (setup.kernel.clone()?, sizes(3)?, sizes(4)?, sizes(5)?);
        let mut launch = Launch { kernel, global, local, offset, ..Launch::default() };
        let value_size = checks.iter().find(|it| it.is("expect_bits")).and_then(|it| it.number(2));
        let mut names: Vec<Option<&str>> = Vec::new();
        for index in 0..setup.arguments.len() {
            let setting = setup.arguments.get(&index)?;
            let (size, name) = (setting.number(2)?, buffer_of(setting));
            launch.arguments.push(match name {
                // Two parameters cannot share a buffer.
                Some(_) if names.contains(&name) => return None,
                Some(name) => {
                    let before = setup.buffers.get(name)?.clone();
                    let mut widths = value_size.into_iter().chain([4, 1]);
                    let width = widths.find(|width| before.len().is_multiple_of(*width))?;
                    Argument::Buffer { width, before, after: None }
                }
                None if setting.argument(3) == "NULL" => Argument::Local(size),
                None if !size.is_power_of_two() || size > 128 => return None,
                None => Argument::Value(program.bytes(setting.argument(3))?.to_vec()),
            });
            names.push(name);
        }
        if let Some(check) = checks.last().filter(|check| check.is("expect_printed")) {
            launch.printed = Some(only_text(check)?);
        } else if let Some(check) = checks.last() {
            let (buffer, offset) = checked_place(program, check)?;
            let index = names.iter().position(|name| *name == Some(buffer))?;
            let Argument::Buffer { before, after, .. } = &mut launch.arguments[index] else {
                return None;
            };
            let (size, value) = (before.len(), checks[0]);
            let is_whole = |place: usize| offset == 0 && check.number(place) == Some(size);
            if check.is("expect_bytes") && is_whole(3) {
                *after = Some(program.bytes(check.argument(2))?.to_vec());
            } else if check.is("expect_bits") && is_whole(2) {
                launch.arguments[index] =
                    Argument::One { before: Some(before.clone()), after: one_value(check, found)? };
            } else {
                let (_, offset) = checked_place(program, value).filter(|(it, _)| *it == buffer)?;
                let per_item = program.notes_of(call).find_map(|note| match note {
                    Note::PerItem { buffer: noted, bytes } if noted == buffer => Some(*bytes),
                    _ => None,
                });
                let item = if launch.global == [1] { 0 } else { offset / per_item? };
                launch
                    .arguments
                    .push(Argument::One { before: None, after: one_value(value, found)? });
                self.add_copying_kernel(&mut launch, (index, offset, value.number(2)?), item)?;
            }
        }
        self.launch = Some(launch);
        Some(())
    }

    /// The format compares whole buffers, and only one value is known. So a second kernel calls the
    /// first, and the work-item that has written the value copies it to a buffer of its own.
    fn add_copying_kernel(
        &mut self,
        launch: &mut Launch,
        (index, offset, size): (usize, usize, usize),
        item: usize,
    ) -> Option<()> {
        let Code::Source(source) = &mut self.code else { return None };
        let parts = outline::parts(source)?;
        let kernel = parts.iter().find(|part| part.name.as_ref() == Some(&launch.kernel))?;
        let parameters = &kernel.text[kernel.parameters()?];
        let names: Option<Vec<&str>> =
            listed(parameters).iter().map(|it| words(it).skip(1).last()).collect();
        let names = names.filter(|names| names.len() + 1 == launch.arguments.len())?;
        // A kernel that is called may have no local variables, and loses its attributes.
        let forbidden = ["local", "__local", "__attribute__", "one_value", "copied"];
        if !launch.offset.is_empty()
            || words(&code_of(source)).any(|word| forbidden.contains(&word))
        {
            return None;
        }
        *source += &format!(
            "\nkernel void one_value({parameters}, global uchar *copied) {{\n    {}({});\n    \
             if (get_global_id(0) == {item})\n        \
             for (int k = 0; k < {size}; k++) copied[k] = ((global const uchar *){})[{offset} + k];\n}}\n",
            launch.kernel,
            names.join(", "),
            names[index],
        );
        launch.kernel = "one_value".into();
        Some(())
    }
}

/// The text that a call of `expect_printed` accepts, if it accepts no other.
fn only_text(check: &Statement) -> Option<String> {
    let (items, mut text) = (array_items(check.argument(1))?, Vec::new());
    for piece in items.split(|item| *item == "NULL").filter(|forms| !forms.is_empty()) {
        let [form] = piece else { return None };
        text.extend(literal_bytes(form)?);
    }
    let is_plain = text.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    String::from_utf8(text).ok().filter(|text| is_plain && !text.contains("*/"))
}

/// An output that accepts at least all that a call of `expect_bits` does.
fn one_value(check: &Statement, found: Option<u64>) -> Option<String> {
    let size = check.number(2).filter(|_| check.is("expect_bits"))?;
    let ends: Option<Vec<u64>> = array_items(check.argument(4))?.into_iter().map(number).collect();
    let (mut ends, sign) = (ends?, 1u64 << (8 * size - 1));
    ends.sort_unstable();
    let float = match size {
        2 => Some(("half", 0x7c00)),
        4 => Some(("float", 0x7f80_0000)),
        8 => Some(("double", 0x7ff0 << 48)),
        _ => None,
    };
    let (least, greatest) = (*ends.first()?, *ends.last()?);
    Some(match float {
        Some((name, infinity))
            if ends == [infinity + 1, sign - 1, sign + infinity + 1, sign + (sign - 1)] =>
        {
            format!("buffer {name}[1] nan")
        }
        Some((name, _)) if ends == [0, 0, sign, sign] => format!("buffer {name}[1] 0"),
        _ => {
            // An even number of values has no middle, so one more is accepted, on the far side.
            let distance = (greatest - least).div_ceil(2);
            let middle =
                if found > Some(greatest) { greatest - distance } else { least + distance };
            let tolerance =
                if distance > 0 { format!(" tolerance {distance}") } else { String::new() };
            format!("buffer {}[1] {:#x}{tolerance}", type_name(size), middle)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_text_is_expected_only_if_it_has_one_form() {
        let text = |list: &str| {
            only_text(&Statement::parse(
                0,
                &format!("expect_printed(\"\", (const char *[]){{{list}, NULL, NULL}});"),
            ))
        };
        assert_eq!(text(r#""a, ", NULL, "b\n""#).unwrap(), "a, b\n");
        assert_eq!([r#""nan", "NaN""#, r#""0x\001""#].map(text), [None, None]);
    }

    #[test]
    fn an_output_accepts_all_that_is_allowed_but_not_what_was_found() {
        for (ends, found, output) in [
            ("0x4, 0x7", 8, "uint[1] 0x5 tolerance 2"),
            ("0x4, 0x7", 3, "uint[1] 0x6 tolerance 2"),
            ("0x0, 0x0, 0x80000000, 0x80000000", 1, "float[1] 0"),
            ("0xff800001, 0xffffffff, 0x7f800001, 0x7fffffff", 0, "float[1] nan"),
        ] {
            let check = format!("expect_bits(\"\", host1, 4, 1, (uint64_t[]){{{ends}}});");
            let written = one_value(&Statement::parse(0, &check), Some(found));
            assert_eq!(written, Some(format!("buffer {output}")));
        }
    }
}
