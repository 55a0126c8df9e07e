//! One call of a built-in: how it is written, what it is tried with, and what it must return.

use harness::oracle::collective::Form;
use harness::oracle::{Allowed, Scalar};
use harness::rules::Rule;

use super::arithmetic::{self, Operator};
use super::ballot::{self, Ballot};
use super::layout::Layout;
use super::moves::{self, Move};
use super::votes;
use crate::common::collective::Truth;
use crate::common::operands::Operands;

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Combine(Form, Operator),
    /// A bitwise operator, on predicates.
    Logical(Form, Operator, Truth),
    Move(Move),
    AllEqual,
    Elect,
    Ballot(Ballot),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub builtin: String,
    pub effect: Effect,
    /// Of the operand and the result.
    pub width: usize,
    pub cluster: Option<usize>,
    /// A literal in place of a move's second argument, or of any other call's operand.
    pub constant: Option<i32>,
    /// Whether the kernel loads that constant, in place of having it as a literal.
    pub is_loaded: bool,
    /// Whether it is spared NaNs and zeros of both signs.
    pub is_ordinary: bool,
    /// Whether some work-items of a shuffle pass an index beyond the sub-group.
    pub has_wild_indices: bool,
    /// Its own rule, where it judges a result that the specification leaves undefined.
    pub rule: Option<Rule>,
}

/// The work-items of one sub-group that make a call together.
pub struct Party<'a> {
    /// Their sub-group local IDs, rising.
    pub lanes: &'a [usize],
    pub size: usize,
    pub max: usize,
}

/// A party's call. Each work-item has [`Call::operand_len`] operands and [`Call::width`] results.
pub struct Trial<T> {
    pub operands: Vec<T>,
    /// The second argument of each work-item; empty if there is none.
    pub arguments: Vec<u32>,
    /// `None` where the result is undefined.
    pub results: Vec<Option<T>>,
}

impl<T> Trial<T> {
    pub fn of(operands: Vec<T>, results: Vec<Option<T>>) -> Self {
        Trial { operands, arguments: Vec::new(), results }
    }
}

impl Call {
    pub fn new(builtin: impl Into<String>, effect: Effect) -> Call {
        let width = if matches!(effect, Effect::Ballot(_)) { 4 } else { 1 };
        Call {
            builtin: builtin.into(),
            effect,
            width,
            cluster: None,
            constant: None,
            is_loaded: false,
            is_ordinary: false,
            has_wild_indices: false,
            rule: None,
        }
    }

    /// Whether it has the operand `y` too: the `next` or `previous` of one of Intel's shuffles.
    pub fn has_two_sources(&self) -> bool {
        matches!(self.effect, Effect::Move(Move::UpFromTwo | Move::DownFromTwo))
    }

    /// The values of `x`, and then any of `y`.
    pub fn operand_len(&self) -> usize {
        if self.has_two_sources() { 2 * self.width } else { self.width }
    }

    /// Itself, and again with each of these literals.
    pub fn and_constants(self, constants: &[i32]) -> Vec<Call> {
        let constants = [None].into_iter().chain(constants.iter().copied().map(Some));
        constants.map(|constant| Call { constant, ..self.clone() }).collect()
    }

    /// Itself with one value, which every work-item loads.
    pub fn loading(&self, value: i32, rule: Option<Rule>) -> Call {
        Call { constant: Some(value), is_loaded: true, rule, ..self.clone() }
    }

    /// Itself for each size of cluster.
    pub fn clustered(self) -> Vec<Call> {
        (0..8).map(|power| Call { cluster: Some(1 << power), ..self.clone() }).collect()
    }

    /// One word, for the name of a variant.
    pub fn label(&self) -> String {
        let mut label = self.builtin.replace("sub_group_", "");
        label.extend((self.width > 1).then(|| format!("-width{}", self.width)));
        label.extend(self.cluster.map(|size| format!("-cluster{size}")));
        let kind = if self.is_loaded { "loaded" } else { "constant" };
        label.extend(self.constant.map(|value| format!("-{kind}{value}")));
        label.extend(self.is_ordinary.then_some("-ordinary"));
        label
    }

