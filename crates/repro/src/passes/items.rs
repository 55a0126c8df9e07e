//! Leaves out the work-items and the code that, by the case's notes, have no part in the checked value.

use std::collections::HashMap;

use super::buffers::{plain_size, range_places};
use crate::program::{Note, Program};
use crate::statement::Statement;
use crate::syntax::{array_items, number};

/// The buffer that a check is about, and the offset in it, if one read or map brings it to the host.
pub fn checked_place<'a>(program: &'a Program, check: &Statement) -> Option<(&'a str, usize)> {
    let (host, offset) = check.place(1)?;
    let mut others = program.statements.iter().filter(|it| {
        !it.function.starts_with("expect_")
            && !it.is("host_block")
            && it.variables().iter().any(|it| it == host)
    });
    let fetch = others.next().filter(|_| others.next().is_none())?;
    let reads = fetch.is("clEnqueueReadBuffer") && fetch.place(5) == Some((host, 0));
    let start = fetch.number(range_places(fetch)?.0)?;
    (reads || fetch.declared() == Some(host)).then_some((fetch.argument(1), start + offset))
}

/// The only launch, and the checks that end the program, of which the first is of one value.
fn launch_and_checks(program: &Program) -> Option<(&Statement, &[Statement])> {
    let mut launches = program.statements.iter().filter(|statement| statement.is_launch());
    let launch = launches.next().filter(|launch| launch.succeeds() && launches.next().is_none())?;
    let first = program.statements.iter().position(|it| it.function.starts_with("expect"))?;
    let checks = &program.statements[first..];
    let is_about_value = checks[0].id == program.fault && checks[0].is("expect_bits");
    (is_about_value && checks[1..].iter().all(|it| it.is("expect_bytes")))
        .then_some((launch, checks))
}

/// Leaves out the code that writes other values than the checked one.
pub fn keep_one_writer(program: &mut Program) {
    let Some((launch, [check])) = launch_and_checks(program) else { return };
    let Some((checked, offset)) = checked_place(program, check) else { return };
    let writers = program.notes_of(launch).filter_map(|note| match note {
        Note::Writer { buffer, bytes, code } if buffer == checked || bytes.is_empty() => {
            Some((bytes, code))
        }
        _ => None,
    });
    let (own, mut others): (Vec<_>, Vec<_>) =
        writers.partition(|(bytes, _)| bytes.contains(&offset));
    others.retain(|(bytes, _)| bytes.is_empty() || !own.is_empty());
    let others: Vec<String> = others.into_iter().map(|(_, code)| code.clone()).collect();
    for (_, source) in program.constants.iter_mut().filter(|(name, _)| name.starts_with("source")) {
        if let Ok(text) = str::from_utf8(source) {
            let text = others.iter().fold(text.to_owned(), |text, code| text.replace(code, ""));
            *source = text.into_bytes().into();
        }
    }
}

/// Runs only the `most` work-items round the one that gives the checked value.
pub fn keep_items(program: &mut Program, most: usize) -> Option<()> {
    let (launch, checks) = launch_and_checks(program)?;
    let per_item = program.notes_of(launch).filter_map(|note| match note {
        Note::PerItem { buffer, bytes } => Some((buffer.as_str(), *bytes)),
        Note::Writer { .. } => None,
    });
    let per_item: HashMap<&str, usize> = per_item.collect();
    let size = |place: usize| match array_items(launch.argument(place))?[..] {
        [size] => usize::try_from(number(size)?).ok(),
        _ => None,
    };
    let (checked, offset) = checked_place(program, &checks[0])?;
    let (item, global) = (offset.checked_div(*per_item.get(checked)?)?, size(4)?);
    let items = item - item % most..item - item % most + most;
    if items.end > global
        || launch.argument(3) != "NULL"
        || size(5).is_some_and(|it| !it.is_power_of_two())
    {
        return None;
    }

    let mut changed = program.clone();
    let mentions = program.mentions();
    for (buffer, bytes) in &per_item {
        let Some((made, uses)) = mentions.get(*buffer).and_then(|uses| uses.split_first()) else {
            continue;
        };
        let (kept, length) = (items.start * bytes..items.end * bytes, (most * bytes).to_string());
        plain_size(&program.statements[*made])?;
        changed.statements[*made].arguments[2] = length.clone();
        for &index in uses.iter().filter(|index| !program.statements[**index].is("clSetKernelArg"))
        {
            let command = &program.statements[index];
            let (offset, size) = range_places(command)?;
            let has_byte_pattern = !command.is("clEnqueueFillBuffer") || command.number(3)? == 1;
            (command.number(offset)? == 0 && command.number(size)? >= kept.end && has_byte_pattern)
                .then_some(())?;
            changed.statements[index].arguments[size] = length.clone();
            let host = match &*command.function {
                "clEnqueueWriteBuffer" => {
                    let data =
                        changed.spell_bytes(program.bytes(command.argument(5))?.get(kept.clone())?);
                    changed.statements[index].arguments[5] = data;
                    continue;
                }
                "clEnqueueReadBuffer" => command.place(5).filter(|(_, offset)| *offset == 0)?.0,
                "clEnqueueMapBuffer" => command.declared()?,
                _ => continue,
            };
            for &other in mentions[host].iter().filter(|other| **other != index) {
                changed.statements[other] = moved(&program.statements[other], &kept, &mut changed)?;
            }
        }
    }
    let local = size(5).map(|local| local.min(most));
    let launch = changed.statements.iter_mut().find(|statement| statement.is_launch())?;
    launch.arguments[4] = format!("(size_t[]){{{most}}}");
    launch.arguments[5] = local.map_or("NULL".into(), |local| format!("(size_t[]){{{local}}}"));
    *program = changed;
    Some(())
}

/// A statement about the host's copy of a buffer, once only the bytes `kept` are left of that.
fn moved(
    statement: &Statement,
    kept: &std::ops::Range<usize>,
    program: &mut Program,
) -> Option<Statement> {
    let mut moved = statement.clone();
    match &*statement.function {
        "host_block" => moved.arguments[0] = kept.len().to_string(),
        "expect_bits" => {
            let (host, offset) = statement.place(1)?;
            moved.arguments[1] = format!("{host} + {}", offset.checked_sub(kept.start)?);
        }
        "expect_bytes" if statement.place(1)?.1 == 0 => {
            let expected = program.bytes(statement.argument(2))?;
            moved.arguments[2] = program.spell_bytes(expected.get(kept.clone())?);
            moved.arguments[3] = kept.len().to_string();
        }
        _ => return None,
    }
    Some(moved)
}
