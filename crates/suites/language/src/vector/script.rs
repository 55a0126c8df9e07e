//! A kernel that is written statement by statement, together with what each lane must come to.

use harness::oracle::Type;

use super::values::Values;
use super::{bytes_of, type_name};

/// Where the value of a lane comes from. A place is a byte of a work-item's input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Copy(usize),
    /// The scalar of this type at this place, converted.
    Cast(Type, usize),
    /// All bits set if the byte at this place is odd, and otherwise none.
    Truth(usize),
    Constant(u64),
    Undefined,
}

/// OpenCL C with its lanes.
#[derive(Clone)]
pub struct Expression {
    pub text: String,
    pub lanes: Vec<Lane>,
}

impl Expression {
    pub fn constant(text: String, value: usize) -> Expression {
        Expression { text, lanes: vec![Lane::Constant(value as u64)] }
    }
}

pub struct Input {
    pub ty: Type,
    pub at: usize,
    pub count: usize,
    pub values: Values,
}

pub struct Output {
    /// The statement that writes it.
    pub statement: String,
    /// What the lanes are compared as.
    pub ty: Type,
    pub at: usize,
    pub lanes: Vec<Lane>,
    /// If not, the result is left to the implementation, and another is only a warning.
    pub is_required: bool,
}

#[derive(Default)]
pub struct Script {
    lines: Vec<String>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    input_end: usize,
    output_end: usize,
}

/// The size of the largest vector.
const BLOCK_ALIGNMENT: usize = 128;

/// Takes `bytes`, a power of two, at the next multiple of it.
fn reserve(end: &mut usize, bytes: usize) -> usize {
    let at = end.next_multiple_of(bytes);
    *end = at + bytes;
    at
}

impl Script {
    /// Room for `count` values, a power of two, and its place.
    pub fn array(&mut self, ty: Type, count: usize, values: Values) -> usize {
        let at = reserve(&mut self.input_end, count * ty.bytes());
        self.inputs.push(Input { ty, at, count, values });
        at
    }

    /// A scalar or vector that is loaded.
    pub fn input(&mut self, ty: Type, width: usize, values: Values) -> Expression {
        let at = self.array(ty, width.next_power_of_two(), values);
        let lanes = (0..width).map(|lane| Lane::Copy(at + lane * ty.bytes())).collect();
        Expression { text: format!("IN({}, {at})", type_name(ty, width)), lanes }
    }

    /// A declaration, or another line with no result.
    pub fn line(&mut self, line: String) {
        self.lines.push(line);
    }

    /// A statement that leaves `lanes` in the vector whose name `write` gets.
    pub fn statement(
        &mut self,
        ty: Type,
        lanes: Vec<Lane>,
        write: impl FnOnce(&str) -> String,
    ) -> &mut Output {
        let at = reserve(&mut self.output_end, bytes_of(ty, lanes.len()));
        let statement = write(&format!("OUT({}, {at})", type_name(ty, lanes.len())));
        self.lines.push(statement.clone());
        self.outputs.push(Output { statement, ty, at, lanes, is_required: true });
        self.outputs.last_mut().expect("it was just pushed")
    }

    pub fn store(&mut self, ty: Type, value: Expression) -> &mut Output {
        self.statement(ty, value.lanes, |place| format!("{place} = {};", value.text))
    }

    /// The same statements on NaNs and subnormals, compared bit for bit.
    pub fn with_nans_and_subnormals(mut self) -> Script {
        self.inputs.iter_mut().for_each(|input| input.values = Values::NanOrSubnormal);
        self.outputs.iter_mut().for_each(|output| output.ty = output.ty.unsigned());
        self
    }

    /// Of one work-item's input and output.
    pub fn block_bytes(&self) -> [usize; 2] {
        [self.input_end, self.output_end].map(|end| end.max(1).next_multiple_of(BLOCK_ALIGNMENT))
    }

    pub fn text(&self) -> String {
        let statements = format!("    {}", self.lines.join("\n    "));
        include_str!("script.cl").replace("STATEMENTS", &statements)
    }
}
