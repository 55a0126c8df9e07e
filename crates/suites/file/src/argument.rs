//! What `arg_in` and `arg_out` say.

use harness::cl::POISON;
use harness::oracle::Type;

use crate::image::{Image, Sampling};
use crate::numbers::{self, Parsed};
use crate::syntax::quoted;
use crate::tolerance::Tolerance;

/// For all the arguments of one test together.
pub const MOST_MIB: usize = 256;
const MOST_INDEX: u32 = 4095;

/// `len` scalars or vectors.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub scalar: Type,
    lanes: usize,
    len: usize,
}

impl Layout {
    pub fn of_one(name: &str) -> Parsed<Layout> {
        let scalar_name = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let scalar = Type::all().find(|scalar| scalar.name() == scalar_name);
        let widths = [("", 1), ("2", 2), ("3", 3), ("4", 4), ("8", 8), ("16", 16)];
        match (scalar, numbers::choice(&name[scalar_name.len()..], &widths)) {
            (Some(scalar), Ok(lanes)) => Ok(Layout { scalar, lanes, len: 1 }),
            _ => Err(format!("{} is not a scalar or vector type", quoted(name))),
        }
    }

    fn times(self, len: usize) -> Parsed<Layout> {
        match self.element_bytes().saturating_mul(len) {
            0 => Err("a buffer or image cannot be empty".into()),
            bytes if bytes > MOST_MIB << 20 => {
                Err(format!("it is larger than the limit of {MOST_MIB} MiB"))
            }
            _ => Ok(Layout { len, ..self }),
        }
    }

    /// A vector of three takes the room of four.
    fn slots(self) -> usize {
        self.lanes.next_power_of_two()
    }

    pub fn element_bytes(self) -> usize {
        self.slots() * self.scalar.bytes()
    }

    pub fn bytes(self) -> usize {
        self.len * self.element_bytes()
    }

    /// Which of the listed values lies at a scalar's place in memory; none in padding.
    pub fn listed(self, slot: usize) -> Option<usize> {
        let lane = slot % self.slots();
        (lane < self.lanes).then(|| slot / self.slots() * self.lanes + lane)
    }

    /// Memory that holds these bits over and over.
    pub fn fill(self, pattern: &[u64]) -> Vec<u8> {
        let (mut bytes, size) = (vec![POISON; self.bytes()], self.scalar.bytes());
        let low = if cfg!(target_endian = "little") { 0..size } else { 8 - size..8 };
        for (slot, place) in bytes.chunks_exact_mut(size).enumerate() {
            if let Some(index) = self.listed(slot) {
                place.copy_from_slice(&pattern[index % pattern.len()].to_ne_bytes()[low.clone()]);
            }
        }
        bytes
    }
}

#[derive(Debug)]
pub enum Values {
    Null,
    Random,
    /// Bits, which repeat if they are too few. They are laid out only when the test runs.
    Pattern(Vec<u64>),
}

impl Values {
    fn parse(layout: Layout, words: &[&str]) -> Parsed<Values> {
        let wanted = layout.len * layout.lanes;
        let listed = match words {
            [word] if numbers::is_null(word) => return Ok(Values::Null),
            [word] if word.eq_ignore_ascii_case("random") => return Ok(Values::Random),
            [word, rest @ ..] if word.eq_ignore_ascii_case("repeat") => match rest.len() {
                count if (1..=wanted).contains(&count) => rest,
                count => {
                    return Err(format!("it can repeat 1 to {wanted} values, but has {count}"));
                }
            },
            _ if words.len() == wanted => words,
            _ => return Err(format!("it needs {wanted} values, but has {}", words.len())),
        };
        let bits = listed.iter().map(|word| numbers::bits(layout.scalar, word));
        Ok(Values::Pattern(bits.collect::<Parsed<Vec<u64>>>()?))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Holder {
    Value,
    Buffer,
    Image(Image),
}

#[derive(Debug)]
pub struct Data {
    pub holder: Holder,
    pub layout: Layout,
    pub values: Values,
}

#[derive(Debug)]
pub enum Input {
    Data(Data),
    Sampler(Sampling),
}

#[derive(Debug)]
pub struct Output {
    pub line: usize,
    pub holder: Holder,
    pub layout: Layout,
    pub pattern: Vec<u64>,
    pub tolerance: Tolerance,
}

/// The index, and the words after it.
pub fn indexed(text: &str) -> Parsed<(u32, Vec<&str>)> {
    let mut words = text.split_whitespace();
    let index = numbers::count(words.next().unwrap_or_default())?;
    if index > MOST_INDEX {
        return Err(format!("the index is above the limit of {MOST_INDEX}"));
    }
    Ok((index, words.collect()))
}

/// The words before `key`, and those from it on.
fn split_at<'a, 'w>(words: &'a [&'w str], key: &str) -> (&'a [&'w str], &'a [&'w str]) {
    words.split_at(words.iter().position(|word| *word == key).unwrap_or(words.len()))
}

