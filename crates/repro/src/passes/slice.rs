//! Keeps only the statements on which the fault can depend.
//!
//! Two things are worked out together: which variables must *exist*, and whose *contents* matter.
//! Variables that may share memory or state form a group, and contents matter for a whole group.
//! The order of statements is not looked at, which errs on the side of keeping them.

use std::collections::{HashMap, HashSet};

use super::queues::{command, is_blocking, own_event, queues_of_events, simple_queues};
use super::references::{has_second_names, is_rebuilt, watches_objects};
use crate::program::Program;
use crate::statement::{Statement, stem, variables_in};

/// When a statement must stay, and what follows if it does. All that it names must then exist.
#[derive(Default)]
struct Effect {
    always: bool,
    if_exists: Vec<String>,
    if_group_exists: Vec<String>,
    if_matters: Vec<String>,
    /// These belong to one group.
    joins: Vec<String>,
    /// Their contents matter if it stays.
    reads: Vec<String>,
    /// Their contents matter if those of `if_matters` do.
    copies: Vec<String>,
}

#[derive(Default)]
struct Groups(HashMap<String, String>);

impl Groups {
    fn of<'a>(&'a self, mut variable: &'a str) -> &'a str {
        while let Some(next) = self.0.get(variable) {
            variable = next;
        }
        variable
    }

    fn join(&mut self, variables: &[String]) {
        for pair in variables.windows(2) {
            let [first, second] = [&pair[0], &pair[1]].map(|variable| self.of(variable).to_owned());
            if first != second {
                self.0.insert(second, first);
            }
        }
    }
}

pub fn slice(program: &mut Program) {
    let facts = Facts::of(program);
    let effects: Vec<Effect> =
        (0..program.statements.len()).map(|index| facts.effect(index)).collect();
    let named: Vec<Vec<String>> = program.statements.iter().map(Statement::variables).collect();
    let mut groups = Groups::default();
    effects.iter().for_each(|effect| groups.join(&effect.joins));

    let (mut exist, mut groups_exist) = (HashSet::<&str>::new(), HashSet::<&str>::new());
    let (mut matter, mut stays) = (HashSet::<&str>::new(), vec![false; effects.len()]);
    let mut known = None;
    while known.replace((exist.len(), matter.len())) != Some((exist.len(), matter.len())) {
        for (index, effect) in effects.iter().enumerate().rev() {
            let is_wanted = effect.if_matters.iter().any(|it| matter.contains(groups.of(it)));
            if is_wanted {
                matter.extend(effect.copies.iter().map(|it| groups.of(it)));
            }
            if is_wanted
                || effect.always
                || effect.if_exists.iter().any(|it| exist.contains(it.as_str()))
                || effect.if_group_exists.iter().any(|it| groups_exist.contains(groups.of(it)))
            {
                stays[index] = true;
                exist.extend(named[index].iter().map(String::as_str));
                groups_exist.extend(named[index].iter().map(|it| groups.of(it)));
                matter.extend(effect.reads.iter().map(|it| groups.of(it)));
            }
        }
    }

    let kept = program.statements.iter().zip(stays).filter_map(|(statement, stays)| {
        // A blocking command also waits for those before it.
        let waits = is_blocking(statement) && exist.contains(statement.argument(0));
        let finish = || statement.replaced_by("clFinish", statement.argument(0));
        if stays { Some(statement.clone()) } else { waits.then(finish) }
    });
    program.statements = kept.collect();
}

struct Facts<'a> {
    program: &'a Program,
    simple_queues: HashSet<String>,
    queues_of_events: HashMap<&'a str, &'a str>,
    watches_objects: bool,
    /// Pointers or handles are stored in memory, so they go wherever that memory is copied.
    has_pointers_in_memory: bool,
    prints: bool,
    /// The kernels for which something is done but setting arguments.
    used_kernels: HashSet<String>,
    /// The blocks of arguments of native kernels, whose calls list the handles in them.
    native_arguments: HashSet<String>,
}

/// Contexts, queues and devices are named everywhere, and constants never change.
fn has_state(variable: &str) -> bool {
    !matches!(stem(variable), "context" | "queue" | "device" | "data" | "source")
}

