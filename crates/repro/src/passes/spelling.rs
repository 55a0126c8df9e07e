//! Says the same in fewer words. The compiler finds out where one of these goes too far.

use std::collections::{HashMap, HashSet};

use crate::program::Program;
use crate::statement::{Outcome, Statement, stem, variables_in};
use crate::syntax::{array_items, code_of, renamed, words};

/// The kinds of variable that nothing else in `main` is named after.
const SHORTENED: [&str; 12] = [
    "context", "queue", "memory", "program", "kernel", "sampler", "event", "host", "mapped",
    "shared", "data", "source",
];

const MOST_ARRAYS: usize = 6;
const LARGEST_ARRAY: usize = 1 << 24;

/// Leaves out the definitions of constants that are unused, repeated, or in the core of OpenCL.
pub fn drop_definitions(program: &mut Program) {
    let defined =
        |it: &Statement| Some(words(it.argument(0).strip_prefix("#ifndef ")?).next()?.to_owned());
    let others = program.statements.iter().filter(|statement| defined(statement).is_none());
    let code = code_of(&others.map(Statement::text).collect::<String>());
    let mut wanted: HashSet<&str> = words(&code).filter(|word| word.ends_with("_KHR")).collect();
    program
        .statements
        .retain(|statement| defined(statement).is_none_or(|name| wanted.remove(&*name)));
}

/// Leaves out the addresses of the extensions' functions that are never called.
pub fn drop_lookups(program: &mut Program) {
    let looked_up = |it: &Statement| {
        let text = it.text();
        let (_, declared) = text.split_once("(CL_API_CALL *")?;
        let name = words(declared).next()?.to_owned();
        text.contains(&format!("ForPlatform(platform, \"{name}\")")).then_some(name)
    };
    let others = program.statements.iter().filter(|statement| looked_up(statement).is_none());
    let code = code_of(&others.map(Statement::text).collect::<String>());
    let called: HashSet<&str> = words(&code).collect();
    program.statements.retain(|it| looked_up(it).is_none_or(|name| called.contains(&*name)));
}

/// Leaves out the casts that let a case pass a handle of the wrong kind, and offsets of zero.
pub fn drop_casts(program: &mut Program) {
    let is_handle = |text: &str| {
        text == "device" || variables_in(text) == [text] && SHORTENED[..7].contains(&stem(text))
    };
    for statement in program.statements.iter_mut().filter(|it| !it.function.is_empty()) {
        for index in 0..statement.arguments.len() {
            let (bare, place) = (statement.argument(index), statement.place(index));
            let items = array_items(bare).unwrap_or_default();
            let items = Vec::from_iter(items.iter().map(|it| it.trim_start_matches("(void *)")));
            let cast = if bare.len() < statement.arguments[index].len() { "(void *)" } else { "" };
            statement.arguments[index] = match place {
                _ if bare == "NULL" || is_handle(bare) => bare.into(),
                _ if matches!(items[..], [only] if is_handle(only) || stem(only) == "source") => {
                    format!("&{}", items[0])
                }
                Some((variable, 0)) => format!("{cast}{variable}"),
                _ if !items.is_empty() && bare.starts_with("(void *[])") => {
                    match items.iter().all(|item| stem(item) == "event") {
                        true => format!("(cl_event[]){{{}}}", items.join(", ")),
                        false => format!("{cast}(void *[]){{{}}}", items.join(", ")),
                    }
                }
                _ => format!("{cast}{bare}"),
            };
        }
    }
}

/// Where there are only a few blocks of host memory, and nothing looks outside them, plain arrays
/// are shorter than the helper that makes blocks.
pub fn use_arrays(program: &mut Program) {
    let mentions = program.mentions();
    let stays_inside = |statement: &Statement, size: usize| {
        let length = match &*statement.function {
            "expect_bits" => statement.number(2),
            "expect_bytes" if program.bytes(statement.argument(2)).is_some() => statement.number(3),
            _ => return statement.is_opencl() || statement.is("memcpy"),
        };
        statement.place(1).zip(length).is_some_and(|((_, start), length)| start + length <= size)
    };
    let array = |made: &Statement| {
        let (name, size) =
            (made.declared()?, made.number(0).filter(|it| (1..=LARGEST_ARRAY).contains(it))?);
        mentions[name][1..]
            .iter()
            .all(|index| stays_inside(&program.statements[*index], size))
            .then_some(())?;
        let text = format!(
            "static _Alignas(128) unsigned char {name}[{size}];\n    memset({name}, 0xA5, {size});"
        );
        Some(Statement::parse(made.id, &text))
    };
    let blocks = program.statements.iter().enumerate().filter(|(_, it)| it.is("host_block"));
    let arrays: Option<Vec<(usize, Statement)>> =
        blocks.map(|(index, it)| Some((index, array(it)?))).collect();
    for (index, array) in arrays.filter(|arrays| arrays.len() <= MOST_ARRAYS).into_iter().flatten()
    {
        program.statements[index] = array;
    }
}

/// Numbers each kind of variable from one, and declares none that is not used.
pub fn shorten_names(program: &mut Program) {
    let mentions = program.mentions();
    for statement in &mut program.statements {
        if matches!(statement.outcome, Outcome::Makes | Outcome::Gives(_)) {
            statement
                .declares
                .take_if(|(_, name)| mentions.get(name).is_some_and(|it| it.len() == 1));
        }
    }
    let (mut names, mut counts) = (HashMap::new(), HashMap::new());
    for name in program.statements.iter().flat_map(Statement::variables) {
        if let Some(kind) = SHORTENED.iter().find(|kind| **kind == stem(&name)) {
            names.entry(name).or_insert_with(|| {
                format!(
                    "{kind}{}",
                    counts.entry(*kind).and_modify(|count| *count += 1).or_insert(1)
                )
            });
        }
    }
    // One of a kind needs no number. Constants, and variables that are unused, are known by theirs.
    for (old, new) in &mut names {
        if counts[stem(old)] == 1 && mentions[old].len() > 1 && !program.constants.contains_key(old)
        {
            *new = stem(old).into();
        }
    }
    let new = |name: &str| names.get(name).cloned();
    for statement in &mut program.statements {
        let declared = statement.declares.iter_mut().map(|(_, name)| name);
        for text in statement.arguments.iter_mut().chain(declared) {
            *text = renamed(text, new);
        }
    }
    let constants = std::mem::take(&mut program.constants).into_iter();
    program.constants = constants.filter_map(|(name, bytes)| Some((new(&name)?, bytes))).collect();
}
