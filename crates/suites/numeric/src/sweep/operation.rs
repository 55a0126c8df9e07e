//! What a row of a table says about its operation.

use std::sync::Arc;

use harness::oracle::Type;
use harness::oracle::model::{BATCH, Column, Model, Operands, Profile, finite_only};
use harness::oracle::simd::{Simd, vectorised};
use harness::rules::general::AID;
use harness::rules::prelude::*;
use harness::{Case, Depth, Effort, Language, Requirement, Source};

use super::inputs::Plan;
use super::kernels::{self, Form, WIDTHS};
use super::symbol::Symbol;
use super::{aids, run, specials};

type ModelMaker = Box<dyn Fn(&Profile) -> Box<dyn Model> + Send + Sync>;
type Inputs = Arc<dyn Fn(Operands) -> bool + Send + Sync>;
type BatchAim = Box<dyn Fn(Simd, &mut [Column; 3]) + Send + Sync>;
type SymbolAim = Box<dyn Fn([Symbol<u64>; 3]) -> [Symbol<u64>; 3] + Send + Sync>;

pub(super) struct Aim {
    pub on_host: BatchAim,
    pub on_device: Option<SymbolAim>,
}

/// [`Operation::aim`] for a sweep of 2^26 random inputs or more, which the device makes itself. The
/// closure is compiled for `u64` and for symbols, so it may use only what every `Word` has.
macro_rules! shared_aim {
    ($operation:expr, |$words:pat_param| $operands:expr) => {
        $operation
            .aim(
                #[inline(always)]
                move |$words| $operands,
            )
            .last_aim_on_device(move |$words| $operands)
    };
}
pub(crate) use shared_aim;

