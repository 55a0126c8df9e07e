//! Sheets of facts: kernels in which each line `EXPECT(value, expression)` reports an expression,
//! whose value the host reads from the same line.

use std::ffi::c_void;

use fixtures::features::V2_0;
use harness::cl::arg::{Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{Host, Info, Kernel, Mem, NdRange, Queue, call, create, named};
use harness::oracle::Allowed;
use harness::rules::{Binds, Rule};
use harness::{Argument, Case, Language, Local, Requirement, Result, Source, Test};

use super::linking::link;
use crate::common::text::{framed, section};
use crate::limits::{CONSTANT_ARGUMENTS, local_memory};

const FRAMES: &str = include_str!("frames.cl");
/// As `frames.cl` has them.
const MOST_IN_GROUP: usize = 8;
const GROUPS: usize = 2;
const WORDS_GIVEN: usize = 2048;

/// Where the buffer `given` lives.
#[derive(Clone, Copy)]
pub enum Backing {
    Device,
    Host,
    Shared(Named<cl_svm_mem_flags>),
}

pub struct Sheet {
    /// Writes the section.
    pub text: Box<dyn Fn() -> String + Send + Sync>,
    pub frame: &'static str,
    pub language: Language,
    pub backing: Backing,
    /// Compiled apart, and linked in.
    pub library: Option<&'static str>,
    /// Writes the section in place of `text`, where it depends on the device.
    pub text_for_device: Option<fn(&Test<'_>) -> Result<String>>,
}

impl Sheet {
    pub fn new(text: impl Fn() -> String + Send + Sync + 'static) -> Sheet {
        Sheet {
            text: Box::new(text),
            frame: "facts",
            language: Language::C12,
            backing: Backing::Device,
            library: None,
            text_for_device: None,
        }
    }

    pub fn of(file: &'static str, name: &'static str) -> Sheet {
        Sheet::new(move || section(file, name).into())
    }

    #[track_caller]
    pub fn case(self, name: &str, rule: Rule, finish: impl Fn(Source) -> Source) -> Case {
        let sheet = std::sync::Arc::new(self);
        let (written, language, is_linked) =
            (sheet.clone(), sheet.language, sheet.library.is_some());
        let mut source = finish(Source::generated(move || written.program()).language(language));
        // A program that need not build must not take others with it.
        if rule.binds == Binds::Never {
            source = source.apart();
        }
        let is_for_device = sheet.text_for_device.is_some();
        let takes_pointers = sheet.frame == "facts with pointers";
        let room = local_memory(2).into_iter().chain([CONSTANT_ARGUMENTS]);
        let case = Case::new(format!("lang.{name}"), rule, move |t| sheet.run(t, &rule))
            .family("lang.fact")
            .requires(room.filter(|_| takes_pointers))
            .requires((language == Language::C20).then_some(V2_0));
        match (is_linked, is_for_device) {
            (true, _) => case.requires(super::linking::NEEDS),
            (_, true) => case.requires([Requirement::Compiler]),
            _ => case.program(source),
        }
    }

    fn program(&self) -> String {
        framed(section(FRAMES, self.frame), &(self.text)())
    }

    fn run(&self, t: &Test<'_>, rule: &Rule) -> Result {
        let program = match self.text_for_device {
            Some(write) => framed(section(FRAMES, self.frame), &write(t)?),
            None => self.program(),
        };
        let facts: Vec<(&str, &str)> = facts_of(&program).collect();
        let wanted: Vec<Allowed<u32>> =
            facts.iter().map(|(value, _)| meaning(t, value)).collect::<Result<_>>()?;
        let kernel = match self.library {
            Some(library) => link(t, &program, library)?.kernel(c"facts")?,
            None if self.text_for_device.is_some() => {
                let source = Source::new(program.clone()).language(self.language);
                t.under(rule, || Ok(t.program_of(t.context, &source)?.kernel(c"facts")?))?
            }
            None => t.under(rule, || t.kernel("facts"))?,
        };
        let group = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]).min(MOST_IN_GROUP);
        let range = NdRange { local: vec![group], ..NdRange::of(&[GROUPS * group]) };
        let reports = t.output::<u32>(GROUPS * group * facts.len())?;
        let given = Given::new(t, self.backing)?;
        let count = harness::Value(facts.len() as u32);
        let mut arguments: Vec<&dyn Argument> = vec![&reports, &count, &given.memory];
        let more = pointers(t, &kernel, arguments.len())?;
        arguments.extend(more.iter().map(Box::as_ref));
        t.launch(&kernel, &range, &arguments)?;
        t.expect_each(
            "the kernel's EXPECT(value, expression) lines, each compared as a uint",
            &t.read(&reports)?,
            |index| Some(wanted[index % facts.len()].clone()),
            |index| {
                format!("`{}` in work-item {}", facts[index % facts.len()].1, index / facts.len())
            },
        )
    }
}

