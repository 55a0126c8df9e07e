//! Writes files for `--kernel-tests`, whose format `docs/kernel-tests.md` describes.

mod from_program;

use std::fmt::{self, Display};

const VALUES_PER_LINE: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KernelTest {
    /// Keys and values of `[config]`. Each is one line, without `#`.
    pub config: Vec<(&'static str, String)>,
    /// Without one, the source is only built.
    pub launch: Option<Launch>,
    pub source: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    pub kernel: String,
    pub global: Vec<usize>,
    /// These two may be empty.
    pub local: Vec<usize>,
    pub offset: Vec<usize>,
    pub arguments: Vec<Argument>,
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
        writeln!(f, "/*!\n[config]")?;
        self.config.iter().try_for_each(|(key, value)| writeln!(f, "{key}: {value}"))?;
        self.launch.iter().try_for_each(|launch| write!(f, "\n{launch}"))?;
        write!(f, "!*/\n\n{}", self.source)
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
        Ok(())
    }
}
