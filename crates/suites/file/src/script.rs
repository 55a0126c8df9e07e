//! What the sections and keys of a file mean.

use std::collections::BTreeMap;
use std::sync::Arc;

use harness::cl::NdRange;

use crate::argument::{self, Argument, Input, MOST_MIB, Output};
use crate::folder::Code;
use crate::numbers::{self, Parsed};
use crate::printing::Text;
use crate::syntax::{self, Entry, Malformed, quoted};
use crate::target::Target;

const MOST_TESTS: usize = 10_000;
const MOST_GROUPS: u64 = 1 << 32;

#[derive(Debug)]
pub enum Origin {
    Inline(Code),
    /// Its name, and how to read its bytes.
    File(String, fn(&[u8]) -> anyhow::Result<Code>),
}

#[derive(Debug, Default)]
pub struct Script {
    pub target: Arc<Target>,
    pub expect_build_fail: bool,
    /// With the line that gives it.
    pub origin: Option<(usize, Origin)>,
    pub defaults: Settings,
    pub tests: Vec<Launch>,
}

/// The keys that `[config]` sets for all tests, and `[test]` for one.
#[derive(Clone, Debug)]
pub struct Settings {
    pub kernel: Option<Arc<str>>,
    expect_fail: bool,
    dimensions: Option<usize>,
    sizes: NdRange,
}

/// One `[test]`.
#[derive(Debug)]
pub struct Launch {
    pub line: usize,
    pub name: String,
    pub kernel: Arc<str>,
    pub expect_fail: bool,
    pub range: NdRange,
    pub arguments: BTreeMap<u32, Argument>,
    pub printed: Option<Text>,
    pub printed_in_any_order: bool,
}

type Pair = (usize, String, String);

/// Applies each pair, and puts its line and key on an error.
fn apply(
    pairs: &[Pair],
    mut set: impl FnMut(usize, &str, &str) -> Parsed<()>,
) -> Result<(), Malformed> {
    pairs.iter().try_for_each(|(line, key, value)| {
        set(*line, key, value)
            .map_err(|cause| Malformed::at(*line, format!("{}: {cause}", quoted(key))))
    })
}

impl Script {
    pub fn parse(text: &str, first_line: usize) -> Result<Script, Malformed> {
        let mut script = Script::default();
        let mut sections: Vec<(usize, Vec<Pair>)> = Vec::new();
        for (line, entry) in syntax::entries(text, first_line)? {
            let taken = match (entry, sections.last_mut()) {
                (Entry::Section("config"), None) | (Entry::Section("test"), Some(_)) => {
                    sections.push((line, Vec::new()));
                    Ok(())
                }
                (Entry::Section("config"), Some(_)) => Err("there is a [config] already".into()),
                (Entry::Section("test") | Entry::Pair(..), None) => {
                    Err("[config] must come first".into())
                }
                (Entry::Section(name), _) => Err(format!("there is no section {}", quoted(name))),
                (Entry::Pair(key, value), Some((_, pairs))) => {
                    pairs.push((line, key, value));
                    Ok(())
                }
                (Entry::Program(_, text), _) if text.trim().is_empty() => {
                    Err("the program is empty".into())
                }
                (Entry::Program("program binary", text), _) => {
                    script.set_origin(line, Origin::Inline(Code::Binary(text.into())))
                }
                // A build log then gives the lines of the file.
                (Entry::Program(_, text), _) => {
                    script.set_origin(line, Origin::Inline(Code::Source("\n".repeat(line) + &text)))
                }
            };
            taken.map_err(|cause: String| Malformed::at(line, cause))?;
        }
        let [(_, config), tests @ ..] = &sections[..] else {
            return Err(Malformed::at(first_line, "there is no [config]"));
        };
        script.configure(config)?;
        if let Some((line, _)) = tests.get(MOST_TESTS) {
            return Err(Malformed::at(*line, format!("a file is limited to {MOST_TESTS} tests")));
        }
        for (line, pairs) in tests {
            if script.expect_build_fail {
                return Err(Malformed::at(*line, "no test can run under expect_build_fail"));
            }
            script.tests.push(Launch::parse(*line, pairs, script.defaults.clone())?);
        }
        Ok(script)
    }

    fn configure(&mut self, pairs: &[Pair]) -> Result<(), Malformed> {
        let mut target = Target::default();
        apply(pairs, |line, key, value| {
            let file = |read| Origin::File(value.trim_matches('"').to_owned(), read);
            match key {
                "name" => {}
                "expect_build_fail" => self.expect_build_fail = numbers::truth(value)?,
                "program_source_file" => self.set_origin(line, file(Code::source))?,
                "program_binary_file" => self.set_origin(line, file(Code::binary))?,
                "program_spirv_file" => self.set_origin(line, file(Code::spirv))?,
                _ if target.set(key, value)? || self.defaults.set(key, value)? => {}
                _ => return Err("[config] has no such key".into()),
            }
            Ok(())
        })?;
        self.target = Arc::new(target);
        Ok(())
    }

    fn set_origin(&mut self, line: usize, origin: Origin) -> Parsed<()> {
        match self.origin.replace((line, origin)) {
            Some((other, _)) => Err(format!("line {other} gives a program too")),
            None => Ok(()),
        }
    }
}

impl Default for Settings {
    fn default() -> Settings {
        let sizes = NdRange { global: vec![1; 3], local: vec![1; 3], offset: Vec::new() };
        Settings { kernel: None, expect_fail: false, dimensions: None, sizes }
    }
}