impl Data {
    fn parse(words: &[&str]) -> Parsed<Data> {
        let (holder, layout, values) = match words {
            ["buffer", array, values @ ..] => {
                let parts = array.strip_suffix(']').and_then(|array| array.split_once('['));
                let (name, len) =
                    parts.ok_or_else(|| format!("{} is not TYPE[LENGTH]", quoted(array)))?;
                (Holder::Buffer, Layout::of_one(name)?.times(numbers::count(len)?)?, values)
            }
            ["image", name, rest @ ..] => {
                let (pixel, (values, properties)) =
                    (Layout::of_one(name)?, split_at(rest, "image_type"));
                let image = Image::parse(properties, pixel.element_bytes())?;
                (
                    Holder::Image(image),
                    pixel.times(image.width.saturating_mul(image.height))?,
                    values,
                )
            }
            [name, values @ ..] => (Holder::Value, Layout::of_one(name)?, values),
            [] => return Err("a type, buffer, image or sampler must follow the index".into()),
        };
        match (holder, Values::parse(layout, values)?) {
            (Holder::Image(_), Values::Null) => Err("an image cannot be NULL".into()),
            (_, values) => Ok(Data { holder, layout, values }),
        }
    }
}

impl Input {
    pub fn parse(words: &[&str]) -> Parsed<Input> {
        match split_at(words, "tolerance") {
            (["sampler", properties @ ..], []) => Sampling::parse(properties).map(Input::Sampler),
            (words, []) => Data::parse(words).map(Input::Data),
            _ => Err("only arg_out can have a tolerance".into()),
        }
    }
}

impl Output {
    pub fn parse(words: &[&str], line: usize) -> Parsed<Output> {
        if !matches!(words, ["buffer" | "image", ..]) {
            return Err("it must be a buffer or an image".into());
        }
        let (words, tolerance) = split_at(words, "tolerance");
        let Data { holder, layout, values: Values::Pattern(pattern) } = Data::parse(words)? else {
            return Err("expected values cannot be NULL or random".into());
        };
        let tolerance = match tolerance {
            [] => Tolerance::Steps(0),
            [_, words @ ..] => Tolerance::parse(layout.scalar, words)?,
        };
        Ok(Output { line, holder, layout, pattern, tolerance })
    }
}

/// One parameter of a kernel. It has an input, an output or both.
#[derive(Debug, Default)]
pub struct Argument {
    pub input: Option<Input>,
    pub output: Option<Output>,
}

impl Argument {
    pub fn bytes(&self) -> usize {
        match (&self.input, &self.output) {
            (Some(Input::Data(data)), _) => data.layout.bytes(),
            (_, output) => output.as_ref().map_or(0, |output| output.layout.bytes()),
        }
    }

    /// Their types may differ.
    pub fn check_input_against_output(&self) -> Parsed<()> {
        let (Some(input), Some(output)) = (&self.input, &self.output) else { return Ok(()) };
        match (input, output.holder, output.layout.bytes()) {
            (Input::Data(Data { values: Values::Null, .. }), ..) => {
                Err("an argument that is NULL cannot be an output too".into())
            }
            (Input::Data(Data { holder: Holder::Buffer, .. }), Holder::Buffer, bytes)
                if bytes == self.bytes() =>
            {
                Ok(())
            }
            (Input::Data(Data { holder: Holder::Buffer, .. }), Holder::Buffer, bytes) => {
                Err(format!("it has {} bytes as an input, but {bytes} as an output", self.bytes()))
            }
            _ => Err("only a buffer can be both an input and an output".into()),
        }
    }
}
