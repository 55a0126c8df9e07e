//! A kernel's source, arguments and right answer: all that a device or a file needs.

use harness::cl::{self, NdRange};
use harness::{Argument, Buffer, Demand, Language, Result, Stop, Test, Value};
use serde::{Deserialize, Serialize};

use crate::evaluate;
use crate::need::{self, Need};
use crate::operation::Undefined;
use crate::print::{self, KERNEL_NAME, Printed};
use crate::tree::{Kernel, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Build {
    Optimised,
    Unoptimised,
}

impl Build {
    pub const BOTH: [Build; 2] = [Build::Optimised, Build::Unoptimised];

    pub fn name(self) -> &'static str {
        ["optimised", "unoptimised"][self as usize]
    }

    /// Generated code earns many warnings, which some drivers print.
    pub(crate) fn options(self) -> &'static str {
        ["-w", "-w -cl-opt-disable"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Parameter {
    Word(u32),
    Buffer { name: String, before: Vec<u32>, after: Vec<u32> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub source: String,
    pub(crate) needs: Vec<Need>,
    global: Vec<usize>,
    local: Vec<usize>,
    parameters: Vec<Parameter>,
}

/// Whether a built kernel may have a work-group with these sides.
pub fn allows(t: &Test<'_>, kernel: &cl::Kernel, group: &[usize]) -> Result<bool> {
    let is_too_wide = group.iter().zip(t.work_item_sizes()?).any(|(side, most)| *side > most);
    Ok(!is_too_wide && group.iter().product::<usize>() <= t.work_group_size(kernel)?)
}

impl Launch {
    pub(crate) fn of(kernel: &Kernel) -> std::result::Result<Launch, Undefined> {
        let buffers = evaluate::buffers(kernel)?;
        let Printed { source, parameters, needs } = print::print(kernel);
        let parameter = |name: usize| match &kernel.variables[name].storage {
            Storage::Global(words) => Parameter::Buffer {
                name: kernel.variables[name].name.clone(),
                before: words[..buffers[name].len()].to_vec(),
                after: buffers[name].clone(),
            },
            Storage::Argument(word) => Parameter::Word(*word),
            other => unreachable!("a kernel has no {other:?} parameter"),
        };
        Ok(Launch {
            source,
            needs,
            global: kernel.group.iter().zip(&kernel.groups).map(|(size, n)| size * n).collect(),
            local: kernel.group.clone(),
            parameters: parameters.into_iter().map(parameter).collect(),
        })
    }

    /// In the format of `--kernel-tests`. `title` must be one line.
    pub fn kernel_test(&self, title: &str, build: Build) -> String {
        let bytes =
            |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
        let argument = |parameter: &Parameter| match parameter {
            Parameter::Word(word) => repro::Argument::Value(bytes(&[*word])),
            Parameter::Buffer { before, after, .. } => repro::Argument::Buffer {
                width: 4,
                before: bytes(before),
                after: Some(bytes(after)),
            },
        };
        let launch = repro::Launch {
            kernel: KERNEL_NAME.into(),
            global: self.global.clone(),
            local: self.local.clone(),
            arguments: self.parameters.iter().map(argument).collect(),
            ..Default::default()
        };
        let code = repro::Code::Source(self.source.clone());
        // A file that requires a feature gets the language that has it.
        let language =
            if need::language(&self.needs) == Language::C12 { "-cl-std=CL1.2 " } else { "" };
        let names = |name: fn(Need) -> Option<&'static str>| {
            Vec::from_iter(self.needs.iter().copied().filter_map(name)).join(" ")
        };
        let mut config = vec![
            ("name", title.into()),
            ("build_options", format!("{language}{}", build.options())),
            ("require_device_extensions", names(Need::extension)),
            ("require_device_features", names(Need::feature)),
        ];
        config.retain(|(_, value)| !value.is_empty());
        repro::KernelTest { config, launch: Some(launch), code }.to_string()
    }

    /// Runs the built kernel, and compares every buffer.
    pub(crate) fn check(&self, t: &Test<'_>, kernel: &cl::Kernel) -> Result {
        if !allows(t, kernel, &self.local)? {
            let lack = format!(
                "the device lacks work-groups of {:?} work-items for this kernel",
                self.local
            );
            return Err(Stop::Skip(lack));
        }
        let mut buffers: Vec<(&String, Buffer<u32>, &Vec<u32>)> = Vec::new();
        for (index, parameter) in (0..).zip(&self.parameters) {
            match parameter {
                Parameter::Word(word) => Value(*word).set(kernel, index)?,
                Parameter::Buffer { name, before, after } => {
                    let buffer = t.input(before)?;
                    buffer.set(kernel, index)?;
                    buffers.push((name, buffer, after));
                }
            }
        }
        let range = NdRange { local: self.local.clone(), ..NdRange::of(&self.global) };
        let demand = Demand::of_group(self.local.iter().product(), t.work_group_size(kernel)?);
        t.at_limit(demand, || {
            t.launch(kernel, &range, &[])?;
            Ok(t.queue.finish()?)
        })?;
        // That the launch ended. Any failure from here on is a wrong result.
        t.checked(1);
        buffers.iter().try_for_each(|(name, buffer, after)| {
            t.expect_equal(format_args!("the buffer `{name}`"), &t.read(buffer)?, after)
        })
    }
}