fn sizes(value: &str) -> Parsed<Vec<usize>> {
    let sizes = value.split_whitespace().map(numbers::count).collect::<Parsed<Vec<usize>>>()?;
    if sizes.len() > 3 { Err("it has more than three numbers".into()) } else { Ok(sizes) }
}

impl Settings {
    /// Whether the key is one of these.
    fn set(&mut self, key: &str, value: &str) -> Parsed<bool> {
        let optional_sizes = || if numbers::is_null(value) { Ok(Vec::new()) } else { sizes(value) };
        match key {
            "kernel_name" => self.kernel = (!numbers::is_null(value)).then(|| value.into()),
            "expect_test_fail" => self.expect_fail = numbers::truth(value)?,
            "dimensions" => {
                self.dimensions = Some(numbers::choice(value, &[("1", 1), ("2", 2), ("3", 3)])?)
            }
            "global_size" => self.sizes.global = sizes(value)?,
            "local_size" => self.sizes.local = optional_sizes()?,
            "global_offset" => self.sizes.offset = optional_sizes()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn range(&self) -> Parsed<NdRange> {
        let dimensions = self.dimensions.unwrap_or(1);
        let used = |key: &str, sizes: &[usize], least: usize| match sizes.get(..dimensions) {
            _ if sizes.is_empty() => Ok(Vec::new()),
            _ if self.dimensions.is_none() && sizes[1..].iter().any(|size| *size > least) => {
                let meant = sizes.iter().rposition(|size| *size > least).unwrap_or(0) + 1;
                Err(format!(
                    "this test's {key} has {meant} sizes; add the line dimensions: {meant}"
                ))
            }
            Some(used) if used.iter().all(|size| *size >= least) => Ok(used.to_vec()),
            _ => Err(format!(
                "this test's {key} needs a number from {least} up for each of {dimensions} dimensions"
            )),
        };
        let range = NdRange {
            global: used("global_size", &self.sizes.global, 1)?,
            local: used("local_size", &self.sizes.local, 1)?,
            offset: used("global_offset", &self.sizes.offset, 0)?,
        };
        // Groups are counted, since a test whose groups are too large for the device must skip.
        let groups = |(dimension, size): (usize, &usize)| {
            size.div_ceil(range.local.get(dimension).copied().unwrap_or(1)) as u64
        };
        if range.global.iter().enumerate().map(groups).fold(1, u64::saturating_mul) > MOST_GROUPS {
            return Err("this test's global_size is above the limit of 2^32 work-groups".into());
        }
        Ok(range)
    }
}

impl Launch {
    fn parse(line: usize, pairs: &[Pair], mut settings: Settings) -> Result<Launch, Malformed> {
        let (mut name, mut arguments) = (None, BTreeMap::new());
        let (mut printed, mut printed_in_any_order) = (None, false);
        apply(pairs, |line, key, value| {
            match key {
                "name" => name = Some(value.to_owned()),
                "arg_in" | "arg_out" => add_argument(&mut arguments, line, key, value)?,
                "expect_printed" => printed.get_or_insert(Text::new(line)).append(value)?,
                "printed_in_any_order" => printed_in_any_order = numbers::truth(value)?,
                _ if settings.set(key, value)? => {}
                _ => return Err("[test] has no such key".into()),
            }
            Ok(())
        })?;
        if printed_in_any_order && printed.is_none() {
            return Err(Malformed::at(line, "printed_in_any_order needs an expect_printed"));
        }
        let range = settings.range().map_err(|cause| Malformed::at(line, cause))?;
        let kernel =
            settings.kernel.ok_or_else(|| Malformed::at(line, "this test has no kernel_name"))?;
        let name = name.unwrap_or_else(|| kernel.chars().take(256).collect());
        let launch = Launch {
            line,
            name,
            kernel,
            expect_fail: settings.expect_fail,
            range,
            arguments,
            printed,
            printed_in_any_order,
        };
        if launch.bytes() > MOST_MIB << 20 {
            return Err(Malformed::at(
                line,
                format!("this test's arguments are larger than the limit of {MOST_MIB} MiB"),
            ));
        }
        if let Some(index) = (0..)
            .zip(launch.arguments.keys())
            .find_map(|(index, given)| (index != *given).then_some(index))
        {
            return Err(Malformed::at(line, missing_argument(index)));
        }
        if launch.expect_fail && launch.arguments.values().all(|argument| argument.output.is_none())
        {
            return Err(Malformed::at(line, "expect_test_fail needs an arg_out to fail on"));
        }
        Ok(launch)
    }

    pub fn bytes(&self) -> usize {
        self.arguments.values().map(Argument::bytes).fold(0, usize::saturating_add)
    }
}

pub fn missing_argument(index: u32) -> String {
    format!(
        "this test gives no argument {index}; add a line such as arg_in: {index} buffer int[1] 0"
    )
}

fn add_argument(
    arguments: &mut BTreeMap<u32, Argument>,
    line: usize,
    key: &str,
    value: &str,
) -> Parsed<()> {
    let (index, words) = argument::indexed(value)?;
    let argument = arguments.entry(index).or_default();
    let is_repeated = match key {
        "arg_in" => argument.input.replace(Input::parse(&words)?).is_some(),
        _ => argument.output.replace(Output::parse(&words, line)?).is_some(),
    };
    if is_repeated {
        return Err(format!("this test gives argument {index} twice"));
    }
    argument.check_input_against_output()
}
