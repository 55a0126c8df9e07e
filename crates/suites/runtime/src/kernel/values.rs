//! Scalars and vectors that are passed by value.

use fixtures::kernels::{CommonProgram, kernel};
use fixtures::memory::random_bytes;
use harness::cl::sys::*;
use harness::cl::{Info, Kernel, NdRange, POISON, named};
use harness::rules::prelude::*;
use harness::{Buffer, Case, Depth, Result, Source, Stop, Test};

use super::optional_types::{TYPE_GROUPS, TypeGroup, WIDTHS, type_name};
use super::set_errors::KERNEL_UNCHANGED;

const BY_VALUE: Rule = Rule {
    id: "kernel.value",
    text: "A scalar or vector argument reaches the kernel bit for bit, whatever the arguments \
           beside it.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const WRONG_SIZE: Rule = Rule {
    id: "kernel.value_error",
    text: "clSetKernelArg gives CL_INVALID_ARG_SIZE when arg_size is not the size of a scalar or \
           vector argument.",
    section: api("clSetKernelArg"),
    binds: Binds::Always,
    harm: Harm::InvalidCall,
    khronos: Khronos::Also,
};

/// Each argument is echoed to a place of this size.
const SLOT: usize = 128;

pub const MIXED_SCALARS: [(&str, usize); 4] = [("char", 1), ("short", 2), ("int", 4), ("float", 4)];
pub const MIXED_WIDTHS: [usize; 3] = [2, 4, 8];
const MIXED_AT_QUICK_DEPTH: usize = 4;

#[derive(Clone, Copy)]
struct Parameter {
    scalar: (&'static str, usize),
    width: usize,
}

impl Parameter {
    fn size(self) -> usize {
        self.scalar.1 * self.width.next_power_of_two()
    }

    fn type_name(self) -> String {
        type_name(self.scalar.0, self.width)
    }

