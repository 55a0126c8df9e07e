//! What a kernel has its work-items report, and what each must say.

use harness::Source;

use crate::common::shapes::Group;

/// One work-item of a launch. Dimensions that the launch lacks have a size of one.
pub struct Item<'a> {
    pub dimensions: usize,
    pub global: [usize; 3],
    pub offset: [usize; 3],
    /// The size of a whole group.
    pub whole: [usize; 3],
    pub group: &'a Group,
    /// Of the places of the group's work-items.
    pub sum: u32,
    /// Its linear ID in the group.
    pub rank: usize,
    pub local_id: [usize; 3],
}

/// A function of a dimension: its name, what it gives outside the launch's, and inside them.
#[derive(Clone, Copy)]
struct Function(&'static str, usize, fn(&Item<'_>, usize) -> usize);

const FUNCTIONS: [Function; 7] = [
    Function("get_global_size", 1, |item, d| item.global[d]),
    Function("get_global_id", 0, |item, d| {
        item.offset[d] + item.group.id[d] * item.whole[d] + item.local_id[d]
    }),
    Function("get_local_size", 1, |item, d| item.group.size[d]),
    Function("get_local_id", 0, |item, d| item.local_id[d]),
    Function("get_num_groups", 1, |item, d| item.global[d].div_ceil(item.whole[d])),
    Function("get_group_id", 0, |item, d| item.group.id[d]),
    Function("get_global_offset", 0, |item, d| item.offset[d]),
];

const ENQUEUED_SIZE: Function = Function("get_enqueued_local_size", 1, |item, d| item.whole[d]);

/// The kernel's `indices`. Past the dimensions are some that a narrowed, masked or signed index
/// would turn back into one.
pub const INDICES: [u32; 9] = [0, 1, 2, 3, 4, 257, 65_536, 1 << 31, u32::MAX];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Work {
    /// Every function, in the launch's dimensions.
    Functions,
    /// Every function of a dimension, in all others.
    OutOfRange {
        is_loaded: bool,
        /// Only up to the index 4.
        is_near: bool,
    },
    Barriers,
    Atomics,
}

type Answer = Box<dyn Fn(&Item<'_>) -> Option<usize>>;

/// One answer of each work-item.
pub struct Column {
    /// For a function, the call.
    pub text: String,
    pub answer: Answer,
}

fn column(text: &str, answer: fn(&Item<'_>) -> usize) -> Column {
    Column { text: text.into(), answer: Box::new(move |item| Some(answer(item))) }
}

impl Function {
    /// Judged only where `index` lies on the wanted side of the launch's dimensions.
    fn column(self, position: usize, is_loaded: bool, is_inside: bool) -> Column {
        let (Function(name, outside, inside), index) = (self, INDICES[position]);
        let text = match is_loaded {
            true => format!("{name}(indices[{position}] /* {index} */)"),
            false => format!("{name}({index}u)"),
        };
        let answer = move |item: &Item<'_>| match (index as usize) < item.dimensions {
            true => is_inside.then(|| inside(item, index as usize)),
            false => (!is_inside).then_some(outside),
        };
        Column { text, answer: Box::new(answer) }
    }
}

impl Work {
    pub fn has_few_answers(self) -> bool {
        matches!(self, Work::Barriers | Work::Atomics)
    }

    /// Those after the size of a whole group.
    pub fn columns(self, is_c20: bool) -> Vec<Column> {
        let functions = FUNCTIONS.into_iter().chain(is_c20.then_some(ENQUEUED_SIZE));
        match self {
            Work::Functions => {
                let mut columns = vec![column("get_work_dim()", |item| item.dimensions)];
                for function in functions {
                    for is_loaded in [false, true] {
                        columns.extend((0..3).map(|d| function.column(d, is_loaded, true)));
                    }
                }
                if is_c20 {
                    columns
                        .push(column("get_global_linear_id()", |item| item.group.items[item.rank]));
                    columns.push(column("get_local_linear_id()", |item| item.rank));
                }
                columns
            }
            Work::OutOfRange { is_loaded, is_near } => {
                let end = if is_near { 5 } else { INDICES.len() };
                let columns = |function: Function| {
                    (1..end).map(move |at| function.column(at, is_loaded, false))
                };
                let dimensions = column("get_work_dim()", |item| item.dimensions);
                functions.flat_map(columns).chain([dimensions]).collect()
            }
            Work::Barriers => vec![
                column("what the next work-item left in local memory", |item| {
                    item.group.items[(item.rank + 1) % item.group.items.len()] & 0xffff
                }),
                column("what the opposite work-item left in global memory", |item| {
                    item.group.items[item.group.items.len() - 1 - item.rank] + 1
                }),
            ],
            Work::Atomics => vec![
                column("the group's count by local atomic_inc", |item| item.group.items.len()),
                column("the group's sum by local atomic_add", |item| item.sum as usize),
            ],
        }
    }

    /// What the kernel leaves in its `words`, which start as zeros, if it uses them.
    pub fn words(self, items: usize) -> Option<Vec<u32>> {
        let last = match self {
            Work::Barriers => 0,
            Work::Atomics => items as u32,
            Work::Functions | Work::OutOfRange { .. } => return None,
        };
        Some((1..=items as u32).chain([last]).collect())
    }

    pub fn source(self, is_c20: bool) -> Source {
        let columns = self.columns(is_c20);
        let source = Source::new(include_str!("probe.cl"))
            .define("COLUMNS", 3 + columns.len())
            .define("WHOLE_GROUP_SIZE", if is_c20 { ENQUEUED_SIZE.0 } else { "get_local_size" });
        match self {
            Work::Barriers => source.define("BARRIERS", 1),
            Work::Atomics => source.define("ATOMICS", 1),
            Work::Functions | Work::OutOfRange { .. } => {
                let ask = |column: &Column| format!("\\\n    *out++ = {};", column.text);
                source.define("QUESTIONS", columns.iter().map(ask).collect::<String>())
            }
        }
    }
}
