//! Writes files for `--kernel-tests`, whose format `docs/kernel-tests.md` describes.

mod from_program;

use std::fmt::{self, Display};

const VALUES_PER_LINE: usize = 8;

/// It is displayed as the file that holds its sections.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelTest {
    /// Keys and values of `[config]`. Each is one line, without `#`.
    pub config: Vec<(&'static str, String)>,
    /// Without one, the program is only built.
    pub launch: Option<Launch>,
    pub code: Code,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Code {
    Source(String),
    Spirv(Vec<u8>),
}

impl KernelTest {
    /// The names that [`files`](Self::files) may give.
    pub const FILES: [&str; 3] = ["repro.cl", "repro.program_test", "repro.spv"];

    /// Their names and contents. The first is for `--kernel-tests`.
    pub fn files(&self) -> Vec<(&'static str, Vec<u8>)> {
        let ([with_source, sections, spirv], text) = (Self::FILES, self.to_string().into_bytes());
        match &self.code {
            Code::Source(_) => vec![(with_source, text)],
            Code::Spirv(module) => vec![(sections, text), (spirv, module.clone())],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub kernel: String,
    pub global: Vec<usize>,
    /// These two may be empty.
    pub local: Vec<usize>,
    pub offset: Vec<usize>,
    pub arguments: Vec<Argument>,
    /// All that it prints, which is printable ASCII and line ends.
    pub printed: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// The size is a power of two, up to 128.
    Value(Vec<u8>),
    /// This many bytes of local memory.
    Local(usize),
    /// Its values are written as unsigned integers of `width` bytes.
    Buffer { width: usize, before: Vec<u8>, after: Option<Vec<u8>> },
    /// A buffer for one value. `after` is as the format spells it: `buffer float[1] nan`, say.
    One { before: Option<Vec<u8>>, after: String },
}

fn type_name(width: usize) -> &'static str {
    ["uchar", "ushort", "uint", "ulong"][width.ilog2() as usize]
}

fn values(bytes: &[u8], width: usize) -> Vec<String> {
    let value = |bytes: &[u8]| bytes.iter().rfold(0, |high, byte| high << 8 | u64::from(*byte));
    bytes.chunks(width).map(|bytes| format!("{:#x}", value(bytes))).collect()
}

fn buffer(bytes: &[u8], width: usize) -> String {
    let values = values(bytes, width);
    let listed = match &values[..] {
        [first, _, ..] if values.iter().all(|value| value == first) => format!("repeat {first}"),
        _ => Vec::from_iter(values.chunks(VALUES_PER_LINE).map(|line| line.join(" ")))
            .join(" \\\n    "),
    };
    format!("buffer {}[{}] {listed}", type_name(width), values.len())
}

impl Display for KernelTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let config = self.config.iter().map(|(key, value)| format!("{key}: {value}\n"));
        let config = format!("[config]\n{}", config.collect::<String>());
        let test = self.launch.as_ref().map_or(String::new(), |launch| format!("\n{launch}"));
        match &self.code {
            Code::Source(source) => write!(f, "/*!\n{config}{test}!*/\n\n{source}"),
            Code::Spirv(_) => write!(f, "{config}program_spirv_file: {}\n{test}", Self::FILES[2]),
        }
    }
}

impl Display for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[test]\nkernel_name: {}\ndimensions: {}", self.kernel, self.global.len())?;
        for (key, sizes) in [
            ("global_size", &self.global),
            ("local_size", &self.local),
            ("global_offset", &self.offset),
        ] {
            match [0, 1, 2].map(|dimension| sizes.get(dimension).copied().unwrap_or(0)) {
                [x, y, z] if !sizes.is_empty() => writeln!(f, "{key}: {x} {y} {z}")?,
                _ if key == "local_size" => writeln!(f, "{key}: NULL")?,
                _ => {}
            }
        }
        for (index, argument) in self.arguments.iter().enumerate() {
            match argument {
                Argument::Value(bytes) => {
                    let width =
                        if bytes.len() > 8 && bytes.len() < 128 { 4 } else { bytes.len().min(8) };
                    let values = values(bytes, width);
                    let lanes =
                        if values.len() > 1 { values.len().to_string() } else { String::new() };
                    writeln!(
                        f,
                        "arg_in: {index} {}{lanes} {}",
                        type_name(width),
                        values.join(" ")
                    )?;
                }
                Argument::Local(bytes) => {
                    writeln!(f, "arg_in: {index} buffer uchar[{bytes}] NULL")?
                }
                Argument::Buffer { width, before, after } => {
                    writeln!(f, "arg_in: {index} {}", buffer(before, *width))?;
                    if let Some(after) = after {
                        writeln!(f, "arg_out: {index} {}", buffer(after, *width))?;
                    }
                }
                Argument::One { before, after } => {
                    if let Some(before) = before {
                        writeln!(f, "arg_in: {index} {}", buffer(before, before.len()))?;
                    }
                    writeln!(f, "arg_out: {index} {after}")?;
                }
            }
        }
        self.printed.iter().try_for_each(|text| writeln!(f, "expect_printed: {text:?}"))
    }
}