/// The value and the whole line of each fact.
fn facts_of(program: &str) -> impl Iterator<Item = (&str, &str)> {
    let statements = program.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    statements.filter_map(|line| Some((line.split_once("EXPECT(")?.1.split_once(',')?.0, line)))
}

/// A number, or a word for something that the device reports.
fn meaning(t: &Test<'_>, value: &str) -> Result<Allowed<u32>> {
    let version = t.version.0 * 100 + t.version.1 * 10;
    Ok(Allowed::exactly(match value {
        "ADDRESS_BYTES" => t.device.get::<cl_uint>(named!(CL_DEVICE_ADDRESS_BITS))? / 8,
        "IMAGES" => t.has(Requirement::Images)?.into(),
        "LITTLE" => (t.device.get::<cl_bool>(named!(CL_DEVICE_ENDIAN_LITTLE))? != CL_FALSE).into(),
        "LANGUAGE" if version < 300 => 200,
        "LANGUAGE" => 300,
        "VERSION" if version <= 200 => version,
        "VERSION" => return Ok(Allowed::between(201, i32::MAX as u32)),
        "NO_LATER_VERSION" => return Ok(Allowed::between(100, version)),
        _ => value.parse::<i64>().expect("a fact has a number or a known word") as u32,
    }))
}

/// Arguments for the frame that takes a pointer of each width to each address space.
fn pointers(t: &Test<'_>, kernel: &Kernel, taken: usize) -> Result<Vec<Box<dyn Argument>>> {
    let all = kernel.get::<cl_uint>(named!(CL_KERNEL_NUM_ARGS))? as usize;
    let pointer = |index: usize| -> Result<Box<dyn Argument>> {
        // Odd sizes, so that packing the arguments end to end misaligns the next.
        let bytes = 129 + 2 * index;
        Ok(match index % 3 {
            0 => Box::new(Local(bytes)),
            _ => Box::new(t.context.buffer(named!(CL_MEM_READ_ONLY), bytes)?),
        })
    };
    (0..all - taken).map(pointer).collect()
}

/// A buffer whose word `i` is 1000 + `i`. Its fields are dropped in order.
struct Given<'a> {
    memory: Mem,
    queue: &'a Queue,
    _host: Option<Host<u32>>,
}

impl<'a> Given<'a> {
    fn new(t: &'a Test<'_>, backing: Backing) -> Result<Self> {
        let words: Vec<u32> = (1000..).take(WORDS_GIVEN).collect();
        let bytes = size_of_val(&words[..]);
        let host = match backing {
            Backing::Device => {
                let memory = t.context.buffer(named!(CL_MEM_READ_WRITE), bytes)?;
                t.queue.write(&memory, 0, &words)?;
                return Ok(Given { memory, queue: &t.queue, _host: None });
            }
            Backing::Host => Host::of(&words),
            // SAFETY: the values are written while they are mapped, and never touched again.
            Backing::Shared(flags) => unsafe {
                let mut host = Host::shared((t.context, &t.queue), flags, WORDS_GIVEN, 0)?;
                let (blocks, writing) = (named!(CL_TRUE), named!(CL_MAP_WRITE));
                let (queue, start) = (&t.queue, host.address(0));
                call!(clEnqueueSVMMap(
                    queue,
                    blocks,
                    writing,
                    start.clone(),
                    bytes,
                    0,
                    Null,
                    Null
                ))?;
                host.write(0, &words);
                call!(clEnqueueSVMUnmap(queue, start, 0, Null, Null))?;
                queue.finish()?;
                host
            },
        };
        let start: Spelled<*mut c_void> = host.address(0);
        // SAFETY: the buffer is released, and the queue finished, before the block is freed.
        let memory = unsafe {
            create!(clCreateBuffer(t.context, named!(CL_MEM_USE_HOST_PTR), bytes, start))
        }?;
        Ok(Given { memory, queue: &t.queue, _host: Some(host) })
    }
}

impl Drop for Given<'_> {
    fn drop(&mut self) {
        let _ = self.queue.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_are_read_from_statements_and_not_from_the_macro() {
        let program = "#define EXPECT(value, x) x\n  { int a; EXPECT(-4, f(a, 2)); }\nint b;";
        let facts: Vec<(&str, &str)> = facts_of(program).collect();
        assert_eq!(facts, [("-4", "{ int a; EXPECT(-4, f(a, 2)); }")]);
    }
}
