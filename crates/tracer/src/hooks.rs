//! One hook for every function, whatever its signature.
//!
//! Each parameter and result of OpenCL is an integer or a pointer. On x86-64 the caller owns their
//! places on the stack, so a function that passes on sixteen words can stand for any of them.

use std::ffi::{CStr, c_char};
use std::sync::OnceLock;

use cl::Table;
use parking_lot::Mutex;

use crate::arguments;

macro_rules! with_words {
    ($($word:ident)*) => {
        type Function = unsafe extern "C" fn($($word: usize),*) -> usize;

        unsafe extern "C" fn hook<const ROW: usize, const COLUMN: usize>($($word: usize),*) -> usize {
            let (name, next) = BELOW[ROW * 16 + COLUMN].get().expect("it is set before it is handed out");
            // SAFETY: the application's own call.
            unsafe { traced(name, &[$($word),*], || next($($word),*)) }
        }
    };
}
with_words!(a b c d e f g h i j k l m n o p);

macro_rules! hooks {
    (@row $row:literal [$($column:literal)*]) => { [$(hook::<$row, $column>),*] };
    ($($row:literal)*; $columns:tt) => { [$(hooks!(@row $row $columns)),*] };
}
static HOOKS: [[Function; 16]; 16] =
    hooks!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15]);

/// For each of [`HOOKS`], the function that it stands in front of.
static BELOW: [OnceLock<(String, Function)>; 256] = [const { OnceLock::new() }; 256];

pub fn install(table: &mut Table) {
    macro_rules! hook_each {
        ($($name:ident)*) => {$(
            // SAFETY: an optional function pointer is a word, and zero for `None`.
            let entry: &mut usize = unsafe { &mut *(&raw mut table.$name).cast() };
            *entry = in_front_of(stringify!($name), *entry);
        )*};
    }
    cl::exported_functions!(hook_each);
}

fn in_front_of(name: &str, address: usize) -> usize {
    static PLACES: Mutex<Vec<(String, usize)>> = Mutex::new(Vec::new());
    if address == 0 {
        return 0;
    }
    let (mut places, key) = (PLACES.lock(), (name.to_owned(), address));
    let place = places.iter().position(|other| *other == key).unwrap_or_else(|| {
        // SAFETY: see the head of this file.
        let next = unsafe { std::mem::transmute::<usize, Function>(address) };
        BELOW[places.len()].get_or_init(|| (name.into(), next));
        places.push(key);
        places.len() - 1
    });
    HOOKS[place / 16][place % 16] as usize
}

/// # Safety
/// `words` must be the arguments of the function `name`, which `call` calls.
unsafe fn traced(name: &str, words: &[usize; 16], call: impl FnOnce() -> usize) -> usize {
    // SAFETY: passed on to the caller.
    unsafe {
        // Before the call, which may crash.
        arguments::note(name, words);
        let result = call();
        if name == "clGetExtensionFunctionAddressForPlatform" && result != 0 {
            let found = CStr::from_ptr(words[1] as *const c_char).to_string_lossy();
            return in_front_of(&found, result);
        }
        if result != 0 {
            arguments::note_program(name, words, result);
        }
        result
    }
}
