//! Stands for a faulty compiler, by changing the source of programs on their way to the driver.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;

use cl::Table;

use crate::calls;
use crate::intercept::intercept;

/// Each built-in with the OpenCL C that replaces it.
static WRAPPERS: Mutex<Vec<(&str, String)>> = Mutex::new(Vec::new());
/// Each built-in with a number of arguments for which a macro replaces it.
static FORMS: Mutex<Vec<(&str, usize)>> = Mutex::new(Vec::new());

type Rewrite = Box<dyn Fn(String) -> String + Send + Sync>;
static REWRITES: Mutex<Vec<Rewrite>> = Mutex::new(Vec::new());

/// Passes the text of every program through `change`, for what no macro can do.
pub fn rewrite(change: impl Fn(String) -> String + Send + Sync + 'static) {
    REWRITES.lock().expect("no holder panics").push(Box::new(change));
}

/// Compiles `read` wherever a program has `written`.
pub fn misread(written: &'static str, read: &'static str) {
    rewrite(move |text| text.replace(written, read));
}

/// Gives a macro, a keyword or a built-in another meaning.
pub fn redefine(word: &'static str, definition: &str) {
    prepend(word, &format!("#undef {word}\n#define {word}{definition}"));
}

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
    let rewrites = std::mem::take(&mut *REWRITES.lock().expect("no holder panics"));
    if wrappers.is_empty() && rewrites.is_empty() {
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
            let whole = match needed.collect::<String>() {
                before if before.is_empty() => text,
                before => format!("{before}#line 1\n{text}"),
            };
            let whole = rewrites.iter().fold(whole, |text, change| change(text));
            next(context, 1, &mut whole.as_ptr().cast(), &whole.len(), status)
        }
    );
}