pub const KHRONOS_DEMANDS: Rule = Rule {
    id: "numeric.khronos_demands",
    text: "Where the specification leaves a result open, the Khronos suite still wants the usual one.",
    section: opencl_c("opencl-numerical-compliance"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

/// A part takes seconds on a CPU device.
const PART_LEN: u64 = 1 << 27;

pub struct Operation {
    pub(super) operands: Vec<Type>,
    pub(super) results: Vec<Type>,
    pub(super) code: String,
    pub(super) preamble: &'static str,
    pub(super) forms: Vec<Form>,
    pub(super) is_scalar: [bool; 3],
    /// For each operand, its special values beyond those of its type.
    pub(super) landmarks: [Vec<u64>; 3],
    /// For each operand, what stands in for its type's special values.
    pub(super) specials: [Option<Vec<u64>>; 3],
    pub(super) aims: Vec<Aim>,
    pub(super) full_sample: u64,
    pub(super) is_swept: bool,
    pub(super) has_no_bound: bool,
    pub(super) stores_halves: bool,
    has_infinities: bool,
    pub(super) most_group_items: usize,
    pub(super) most_block_inputs: usize,
    /// What is broken if only zeros, infinities and NaNs give wrong results.
    pub(super) special_values: Option<Rule>,
    /// A rule that need not bind the device, and the inputs that it alone speaks of.
    pub(super) exception: Option<(Rule, Inputs)>,
    hidden_type: Option<Type>,
    language: Language,
    model: ModelMaker,
    source: fn(Source) -> Source,
}

impl Operation {
    /// `code` is OpenCL C statements that set `r`, and perhaps `s`, from `x`, `y` and `z`. In it, `@`
    /// stands for the width as it ends a type's name: `r = convert_int@_sat(x);`.
    ///
    /// It runs at all six widths. At quick depth it gets all special values crossed, and then every
    /// input if there are at most 2^17, or else that many random ones.
    pub fn new(
        operands: &[Type],
        results: &[Type],
        code: impl Into<String>,
        model: impl Fn(&Profile) -> Box<dyn Model> + Send + Sync + 'static,
    ) -> Operation {
        let code: String = code.into();
        Operation {
            operands: operands.into(),
            results: results.into(),
            forms: WIDTHS.map(|width| Form::new(width, &code)).into(),
            code,
            preamble: "",
            is_scalar: [false; 3],
            landmarks: Default::default(),
            specials: Default::default(),
            aims: Vec::new(),
            full_sample: 1 << 20,
            is_swept: false,
            has_no_bound: false,
            stores_halves: false,
            has_infinities: false,
            most_group_items: 1024,
            most_block_inputs: usize::MAX,
            special_values: None,
            exception: None,
            hidden_type: None,
            language: Language::C12,
            model: Box::new(model),
            source: |source| source,
        }
    }

    /// Other ways to compute the same results, instead of the six widths. The host judges the first,
    /// and of the rest all that differs from it. Constants still use the operation's own code.
    pub fn forms(mut self, forms: impl IntoIterator<Item = Form>) -> Operation {
        self.forms = forms.into_iter().collect();
        self
    }

    /// Whole lines at file scope, before the kernels. They also reach programs joined after this one.
    pub fn preamble(mut self, lines: &'static str) -> Operation {
        self.preamble = lines;
        self
    }

    /// Makes an operand a scalar beside vectors, and so drops width 1.
    pub fn scalar_operand(mut self, operand: usize) -> Operation {
        self.is_scalar[operand] = true;
        self.forms.retain(|form| form.width > 1);
        self
    }

    /// Adds special values of one operand. The first few are also tried as constants.
    pub fn landmarks(mut self, operand: usize, bits: impl IntoIterator<Item = u64>) -> Operation {
        let mask = self.operands[operand].mask();
        self.landmarks[operand].extend(bits.into_iter().map(|bits| bits & mask));
        self
    }

    /// Replaces the special values of one operand. The first few are also tried as constants.
    pub fn specials(mut self, operand: usize, bits: impl IntoIterator<Item = u64>) -> Operation {
        let mask = self.operands[operand].mask();
        self.specials[operand] = Some(bits.into_iter().map(|bits| bits & mask).collect());
        self
    }

    /// Adds a kind of hard input. Half of the random inputs are shared among these kinds.
    ///
    /// `aim` gets 64 random bits for each operand ([`mix`](super::mix) makes more), and the low bits
    /// of what it returns are used. It should be `#[inline(always)]` and free of branches.
    pub fn aim(mut self, aim: impl Fn(Operands) -> Operands + Send + Sync + 'static) -> Operation {
        let on_host = Box::new(move |simd: Simd, [x, y, z]: &mut [Column; 3]| {
            vectorised(
                simd,
                #[inline(always)]
                || {
                    for i in 0..BATCH {
                        [x[i], y[i], z[i]] = aim([x[i], y[i], z[i]]);
                    }
                },
            )
        });
        self.aims.push(Aim { on_host, on_device: None });
        self
    }

    /// For [`shared_aim`].
    pub(crate) fn last_aim_on_device(
        mut self,
        aim: impl Fn([Symbol<u64>; 3]) -> [Symbol<u64>; 3] + Send + Sync + 'static,
    ) -> Operation {
        self.aims.last_mut().expect("an aim was just added").on_device = Some(Box::new(aim));
        self
    }

    /// At full depth: every input if there are at most this many, or else this many random ones.
    pub fn full(mut self, inputs: u64) -> Operation {
        self.full_sample = inputs;
        self
    }

    /// At full depth, every input of a 32-bit operand as well as the random ones.
    pub fn swept(mut self) -> Operation {
        self.is_swept = true;
        self
    }

    /// For an operation whose first result may be anything, for some inputs or on some devices, though
    /// its behaviour is defined. It is then checked for being written, and all its constants are built.
    pub fn without_bound(mut self) -> Operation {
        self.has_no_bound = true;
        self
    }

    /// Kernels see each `half` as a `ushort`, and need no `cl_khr_fp16`.
    pub fn storing_halves(mut self) -> Operation {
        self.stores_halves = true;
        self
    }

    /// For code that computes in a type that no operand or result has.
    pub fn using(mut self, ty: Type) -> Operation {
        self.hidden_type = Some(ty);
        self
    }

    /// Infinities and NaNs are judged even on a device whose arithmetic lacks them.
    pub fn always_with_infinities(mut self) -> Operation {
        self.has_infinities = true;
        self
    }

    /// For forms that use local memory.
    pub fn most_group_items(mut self, items: usize) -> Operation {
        self.most_group_items = items;
        self
    }

    /// For forms that use constant memory.
    pub fn most_block_inputs(mut self, inputs: usize) -> Operation {
        self.most_block_inputs = inputs;
        self
    }

    /// For code whose overloads depend on the version of OpenCL C, which is otherwise 1.2.
    pub fn language(mut self, language: Language) -> Operation {
        self.language = language;
        self
    }

    /// Changes how the program is built, as with [`Source::option`].
    pub fn built(mut self, source: fn(Source) -> Source) -> Operation {
        self.source = source;
        self
    }

    pub fn special_values_under(mut self, rule: Rule) -> Operation {
        self.special_values = Some(rule);
        self
    }

    /// On a device that `rule` does not bind, a wrong result for these inputs is only a warning.
    pub fn except(
        mut self,
        rule: Rule,
        inputs: impl Fn(Operands) -> bool + Send + Sync + 'static,
    ) -> Operation {
        self.exception = Some((rule, Arc::new(inputs)));
        self
    }

    /// The programs of a family are joined, unless they are [`built`](Self::built) apart.
    #[track_caller]
    pub fn case(self, name: impl Into<String>, rule: Rule) -> Case {
        let visible = self.operands.iter().chain(&self.results).map(|ty| self.declared(*ty));
        let types = || visible.clone().chain(self.hidden_type);
        let mut requirements: Vec<Requirement> = Vec::new();
        for needed in types().filter_map(|ty| Requirement::of_type_named(ty.name())) {
            requirements.extend(Some(needed).filter(|needed| !requirements.contains(needed)));
        }
        let has_halves = types().any(|ty| ty == Type::Half);
        let [smoke, quick, full] =
            [Depth::Smoke, Depth::Quick, Depth::Full].map(|it| self.effort(it));

        let (name, operation): (String, _) = (name.into(), Arc::new(self));
        #[cfg(test)]
        super::soundness::MADE.with_borrow_mut(|made| made.push((name.clone(), operation.clone())));
        let written = operation.clone();
        let source =
            Source::generated(move || kernels::program(&written)).language(operation.language);
        let source = if has_halves { source.extension("cl_khr_fp16") } else { source };
        let source = (operation.source)(source);
        let exception = operation.exception.as_ref().map(|exception| exception.0);
        let other_rules = [operation.special_values, exception, Some(KHRONOS_DEMANDS), Some(AID)];
        let (about, call) = (operation.about(), name.split('.').nth(1).map(String::from));
        Case::new(name, rule, move |t| run::run(t, &operation))
            .also(other_rules.into_iter().flatten())
            .about(about)
            .call(call.unwrap_or_default())
            .requires(requirements)
            .program(source)
            .program(aids::source())
            .efforts(quick, full)
            .smoke_effort(smoke)
    }

    fn about(&self) -> String {
        let types: Vec<&str> = self.operands.iter().map(|ty| ty.name()).collect();
        let code = match self.code.len() {
            ..100 => format!("`{}`", self.code.replace('@', "").replace('\n', " ")),
            _ => "several expressions".into(),
        };
        format!(
            "Computes {code} on {} in {} kernels, for special values, constants and random inputs.",
            types.join(", "),
            self.forms.len()
        )
    }

    fn effort(&self, depth: Depth) -> Effort {
        let inputs = Plan::of(self, depth).len();
        let threaded = inputs > 1 << 23;
        Effort {
            seconds: 0.1 + (inputs * (self.forms.len() * self.bytes()) as u64) as f64 * 2e-10,
            memory_mib: if threaded { 1536 } else { 256 },
            threaded,
            inputs,
            parts: ((inputs + PART_LEN / 2) / PART_LEN).max(1) as u32,
            grain: BATCH as u64,
            ..Effort::SMALL
        }
    }

    /// Of one input and its results.
    pub(super) fn bytes(&self) -> usize {
        self.operands.iter().chain(&self.results).map(|ty| ty.bytes()).sum()
    }

    /// The type that kernels use for `ty`.
    pub(super) fn declared(&self, ty: Type) -> Type {
        if self.stores_halves && ty == Type::Half { Type::Ushort } else { ty }
    }

    pub(super) fn model(&self, profile: &Profile) -> Box<dyn Model> {
        let lacks =
            |ty: Type| !self.has_infinities && profile.of(self.declared(ty)).lacks_infinity_and_nan;
        finite_only((self.model)(profile), &self.operands, &self.results, lacks)
    }

    /// The special values of an operand's type, unless they were replaced.
    pub(super) fn usual_specials(&self, operand: usize) -> &[u64] {
        let usual = if self.operands.len() == 1 { specials::many } else { specials::some };
        self.specials[operand].as_deref().unwrap_or_else(|| usual(self.operands[operand]))
    }

    /// Those that are crossed with the other operands'. The most telling stand first.
    pub(super) fn crossed_specials(&self, operand: usize, depth: Depth) -> Vec<u64> {
        let most =
            if depth == Depth::Smoke { [256, 24, 8][self.operands.len() - 1] } else { usize::MAX };
        let usual = self.usual_specials(operand).iter().take(most);
        usual.chain(self.landmarks[operand].iter().take(most / 4)).copied().collect()
    }
}
