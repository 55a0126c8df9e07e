//! Writes an operation's program.
//!
//! Each form has its own kernel, from memory to memory. Forms are never compared in one kernel,
//! where the compiler could merge the calls.

use harness::oracle::Type;

use super::{Operation, constants};

pub const WIDTHS: [usize; 6] = [1, 2, 3, 4, 8, 16];

pub(super) const OPERAND_NAMES: [&str; 3] = ["x", "y", "z"];
pub(super) const RESULT_NAMES: [&str; 2] = ["r", "s"];

/// What ends the name of a type of this width.
pub fn suffix(width: usize) -> String {
    if width == 1 { String::new() } else { width.to_string() }
}

/// One way to compute an operation's results.
#[derive(Clone)]
pub struct Form {
    pub(super) width: usize,
    pub(super) label: &'static str,
    pub(super) code: String,
    loads: Option<&'static str>,
    stores: bool,
}

impl Form {
    /// `code` is as for [`Operation::new`]. Work-item `i` has the inputs from `i * width` on.
    pub fn new(width: usize, code: impl Into<String>) -> Form {
        Form { width, label: "", code: code.into(), loads: None, stores: false }
    }

    /// Tells it from other forms of its width, in lower-case letters: `local` gives `w4local`.
    pub fn labelled(self, label: &'static str) -> Form {
        Form { label, ..self }
    }

    /// The code reads the arrays `in0` onward by itself. They are in this address space.
    pub fn loading_from(self, space: &'static str) -> Form {
        Form { loads: Some(space), ..self }
    }

    /// The code writes the arrays `out0` onward by itself.
    pub fn storing(self) -> Form {
        Form { stores: true, ..self }
    }

    /// Whether work-item `i` touches no more than the `width` values from `i * width` on.
    pub(super) fn keeps_to_its_lanes(&self) -> bool {
        self.loads.is_none() && !self.stores
    }

    pub(super) fn name(&self) -> String {
        format!("w{}{}", self.width, self.label)
    }
}

pub(super) fn program(operation: &Operation) -> String {
    let kernels = operation.forms.iter().map(|form| kernel(operation, form));
    let kernels: Vec<String> = kernels.chain([constants::kernel(operation)]).collect();
    format!("{}{}", operation.preamble, kernels.join("\n"))
}

/// Every kernel takes an array for each operand and each result, and then `more`.
pub(super) fn heading(operation: &Operation, name: &str, space: &str, more: &str) -> String {
    let name_of = |ty: &Type| operation.declared(*ty).name();
    let inputs = operation.operands.iter().enumerate();
    let inputs = inputs.map(|(k, ty)| format!("{space} const {} *in{k}", name_of(ty)));
    let outputs = operation.results.iter().enumerate();
    let outputs = outputs.map(|(k, ty)| format!("global {} *out{k}", name_of(ty)));
    let parameters = inputs.chain(outputs).collect::<Vec<String>>().join(", ");
    format!("kernel void OWN({name})({parameters}{more}) {{\n    size_t i = get_global_id(0);\n")
}

/// The statement that moves an output on to the place of a form's results.
pub(super) fn advance(result: usize) -> String {
    format!("out{result} += first;")
}

/// All forms write to the same arrays, each from its own `first` element on.
fn kernel(operation: &Operation, form: &Form) -> String {
    let (width, n) = (form.width, suffix(form.width));
    let operands = operation.operands.iter().map(|ty| operation.declared(*ty).name()).enumerate();
    let results = || operation.results.iter().map(|ty| operation.declared(*ty).name()).enumerate();

    let mut lines: Vec<String> = results().map(|(k, _)| advance(k)).collect();
    // Width 3 is packed, so that every width has its values in the same places.
    lines.extend(operands.filter(|_| form.loads.is_none()).map(|(k, ty)| {
        let name = OPERAND_NAMES[k];
        match width {
            _ if operation.is_scalar[k] => format!("{ty} {name} = in{k}[{width} * i];"),
            3 => format!("{ty}3 {name} = vload3(i, in{k});"),
            _ => format!("{ty}{n} {name} = ((global const {ty}{n} *)in{k})[i];"),
        }
    }));
    let stored = || results().filter(|_| !form.stores);
    lines.extend(stored().map(|(k, ty)| format!("{ty}{n} {};", RESULT_NAMES[k])));
    lines.extend(form.code.replace('@', &n).lines().map(|line| line.trim().into()));
    lines.extend(stored().map(|(k, ty)| match width {
        3 => format!("vstore3({}, i, out{k});", RESULT_NAMES[k]),
        _ => format!("((global {ty}{n} *)out{k})[i] = {};", RESULT_NAMES[k]),
    }));
    let heading = heading(operation, &form.name(), form.loads.unwrap_or("global"), ", uint first");
    format!("{heading}    {}\n}}\n", lines.join("\n    "))
}