    /// In OpenCL C, of the operand `x`, whose type is `type_name`, and of `argument`.
    pub fn expression(&self, type_name: &str) -> String {
        let literal = self.constant.filter(|_| !self.is_loaded);
        let literal_or = |name: &str| literal.map_or(name.into(), |value| value.to_string());
        let operand = literal.map_or("x".into(), |value| format!("({type_name})({value})"));
        let mut arguments = match self.effect {
            Effect::Elect | Effect::Ballot(Ballot::Mask(_)) => vec![],
            Effect::Move(Move::First) => vec!["x".into()],
            Effect::Move(Move::Rotate) => vec!["x".into(), literal_or("as_int(argument)")],
            Effect::Move(Move::UpFromTwo) => vec!["y".into(), "x".into(), literal_or("argument")],
            Effect::Move(Move::DownFromTwo) => vec!["x".into(), "y".into(), literal_or("argument")],
            Effect::Move(_) => vec!["x".into(), literal_or("argument")],
            Effect::Ballot(Ballot::Cast(_)) => vec![literal_or("as_int(x.s0)")],
            Effect::Ballot(Ballot::Extract) => vec![operand, "argument".into()],
            _ => vec![operand],
        };
        arguments.extend(self.cluster.map(|size| size.to_string()));
        let call = format!("{}({})", self.builtin, arguments.join(", "));
        match self.effect {
            // Any non-zero result is true. So is the poison, so the kernel makes it 1.
            Effect::Logical(..)
            | Effect::AllEqual
            | Effect::Elect
            | Effect::Ballot(Ballot::Inverse | Ballot::Extract) => format!("{call} != 0"),
            _ => call,
        }
    }

    /// Whether its result, or whether it is defined, depends on `get_max_sub_group_size`.
    pub fn depends_on_max(&self) -> bool {
        self.cluster.is_some()
            || self.has_two_sources()
            || matches!(self.effect, Effect::Ballot(_) | Effect::Move(Move::Rotate))
    }

    /// Whether the call is defined in every sub-group of a launch.
    pub fn is_defined(&self, layout: &Layout<'_>) -> bool {
        match (self.effect, self.constant) {
            (Effect::Ballot(_), _) => layout.max <= ballot::BITS,
            (Effect::Move(Move::Broadcast), Some(lane)) => {
                layout.sub_groups.iter().all(|sub_group| sub_group.items.len() > lane as usize)
            }
            _ => self.cluster.is_none_or(|size| size <= layout.max),
        }
    }

    /// How many trials in a row single out each work-item of a sub-group of `size`.
    pub fn trials_for_each_lane(&self, size: usize) -> usize {
        match (self.effect, self.cluster, self.constant) {
            (Effect::Logical(..) | Effect::Ballot(Ballot::Cast(_)), None, None) => {
                votes::PREDICATE_PATTERNS * size
            }
            (Effect::Move(Move::Broadcast), None, None) => size,
            _ => 0,
        }
    }

    /// Trial number `n`, of which there is always another.
    pub fn trial<T: Scalar>(&self, n: usize, party: &Party<'_>, of: &mut Operands<'_>) -> Trial<T> {
        match self.effect {
            Effect::Combine(form, operator) => self.by_cluster(party, of, |of| {
                arithmetic::trial(form, operator, self.constant, n, of)
            }),
            Effect::Logical(form, operator, truth) => self.by_cluster(party, of, |of| {
                votes::logical(form, operator, truth, self.constant, n, of)
            }),
            Effect::Move(kind) => moves::trial(kind, self, n, party, of),
            Effect::AllEqual => votes::all_equal(self.constant, self.is_ordinary, n, of),
            Effect::Elect => votes::elect(party),
            Effect::Ballot(function) => {
                // Under a rule of its own, the bits up to the greatest size count as the sub-group's.
                let size = if self.rule.is_some() { party.max } else { party.size };
                ballot::trial(function, self.constant, n, &Party { size, ..*party }, of)
            }
        }
    }

    fn by_cluster<T>(
        &self,
        party: &Party<'_>,
        of: &mut Operands<'_>,
        trial: impl Fn(&mut Operands<'_>) -> Trial<T>,
    ) -> Trial<T> {
        let size = self.cluster.unwrap_or(party.size);
        let mut whole = Trial::of(Vec::new(), Vec::new());
        for cluster in party.lanes.chunk_by(|a, b| a / size == b / size) {
            of.count = cluster.len();
            let Trial { operands, results, .. } = trial(of);
            whole.operands.extend(operands);
            whole.results.extend(results);
        }
        whole
    }

    /// The operand of an inactive work-item, which would show if it were taken in.
    pub fn inactive_operand<T: Scalar>(&self) -> T {
        match self.effect {
            Effect::Combine(_, operator) | Effect::Logical(_, operator, _) => {
                operator.inactive_operand()
            }
            _ => T::from_integer(101),
        }
    }

    /// A move keeps the sign of a zero. In arithmetic it depends on the order, which is free.
    pub fn allowed<T: Scalar>(&self, result: T) -> Allowed<T> {
        match self.effect {
            Effect::Combine(..) => Allowed::equal_to(result),
            _ => Allowed::exactly(result),
        }
    }
}
