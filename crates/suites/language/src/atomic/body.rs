//! Runs a subject's scripts at each site and in each memory.

use harness::cl::{Host, Kernel};
use harness::rules::Rule;
use harness::{Argument, Buffer, Demand, Depth, Local, Result, Test, Value};

use super::forms::{Order, Scope};
use super::operation::Operation;
use super::script::{Author, Pattern, Script};
use super::sharing::{Shared, Word};
use super::sites::{SELECTIONS, Selection, Site, Space, VARIABLE_SLOTS, sites};
use super::subjects::{Generation, Subject};
use super::support::supported;
use super::verdict::Outcome;
use super::{group_size, range, rules};
use crate::limits::PROGRAM_SCOPE;

/// At most so many calls of a script are made by the host as well.
const HOST_CALLS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Memory {
    Buffer,
    Local,
    Variables,
    Shared,
    /// Shared memory that the kernel gets as a buffer made on it.
    SharedBuffer,
}

/// One launch.
#[derive(Clone, Copy)]
struct Variant {
    program: usize,
    number: u32,
    site: Site,
    memory: Memory,
    pattern: Pattern,
    /// Which items share objects.
    reach: Scope,
}

impl Variant {
    fn is_across(self) -> bool {
        self.reach >= Scope::Device
    }

    fn name(self) -> String {
        let memory = ["buffer", "local", "variable", "svm", "svm_buffer"][self.memory as usize];
        let mut words = vec![self.pattern.word(), memory, "as", self.site.space.word()];
        words.extend(self.site.form.words());
        words.extend(self.site.expected_in.iter().flat_map(|space| ["expected", space.word()]));
        words.extend(self.is_across().then_some("across"));
        words.join("-")
    }

    /// Its own rule, where it asks for more than the specification clearly promises.
    fn rule(self) -> Option<Rule> {
        let form = self.site.form;
        if self.reach > form.scope.max(Scope::WorkGroup) {
            return Some(rules::ACROSS_GROUPS);
        }
        ((form.order, form.failure) == (Order::Release, Some(Order::Acquire)))
            .then_some(rules::RELEASE_OR_ACQUIRE)
    }
}

pub fn run(t: &Test<'_>, subject: Subject) -> Result {
    let ty = subject.object.ty(t)?;
    let author = Author { operations: subject.operations, ty, arithmetic: t.profile()?.of(ty) };
    match ty.bits() {
        16 => run_in::<u16>(t, subject, author),
        32 => run_in::<u32>(t, subject, author),
        _ => run_in::<u64>(t, subject, author),
    }
}

fn variants(t: &Test<'_>, subject: Subject) -> Result<Vec<Variant>> {
    let (first, is_full) = (subject.operations[0], t.depth == Depth::Full);
    let has_variables = !subject.is_old() && t.has(PROGRAM_SCOPE)?;
    let mut variants: Vec<Variant> = Vec::new();
    let numbered = |(program, selection): (usize, Selection)| {
        let is_due = if subject.is_old() {
            program == 0
        } else {
            selection.depth == t.depth.max(Depth::Quick)
        };
        let sites = if is_due { sites(subject, selection) } else { Vec::new() };
        (0..).zip(sites).map(move |(number, site)| (program, number, site))
    };
    let all = SELECTIONS.into_iter().enumerate().flat_map(numbered);
    for (_, (program, number, site)) in supported(t, all, |(.., site)| site.needs(subject))? {
        let mut memories = match site.space {
            _ if subject.generation == Generation::Svm => {
                vec![Memory::Shared, Memory::SharedBuffer]
            }
            Space::Global => vec![Memory::Buffer, Memory::Variables],
            Space::Local => vec![Memory::Local],
            Space::Generic => vec![Memory::Buffer, Memory::Local, Memory::Variables],
        };
        memories.retain(|memory| has_variables || *memory != Memory::Variables);
        let leads = site.leads(subject);
        if !(is_full || leads || site.form.is_relaxed_in(Scope::WorkGroup)) {
            memories = vec![memories[number as usize % memories.len()]];
        }
        let contends = !matches!(first, Operation::Init | Operation::Set);
        for memory in memories {
            let reaches = match (memory, site.form.scope) {
                (Memory::Local, scope) => vec![scope.min(Scope::WorkGroup)],
                (_, scope) if subject.is_old() => vec![scope, Scope::Device],
                (_, scope) => vec![scope],
            };
            let is_usual = !matches!(memory, Memory::Variables | Memory::SharedBuffer);
            let patterns = [
                (Pattern::Few, true),
                (Pattern::OwnBits, first.is_bitwise()),
                (Pattern::Crowd, is_full || leads && is_usual),
                (Pattern::Siege, is_full && leads),
            ];
            let alone = Variant {
                program,
                number,
                site,
                memory,
                pattern: Pattern::Alone,
                reach: Scope::WorkGroup,
            };
            variants.push(alone);
            for (pattern, _) in patterns.into_iter().filter(|(_, is_due)| contends && *is_due) {
                variants.extend(reaches.iter().map(|&reach| Variant { pattern, reach, ..alone }));
            }
        }
    }
    variants.sort_by_key(|variant| (variant.program, variant.pattern as u8, variant.is_across()));
    Ok(variants)
}