fn is_handle(variable: &str) -> bool {
    matches!(stem(variable), "memory" | "program" | "kernel" | "sampler" | "event")
}

impl<'a> Facts<'a> {
    fn of(program: &'a Program) -> Self {
        let uses = program.statements.iter().filter(|it| {
            !(it.is("clCreateKernel")
                || it.function.starts_with("clSetKernel")
                || it.counts_reference())
        });
        let native = program.statements.iter().filter(|it| it.is("clEnqueueNativeKernel"));
        Facts {
            program,
            used_kernels: uses.flat_map(Statement::variables).collect(),
            native_arguments: native.flat_map(|it| variables_in(it.argument(2))).collect(),
            simple_queues: simple_queues(program),
            queues_of_events: queues_of_events(program),
            watches_objects: watches_objects(program),
            has_pointers_in_memory: program.has_text("void **")
                || program.has_text("CL_MEM_DEVICE_ADDRESS_EXT")
                || has_second_names(program),
            prints: program.has_text("start_capture"),
        }
    }

    fn effect(&self, index: usize) -> Effect {
        let statement = &self.program.statements[index];
        let named: Vec<String> =
            statement.variables().into_iter().filter(|it| has_state(it)).collect();
        let mut effect = match self.known_effect(index, &named) {
            Some(effect) => effect,
            None => unknown_effect(statement, named),
        };
        effect.if_exists.extend(statement.declared().or(own_event(statement)).map(String::from));
        let queue = statement.argument(0);
        if statement.function.starts_with("clEnqueue") && !self.simple_queues.contains(queue) {
            effect.if_exists.push(queue.into());
        }
        effect.always |= self.program.is_pinned(statement)
            || self.watches_objects && statement.is_opencl() && !statement.is_query();
        effect
    }