    /// Floats are normal numbers, which every device keeps as they are.
    fn value(self, t: &Test<'_>, stream: u64) -> Vec<u8> {
        let mut bytes = random_bytes(t, stream, self.size());
        if ["half", "float", "double"].contains(&self.scalar.0) {
            for lane in bytes.chunks_mut(self.scalar.1) {
                lane[self.scalar.1 - 1] = lane[self.scalar.1 - 1] & 0x8F | 0x30;
            }
        }
        bytes
    }
}

/// A kernel that stores each argument in its slot of the last.
struct Echo {
    name: String,
    parameters: Vec<Parameter>,
}

impl Echo {
    /// Two kernels, since an embedded device takes only 256 bytes of arguments.
    fn of_scalar(scalar: (&'static str, usize)) -> Vec<Echo> {
        let echo = |kind: &str, widths: &[usize]| Echo {
            name: format!("{kind}_{}", scalar.0),
            parameters: widths.iter().map(|&width| Parameter { scalar, width }).collect(),
        };
        vec![echo("narrow", &WIDTHS[..5]), echo("wide", &[1, 16])]
    }

    /// Each triple of widths, four times over with other types.
    fn mixed() -> Vec<Echo> {
        let echo = |n: usize| {
            let widths = [n % 3, n / 3 % 3, n / 9].map(|index| MIXED_WIDTHS[index]);
            let parameter = |index: usize| Parameter {
                scalar: MIXED_SCALARS[(index / 3 + index % 3 * (n + 1)) % 4],
                width: widths[index % 3],
            };
            Echo { name: format!("mixed_{n}"), parameters: (0..12).map(parameter).collect() }
        };
        (0..27).map(echo).collect()
    }

    fn text(&self) -> String {
        let (mut list, mut body) = (String::new(), String::new());
        for (index, parameter) in self.parameters.iter().enumerate() {
            list += &format!("{} a{index}, ", parameter.type_name());
            let place = format!("(global {} *)(out + {})", parameter.scalar.0, index * SLOT);
            body += &match parameter.width {
                1 => format!("    *{place} = a{index};\n"),
                width => format!("    vstore{width}(a{index}, 0, {place});\n"),
            };
        }
        format!("kernel void {}({list}global uchar *out) {{\n{body}}}\n", self.name)
    }

    /// Sets seeded values.
    fn prepare(&self, t: &Test<'_>) -> Result<PreparedEcho> {
        let bytes: usize = self.parameters.iter().map(|parameter| parameter.size()).sum();
        if bytes + size_of::<cl_ulong>() > t.device.get(named!(CL_DEVICE_MAX_PARAMETER_SIZE))? {
            return Err(Stop::Skip(format!(
                "the device lacks room for {bytes} bytes of kernel arguments"
            )));
        }
        let kernel = kernel(t, &self.name)?;
        let mut expected = vec![POISON; self.parameters.len() * SLOT];
        let out = t.output::<u8>(expected.len())?;
        for (index, parameter) in self.parameters.iter().enumerate() {
            let value = parameter.value(t, index as u64);
            kernel.set_bytes(index as cl_uint, &value)?;
            let used = parameter.scalar.1 * parameter.width;
            expected[index * SLOT..][..used].copy_from_slice(&value[..used]);
        }
        kernel.set_memory(self.parameters.len() as cl_uint, &out.memory)?;
        let types: Vec<String> = self.parameters.iter().map(|each| each.type_name()).collect();
        let what = format!("arguments of types {}, each in {SLOT} bytes", types.join(", "));
        Ok(PreparedEcho { kernel, out, expected, what })
    }
}

struct PreparedEcho {
    kernel: Kernel,
    out: Buffer<u8>,
    expected: Vec<u8>,
    what: String,
}

impl PreparedEcho {
    fn run(&self, t: &Test<'_>) -> Result {
        t.queue.launch(&self.kernel, &NdRange::of(&[1]), &[])?;
        t.expect_equal(&self.what, &t.read(&self.out)?, &self.expected)
    }
}

fn echoes(group: &TypeGroup) -> impl Iterator<Item = Echo> {
    group.scalars.iter().flat_map(|scalar| Echo::of_scalar(*scalar))
}

pub fn cases() -> Vec<Case> {
    let source = Source::generated(|| {
        let text = |group: &TypeGroup| echoes(group).map(|echo| echo.text()).collect::<String>();
        TYPE_GROUPS.iter().map(|group| group.guard(&text(group))).collect()
    });
    let mut cases = Vec::new();
    for group in &TYPE_GROUPS {
        for &scalar in group.scalars {
            let body = move |t: &Test<'_>| check_all(t, &Echo::of_scalar(scalar));
            let case = Case::new(format!("kernel.value.{}", scalar.0), BY_VALUE, body)
                .about(format!("Passes a {} and its vectors by value.", scalar.0))
                .family("kernel.value")
                .requires(group.requirement());
            cases.push(case.common_program(source.clone()));
        }
    }
    let errors = [
        Case::new("kernel.value_error.short", WRONG_SIZE, |t| wrong_size(t, |size| size / 2))
            .about("Sets an argument of each scalar and vector type with half its size."),
        Case::new("kernel.value_error.long", WRONG_SIZE, |t| wrong_size(t, |size| size * 2))
            .about("Sets an argument of each scalar and vector type with twice its size."),
    ];
    cases.extend(errors.map(|case| {
        case.also([KERNEL_UNCHANGED])
            .family("kernel.value_error")
            .provokes("clSetKernelArg", CL_INVALID_ARG_SIZE)
            .common_program(source.clone())
            .khronos("test_api:negative_invalid_arg_size")
    }));
    let mixed = Case::new("kernel.value.mixed", BY_VALUE, mixed)
        .about("Passes twelve vectors of mixed types and widths to one kernel.")
        .family("kernel.value")
        .common_program(Source::generated(|| Echo::mixed().iter().map(Echo::text).collect()));
    cases.into_iter().chain([mixed]).collect()
}

fn check_all(t: &Test<'_>, echoes: &[Echo]) -> Result {
    echoes.iter().try_for_each(|echo| t.variant(&echo.name, || echo.prepare(t)?.run(t)))
}

fn mixed(t: &Test<'_>) -> Result {
    let mut echoes = Echo::mixed();
    if t.depth < Depth::Full {
        t.rng(0).shuffle(&mut echoes);
        echoes.truncate(MIXED_AT_QUICK_DEPTH);
    }
    check_all(t, &echoes)
}

fn wrong_size(t: &Test<'_>, change: fn(usize) -> usize) -> Result {
    TypeGroup::of_device(t)?.into_iter().flat_map(echoes).try_for_each(|echo| {
        t.variant(&echo.name, || {
            let prepared = echo.prepare(t)?;
            for (index, parameter) in echo.parameters.iter().enumerate() {
                let value = &[0; 2 * SLOT][..change(parameter.size())];
                let what = format!("{} bytes for a {}", value.len(), parameter.type_name());
                let set = || prepared.kernel.set_bytes(index as cl_uint, value);
                t.expect_error(what, &[CL_INVALID_ARG_SIZE], set)?;
            }
            t.under(&KERNEL_UNCHANGED, || prepared.run(t))
        })
    })
}
