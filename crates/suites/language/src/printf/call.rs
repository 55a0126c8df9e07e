//! One call of `printf` as data: how it is written, and what it may print.

use half::f16;
use harness::Forms;
use harness::cl::trace::c_string;

use super::conversion::Conversion;
use super::floating::{self, Latitude};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Char,
    Short,
    Int,
    Long,
    Size,
    Difference,
    Half,
    Float,
    Double,
}

impl Type {
    /// Its name, its length modifier in a vector, and its bits unless the device chooses them.
    fn facts(self) -> (&'static str, &'static str, Option<u32>) {
        match self {
            Type::Char => ("char", "hh", Some(8)),
            Type::Short => ("short", "h", Some(16)),
            Type::Int => ("int", "hl", Some(32)),
            Type::Long => ("long", "l", Some(64)),
            Type::Size => ("size_t", "z", None),
            Type::Difference => ("ptrdiff_t", "t", None),
            Type::Half => ("half", "h", Some(16)),
            Type::Float => ("float", "hl", Some(32)),
            Type::Double => ("double", "l", Some(64)),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// The most that it has on any device.
    pub fn bits(self) -> u32 {
        self.facts().2.unwrap_or(64)
    }

    /// Of a floating-point literal.
    pub fn suffix(self) -> &'static str {
        match self {
            Type::Half => "h",
            Type::Float => "f",
            _ => "",
        }
    }

    pub fn is_floating(self) -> bool {
        matches!(self, Type::Half | Type::Float | Type::Double)
    }

    /// The bits of the nearest value of a floating type.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Type::Half => f16::from_f64(value).to_bits().into(),
            Type::Float => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    fn decode(self, pattern: u64) -> f64 {
        match self {
            Type::Half => f16::from_bits(pattern as u16).into(),
            Type::Float => f32::from_bits(pattern as u32).into(),
            _ => f64::from_bits(pattern),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Item {
    /// Ordinary characters, and `%` for `%%`.
    Plain(String),
    /// The bits of a scalar, or of each lane of a vector.
    Number(Conversion, Type, Vec<u64>),
    /// A floating-point expression, and its value.
    Computed(Conversion, String, f64),
    String(Conversion, String),
    /// An argument that no conversion takes.
    Excess(&'static str),
}

impl Item {
    fn directive(&self) -> String {
        match self {
            Item::Plain(text) => text.replace('%', "%%"),
            Item::Number(conversion, kind, lanes) => {
                let modifier = match (lanes.len(), kind) {
                    (1, Type::Int | Type::Half | Type::Float | Type::Double) => String::new(),
                    (1, _) => kind.facts().1.into(),
                    (width, _) => format!("v{width}{}", kind.facts().1),
                };
                format!("%{}{modifier}{}", conversion.start, conversion.letter)
            }
            Item::Computed(conversion, ..) => format!("%{}{}", conversion.start, conversion.letter),
            Item::String(conversion, _) => format!("%{}s", conversion.start),
            Item::Excess(_) => String::new(),
        }
    }

    /// `blind` follows the bits of each number, to hide them from the compiler or not.
    fn argument(&self, blind: &str) -> Option<String> {
        let (conversion, kind, lanes) = match self {
            Item::Plain(_) => return None,
            Item::String(_, text) => return Some(literal(text)),
            Item::Computed(_, expression, _) => return Some(expression.clone()),
            Item::Excess(expression) => return Some(expression.to_string()),
            Item::Number(conversion, kind, lanes) => (conversion, *kind, lanes),
        };
        // A narrow scalar gets the other signedness, so that only converting it back is right.
        let is_swapped = lanes.len() == 1 && kind.bits() < 32;
        let is_signed = (conversion.is_signed() || conversion.letter == 'c') != is_swapped;
        let is_sized = kind.facts().2.is_some();
        let prefix = if is_signed || kind.is_floating() || !is_sized { "" } else { "u" };
        let name = format!("{prefix}{}", kind.name());
        let lane = |pattern: &u64| {
            let (high, low) = (pattern >> 32, *pattern as u32);
            match kind.bits() {
                _ if !is_sized => {
                    format!("({name})((size_t){high:#x}u << 16 << 16 | {low:#x}u{blind})")
                }
                8 => format!("as_{name}((uchar)({:#x}{blind}))", low as u8),
                16 => format!("as_{name}((ushort)({:#x}{blind}))", low as u16),
                32 => format!("as_{name}({low:#x}u{blind})"),
                _ => format!("as_{name}({pattern:#x}ul{blind})"),
            }
        };
        let lanes: Vec<String> = lanes.iter().map(lane).collect();
        Some(match lanes.len() {
            1 => lanes.concat(),
            width => format!("({name}{width})({})", lanes.join(", ")),
        })
    }

    fn pieces(&self, address_bits: u32, latitude: Latitude) -> Vec<Forms> {
        match self {
            Item::Plain(text) => vec![vec![text.clone()]],
            Item::String(conversion, text) => vec![vec![conversion.string(text)]],
            Item::Computed(conversion, _, value) => {
                vec![floating::forms(conversion, *value, latitude)]
            }
            Item::Excess(_) => Vec::new(),
            Item::Number(conversion, kind, lanes) => {
                let lane = |pattern: &u64| match kind.is_floating() {
                    true => floating::forms(conversion, kind.decode(*pattern), latitude),
                    false => {
                        vec![conversion.integer(*pattern, kind.facts().2.unwrap_or(address_bits))]
                    }
                };
                lanes.iter().flat_map(|each| [vec![",".into()], lane(each)]).skip(1).collect()
            }
        }
    }
}

/// On one line, so that a message can show it.
fn literal(text: &str) -> String {
    c_string(text.as_bytes()).replace("\"\n\"", "")
}

#[derive(Clone, Debug)]
pub struct Call(pub Vec<Item>);

impl Call {
    /// The items and a line end.
    pub fn line(items: impl IntoIterator<Item = Item>) -> Call {
        Call(items.into_iter().chain([Item::Plain("\n".into())]).collect())
    }

    /// If it `is_blind`, its numbers depend on a variable `zero`.
    pub fn written(&self, is_blind: bool) -> String {
        let format: String = self.0.iter().map(Item::directive).collect();
        let blind = if is_blind { " ^ zero" } else { "" };
        let arguments = self.0.iter().filter_map(|item| item.argument(blind));
        let all: Vec<String> = [literal(&format)].into_iter().chain(arguments).collect();
        format!("printf({})", all.join(", "))
    }

    pub fn pieces(&self, address_bits: u32, latitude: Latitude) -> Vec<Forms> {
        self.0.iter().flat_map(|item| item.pieces(address_bits, latitude)).collect()
    }
}
