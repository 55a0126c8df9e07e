//! Changes what a built-in does, by putting a wrapper before every program that mentions it.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use cl::Table;

use crate::calls;
use crate::intercept::intercept;

/// Each built-in with the OpenCL C that replaces it.
static WRAPPERS: Mutex<Vec<(&str, String)>> = Mutex::new(Vec::new());
/// Each built-in with a number of arguments for which a macro replaces it.
static FORMS: Mutex<Vec<(&str, usize)>> = Mutex::new(Vec::new());

/// Replaces `builtin` by one overload for each of `types` and `signatures`.
///
/// A signature is a parameter list and a body, in which `T` is the type, `IS(type)` tests it and
/// `builtin` is still what it was.
pub fn wrap(builtin: &'static str, types: &[&str], signatures: &[(&str, &str)]) {
    let mut wrappers = WRAPPERS.lock().expect("no holder panics");
    let name = format!("wrapped{}_{builtin}", wrappers.len());
    let mut text = String::new();
    for each in types {
        let guard = match *each {
            "half" => "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
            "double" => "#ifdef cl_khr_fp64",
            _ => "#if 1",
        };
        text += &format!(
            "{guard}\n#define T {each}\n#define IS(type) __builtin_types_compatible_p(T, type)\n"
        );
        for (parameters, body) in signatures {
            text += &format!(
                "static T __attribute__((overloadable)) {name}({parameters}) {{ {body} }}\n"
            );
        }
        text += "#undef IS\n#undef T\n#endif\n";
    }
    wrappers.push((builtin, text + &format!("#undef {builtin}\n#define {builtin} {name}\n")));
}

/// Puts `text` before every program that mentions `word`.
pub fn prepend(word: &'static str, text: &str) {
    WRAPPERS.lock().expect("no holder panics").push((word, format!("{text}\n")));
}

/// Replaces the calls of `builtin` that have as many arguments as `parameters` by `expression`, in
/// which it is still what it was.
pub fn replace_form(builtin: &'static str, parameters: &str, expression: &str) {
    let arguments = parameters.split(',').count();
    let name = calls::form_name(builtin, arguments);
    prepend(builtin, &format!("#define {name}({parameters}) ({expression})"));
    FORMS.lock().expect("no holder panics").push((builtin, arguments));
}

/// The text of a program, from the arguments of `clCreateProgramWithSource`.
///
/// # Safety
/// As for that function.
pub unsafe fn text_of(count: u32, strings: *mut *const c_char, lengths: *const usize) -> String {
    // SAFETY: passed on to the caller.
    let piece = |index: usize| unsafe {
        let string = *strings.add(index);
        match if lengths.is_null() { 0 } else { *lengths.add(index) } {
            0 => CStr::from_ptr(string).to_bytes(),
            length => std::slice::from_raw_parts(string.cast(), length),
        }
    };
    (0..count as usize).map(|index| String::from_utf8_lossy(piece(index))).collect()
}

pub fn install(table: &mut Table) {
    let wrappers = std::mem::take(&mut *WRAPPERS.lock().expect("no holder panics"));
    let forms = std::mem::take(&mut *FORMS.lock().expect("no holder panics"));
    if wrappers.is_empty() {
        return;
    }
    intercept!(
        table.clCreateProgramWithSource,
        |next, context, count, strings, lengths, status| {
            let mut text = text_of(count, strings, lengths);
            for (builtin, arguments) in &forms {
                text = calls::rename(&text, builtin, *arguments);
            }
            let needed = wrappers
                .iter()
                .filter(|(word, _)| text.contains(word))
                .map(|(_, wrapper)| wrapper.as_str());
            let whole = format!("{}#line 1\n{text}", needed.collect::<String>());
            next(context, 1, &mut whole.as_ptr().cast(), &whole.len(), status)
        }
    );
}