    fn known_effect(&self, index: usize, named: &[String]) -> Option<Effect> {
        let (statement, none) = (&self.program.statements[index], Effect::default());
        let but_events = || Vec::from_iter(named.iter().filter(|it| stem(it) != "event").cloned());
        // The host memory that it names, but for that at the given places.
        let hosts_but = |places: &[Option<usize>]| -> Vec<String> {
            let arguments = statement.arguments.iter().enumerate();
            let others = arguments.filter(|(place, _)| !places.contains(&Some(*place)));
            let variables = others.flat_map(|(_, argument)| variables_in(argument));
            variables.filter(|it| has_state(it) && !is_handle(it)).collect()
        };
        let at = |place: Option<usize>| -> Vec<String> {
            let variables = place.into_iter().flat_map(|it| variables_in(statement.argument(it)));
            variables.filter(|it| has_state(it)).collect()
        };
        let copy = |src: Option<usize>, dst: Option<usize>| Effect {
            if_matters: at(dst),
            copies: at(src),
            reads: hosts_but(&[src, dst]),
            joins: if self.has_pointers_in_memory { but_events() } else { Vec::new() },
            ..Effect::default()
        };
        let makes = |host_ptr: Option<usize>| Effect {
            joins: named.to_vec(),
            reads: hosts_but(&[host_ptr]),
            ..Effect::default()
        };
        let first = || variables_in(statement.argument(0));
        Some(match &*statement.function {
            "" if statement.declares.is_some() && statement.arguments == ["NULL"] => none,
            "" if statement.arguments[0].starts_with("((void **)") => {
                let mut joins = named.to_vec();
                joins.retain(|it| !is_handle(it) || !self.native_arguments.contains(&named[0]));
                Effect { if_matters: joins.clone(), joins, ..none }
            }
            "" if statement.declared().map(stem) == Some("mapped") => {
                Effect { joins: named.to_vec(), ..none }
            }
            "memcpy" => copy(Some(1), Some(0)),
            "memset" | "noise" => copy(None, Some(0)),
            "clCreateBuffer" => makes(Some(3)),
            "clCreateImage" => makes(Some(4)),
            "clCreateProgramWithBinary" => Effect { if_matters: at(Some(5)), ..makes(None) },
            "clBuildProgram" if named.len() == 1 => {
                Effect { if_group_exists: named.to_vec(), ..none }
            }
            "host_block"
            | "clSVMAlloc"
            | "clCreateSubBuffer"
            | "clCreatePipe"
            | "clCreateSampler"
            | "clCreateUserEvent"
            | "clCreateProgramWithSource"
            | "clCreateProgramWithIL" => makes(None),
            "clCreateContext" if named.is_empty() && statement.argument(0) == "NULL" => none,
            "clCreateCommandQueue" if self.simple_queues.contains(statement.declared()?) => none,
            "clCreateKernel" => Effect {
                if_exists: if is_rebuilt(self.program, index) { first() } else { Vec::new() },
                joins: if self.may_have_variables(statement.argument(0)) {
                    named.to_vec()
                } else {
                    Vec::new()
                },
                ..none
            },
            "clSetKernelArg" if !self.used_kernels.contains(statement.argument(0)) => {
                Effect { reads: hosts_but(&[]), ..none }
            }
            "clSetKernelArg" => {
                Effect { if_exists: first(), joins: named.to_vec(), reads: hosts_but(&[]), ..none }
            }
            "clFinish" | "clFlush" if statement.succeeds() => Effect { if_exists: first(), ..none },
            "clWaitForEvents" if statement.succeeds() => {
                let queues = named.iter().filter_map(|it| self.queues_of_events.get(it.as_str()));
                let if_exists = queues.map(|queue| queue.to_string()).collect();
                Effect { if_exists, if_group_exists: named.to_vec(), reads: hosts_but(&[]), ..none }
            }
            "clSVMFree" => Effect { if_group_exists: named.to_vec(), ..none },
            _ if statement.counts_reference() && statement.succeeds() && first().len() == 1 => {
                Effect { if_exists: first(), reads: hosts_but(&[]), ..none }
            }
            _ if statement.is_query() => Effect {
                if_matters: hosts_but(&[]),
                reads: hosts_but(&[]),
                joins: if self.has_pointers_in_memory { named.to_vec() } else { Vec::new() },
                ..none
            },
            _ if statement.is_invalid()
                && (statement.is_launch() || statement.is("clEnqueueNativeKernel")) =>
            {
                Effect { reads: hosts_but(&[]), ..none }
            }
            _ if statement.is_launch() || statement.is("clEnqueueNativeKernel") => Effect {
                always: self.prints,
                if_matters: but_events(),
                joins: but_events(),
                reads: but_events(),
                ..none
            },
            _ => match command(statement)? {
                command if command.changes_state => {
                    let (reads, joins) =
                        but_events().into_iter().partition(|it| stem(it) == "host");
                    Effect { if_group_exists: but_events(), joins, reads, ..none }
                }
                command => copy(command.src, command.dst),
            },
        })
    }

    /// Whether the kernels of a program may share variables, which OpenCL C 1 does not have.
    fn may_have_variables(&self, program: &str) -> bool {
        let statements = || self.program.statements.iter();
        let is_newer = |it: &Statement| {
            let options = it.argument(3);
            it.is("clBuildProgram")
                && it.argument(0) == program
                && options.contains("-cl-std=")
                && !options.contains("-cl-std=CL1.")
        };
        let is_from_source =
            |it: &Statement| it.declared() == Some(program) && it.is("clCreateProgramWithSource");
        !statements().any(is_from_source) || statements().any(is_newer)
    }
}

/// It may read and change all that it names. Unless it is an OpenCL call, it may do anything.
fn unknown_effect(statement: &Statement, named: Vec<String>) -> Effect {
    let mut owners = statement.variables();
    owners.retain(|it| matches!(stem(it), "context" | "queue"));
    let mut reads = named.clone();
    reads.retain(|it| !statement.is_invalid() || !is_handle(it));
    // It may make a queue that kernels use unasked, or register a callback.
    let acts_on_owners = named.is_empty()
        || ["clSet", "clCreateCommandQueue"].iter().any(|it| statement.function.starts_with(it));
    Effect {
        always: !statement.is_opencl() || named.is_empty() && owners.is_empty(),
        if_exists: owners.into_iter().filter(|it| acts_on_owners || stem(it) == "queue").collect(),
        if_group_exists: named.clone(),
        joins: named,
        reads,
        ..Effect::default()
    }
}