fn run_in<B: Word>(t: &Test<'_>, subject: Subject, author: Author) -> Result {
    let mut variants = variants(t, subject)?;
    variants.retain(|each| t.wanted_variant().is_none_or(|wanted| wanted == each.name()));

    let script_of = |each: &Variant| (each.program, each.pattern, each.is_across());
    for alike in variants.chunk_by(|one, other| script_of(one) == script_of(other)) {
        let (program, pattern, is_across) = script_of(&alike[0]);
        let kernel = t.kernel_of(program, "follow")?;
        // With no slot for each item, local memory does not limit the group.
        let is_compact = pattern == Pattern::Crowd
            && !SELECTIONS[program].of_sub_groups
            && !subject.expects_in_memory;
        let wanted = match pattern {
            Pattern::Alone => 61,
            // Some CPU devices run items side by side only in a group that fills their vectors.
            Pattern::Few | Pattern::OwnBits => 64,
            Pattern::Crowd if subject.is_old() => usize::MAX,
            Pattern::Crowd | Pattern::Siege => 1024,
        };
        let group =
            group_size(t, &kernel, wanted, if is_compact { 0 } else { 4 * size_of::<B>() })?;
        let span = 10 + if is_compact { 0 } else { 3 * group };
        let mut rng = t.rng(2 * pattern as u64 + u64::from(is_across));
        let script = t.parallel(|| author.write(pattern, group, span, is_across, &mut rng));
        let stage = Stage::<B>::new(t, &kernel, subject, author, &script)?;
        for variant in alike {
            if variant.memory == Memory::Variables && script.initial.len() > VARIABLE_SLOTS {
                continue;
            }
            let run = || stage.run(*variant);
            let demand = Demand::of_group(group, t.work_group_size(&kernel)?);
            t.variant(variant.name(), || match pattern.is_heavy() {
                true => t.at_limit(demand, run),
                false => run(),
            })?;
        }
        t.check_guards(&stage.objects)?;
        t.check_guards(&stage.records)?;
    }
    Ok(())
}

/// A script on the device.
struct Stage<'a, B> {
    t: &'a Test<'a>,
    kernel: &'a Kernel,
    subject: Subject,
    author: Author,
    script: &'a Script,
    initial: Host<B>,
    calls: Buffer<B>,
    records: Buffer<B>,
    objects: Buffer<B>,
}

impl<'a, B: Word> Stage<'a, B> {
    fn new(
        t: &'a Test<'a>,
        kernel: &'a Kernel,
        subject: Subject,
        author: Author,
        script: &'a Script,
    ) -> Result<Self> {
        let calls = script.calls.iter();
        let words = (calls.clone().map(|call| 2 * call.slot as u64 + u64::from(call.is_second)))
            .chain(calls.clone().map(|call| call.operand))
            .chain(calls.map(|call| call.compare));
        let initial: Vec<B> = script.initial.iter().map(|bits| B::with_bits(*bits)).collect();
        Ok(Stage {
            calls: t.input(&words.map(B::with_bits).collect::<Vec<B>>())?,
            records: t.output(4 * script.calls.len())?,
            objects: t.output(initial.len())?,
            initial: Host::of(&initial),
            t,
            kernel,
            subject,
            author,
            script,
        })
    }

    /// Follows the script, or else only copies so many slots into the variables or out of them.
    fn launch(&self, variant: Variant, objects: &dyn Argument, copied: [usize; 2]) -> Result {
        let Script { groups, group, span, ref calls, .. } = *self.script;
        let (groups, rounds) = match copied[0] + copied[1] {
            0 => (groups, calls.len() / self.script.items()),
            slots => (slots.div_ceil(group), 0),
        };
        let Variant { number, site, memory, reach, .. } = variant;
        let choices = [number, site.space as u32, memory as u32, reach as u32];
        let sizes = [rounds, span, copied[0], copied[1]].map(|size| size as u32);
        let values: Vec<Value<u32>> = choices.into_iter().chain(sizes).map(Value).collect();
        let expected = if self.subject.expects_in_memory { group } else { 0 };
        let scratch = Local((span + expected) * size_of::<B>());
        let mut arguments: Vec<&dyn Argument> = Vec::new();
        arguments.extend(values.iter().map(|value| value as &dyn Argument));
        arguments.extend([&self.calls, &self.records, objects, &scratch]);
        self.t.launch(self.kernel, &range(groups, group), &arguments).map(drop)
    }

    fn run(&self, variant: Variant) -> Result {
        let (t, slots) = (self.t, self.objects.len);
        t.poison(&self.records)?;
        let mut host_steps = Vec::new();
        let last = if matches!(variant.memory, Memory::Shared | Memory::SharedBuffer) {
            let shared =
                Shared::new(t, self.initial.values(), variant.memory == Memory::SharedBuffer)?;
            let launch =
                || self.launch(variant, &shared, [0, 0]).and_then(|()| Ok(t.queue.finish()?));
            if variant.reach > Scope::Device && variant.pattern != Pattern::OwnBits {
                let calls = &self.script.calls;
                host_steps =
                    shared.contend(self.author, &calls[..calls.len().min(HOST_CALLS)], launch)?;
            } else {
                launch()?;
            }
            shared.into_host()
        } else {
            t.queue.write_host(&self.objects.memory, &self.initial)?;
            let launches: &[[usize; 2]] = match variant.memory {
                Memory::Variables => &[[slots, 0], [0, 0], [0, slots]],
                _ => &[[0, 0]],
            };
            launches.iter().try_for_each(|copied| self.launch(variant, &self.objects, *copied))?;
            t.read_values(&self.objects)?
        };
        let Stage { subject, author, script, ref initial, .. } = *self;
        let records = t.read_values(&self.records)?;
        let outcome = Outcome { t, subject, author, script, initial, records, last, host_steps };
        match variant.rule() {
            Some(rule) => t.under(&rule, || outcome.judge(variant.pattern)),
            None => outcome.judge(variant.pattern),
        }
    }
}
