//! The host's side of a sweep: what judging has found, and how it is told.

use std::collections::{BTreeMap, BTreeSet};

use harness::cl::{POISON, View};
use harness::oracle::model::{self, Flaw, Judge, Results, Sighting, Span, Tally, Worst};
use harness::oracle::{Allowed, Scalar, Type, with_scalar};
use harness::rules::{Rule, Symptom};
use harness::{FailedCheck, Result, Test, WorstError};
use rayon::prelude::*;

use super::inputs::Stretch;
use super::judging::{self, Fetched, Operands, results};
use super::kernels::{OPERAND_NAMES, RESULT_NAMES};
use super::variant::Variant;
use super::{KHRONOS_DEMANDS, Operation, constants};

const MOST_SHOWN: usize = 4;

const _: () = assert!(Flaw::POISON == POISON);

/// The wrong results that share a flaw, and whether their operands are special.
#[derive(Default)]
struct Kind {
    count: u64,
    /// As a failure names its inputs.
    classes: BTreeSet<String>,
}

pub struct Findings<'a> {
    operation: &'a Operation,
    pub judge: Judge<'a>,
    tally: Tally,
    shown: Vec<String>,
    first_variant: Option<Variant>,
    /// Those of ordinary operands come first.
    kinds: BTreeMap<(bool, Flaw), Kind>,
    /// The first result that is allowed but unusual, and the rule that speaks against it.
    remark: Option<(Rule, String)>,
}

fn loaded(fetched: &Fetched<'_>) -> Vec<String> {
    fetched.widths.iter().map(|width| format!("width={width} operands=loaded")).collect()
}

impl<'a> Findings<'a> {
    pub fn new(operation: &'a Operation, judge: Judge<'a>) -> Self {
        Findings {
            operation,
            judge,
            tally: Tally::default(),
            shown: Vec::new(),
            first_variant: None,
            kinds: BTreeMap::new(),
            remark: None,
        }
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// Whether it would take too long to count the wrong results to the end.
    pub fn gave_up(&self) -> bool {
        self.tally.gave_up
    }

    pub fn judge(
        &self,
        t: &Test<'_>,
        len: usize,
        operands: &Operands<'_>,
        fetched: &[Fetched<'_>],
    ) -> Tally {
        let forms: Vec<Results<'_>> = fetched
            .iter()
            .enumerate()
            .map(|(form, fetched)| results(form, fetched.times, &fetched.views))
            .collect();
        t.parallel(|| judging::tally(self.judge, &self.tally.worst, len, operands, &forms))
    }

    /// Takes in the tally of a block, and describes its first wrong results.
    pub fn enter(&mut self, t: &Test<'_>, block: &Stretch, fetched: &[Fetched<'_>], tally: Tally) {
        for (class, count) in &tally.wrong_classes {
            let alike = fetched.iter().enumerate().filter(|(form, _)| class.forms >> form & 1 == 1);
            let forms: Vec<String> = alike.flat_map(|(_, fetched)| loaded(fetched)).collect();
            self.classify(&forms, class.is_special, class.flaw, *count);
        }
        self.enter_with(t, tally, |sighting| {
            let (Fetched { form, views, .. }, place) = (&fetched[sighting.form], sighting.place);
            let label =
                if form.label.is_empty() { String::new() } else { format!(" ({})", form.label) };
            let site = format!("at width {} in lane {}{label}", form.width, place % form.width);
            (site, Variant::round(form.name(), block, place), views)
        });
    }

    pub fn judge_constants(
        &mut self,
        t: &Test<'_>,
        len: usize,
        operands: &Operands<'_>,
        views: Vec<View<'_, u8>>,
        describe: &dyn Fn(usize) -> String,
    ) {
        let forms = [results(0, 1, &views)];
        let tally =
            t.parallel(|| judging::tally(self.judge, &self.tally.worst, len, operands, &forms));
        // The Khronos suite has no constants, and so demands nothing more of them.
        let tally = match self.operation.exception {
            Some(_) => tally,
            None => Tally { unusual: 0, first_unusual: None, ..tally },
        };
        for (class, count) in &tally.wrong_classes {
            self.classify(&["operands=constant".into()], class.is_special, class.flaw, *count);
        }
        let variant = Variant { form: Some(constants::NAME.into()), inputs: None };
        self.enter_with(t, tally, |sighting| (describe(sighting.place), variant.clone(), &views));
    }

    fn exception_for(&self, sighting: &Sighting) -> Option<Rule> {
        let (rule, inputs) = self.operation.exception.as_ref()?;
        inputs(sighting.operands).then_some(*rule)
    }

    fn classify(&mut self, forms: &[String], is_special: bool, flaw: Flaw, count: u64) {
        let values = if is_special { "special" } else { "ordinary" };
        let kind = self.kinds.entry((is_special, flaw)).or_default();
        kind.classes.extend(forms.iter().map(|form| format!("{form} values={values}")));
        kind.count += count;
    }

    fn enter_with<'v>(
        &mut self,
        t: &Test<'_>,
        tally: Tally,
        locate: impl Fn(&Sighting) -> (String, Variant, &'v [View<'v, u8>]),
    ) {
        let (model, types) = (self.judge.model, self.judge.results);
        for sighting in tally.first_wrong.iter().take(MOST_SHOWN - self.shown.len()) {
            let (site, variant, views) = locate(sighting);
            let (answer, input) = t
                .parallel(|| (model.answer(sighting.operands), self.show(sighting.operands, true)));
            let (result, spans) =
                answer.objection(types, sighting.results).expect("it was judged wrong");
            let what = format!("{} for {input}, {site}", RESULT_NAMES[result]);
            let line = with_scalar!(types[result], T => {
                let allowed = spans.into_iter().map(Span::typed::<T>).reduce(Allowed::or);
                let found = views[result].cast::<T>().slice(sighting.place..sighting.place + 1);
                t.wrong(what, found, &allowed.expect("an objection has a span"))
            });
            // An absolute bound is a meaningless number of ulps near zero.
            let error =
                answer.measures[result].filter(|measure| measure.bound < 1e6).map(|measure| {
                    let ulps = t.parallel(|| measure.ruler.error(sighting.results[result]));
                    let error = match ulps {
                        ..1e6 => format!("{ulps:.3}"),
                        ..1e30 => format!("{ulps:.1e}"),
                        _ => "over 1e30".into(),
                    };
                    format!(", an error of {error} ulp where {} are allowed", measure.bound as f32)
                });
            self.shown.push(line + &error.unwrap_or_default());
            self.first_variant.get_or_insert(variant);
        }
        if let Some(sighting) = tally.first_unusual.filter(|_| self.remark.is_none()) {
            let site = locate(&sighting).0;
            let exception = self.exception_for(&sighting);
            let remark = t.parallel(|| {
                let span = model.answer(sighting.operands).customary.expect("it was found unusual");
                let wanted = with_scalar!(types[0], T => span.typed::<T>().to_string());
                let (input, found) =
                    (self.show(sighting.operands, true), types[0].show(sighting.results[0]));
                format!("for {input}, {site}: expected {wanted}, found {found}")
            });
            self.remark = Some((exception.unwrap_or(KHRONOS_DEMANDS), remark));
        }
        t.checked(tally.checks);
        self.tally = std::mem::take(&mut self.tally).merge(tally);
        self.tally.gave_up |= self.tally.wrong >= harness::rules::Failure::MOST_WRONG;
    }

    /// Even where any value is allowed, one must be written. A few may be the poison by chance.
    pub fn check_written(&mut self, t: &Test<'_>, block: &Stretch, fetched: &Fetched<'_>) {
        let (Fetched { form, views, times, .. }, len) = (fetched, block.len());
        with_scalar!(self.judge.results[0].unsigned(), T => {
            let (poison, found) = (u64::from_ne_bytes([POISON; 8]), views[0].cast::<T>());
            let (values, is_poison) = (&found.values()[..len], |value: &T| *value == T::with_bits(poison));
            let count = |piece: &[T]| piece.iter().filter(|value| is_poison(value)).count();
            let unwritten: usize = t.parallel(|| values.par_chunks(1 << 16).map(count).sum());
            t.checked(*times);
            self.tally.checks += times;
            if unwritten <= 8 + len / 8192 {
                return;
            }
            self.tally.wrong += unwritten as u64 * times;
            self.classify(&loaded(fetched), false, Flaw::Poison, unwritten as u64 * times);
            if self.shown.is_empty() {
                let place = values.iter().position(is_poison).expect("they were counted");
                let (below, above) = (T::with_bits(poison - 1), T::with_bits(poison + 1));
                let written = Allowed::between(T::LEAST, below).or(Allowed::between(above, T::GREATEST));
                let what = format!("the bits of r at width {} in lane {}", form.width, place % form.width);
                self.shown.push(t.wrong(what, found.slice(place..place + 1), &written));
                self.first_variant = Some(Variant { form: Some(form.name()), inputs: Some(block.clone()) });
            }
        })
    }

    fn show(&self, operands: model::Operands, with_bits: bool) -> String {
        let show = |((ty, bits), name): ((&Type, u64), &str)| match with_bits
            && ty.is_float()
            && ty.is_finite(bits)
        {
            true => format!("{name} = {}, bits {bits:#x}", ty.show(bits)),
            false => format!("{name} = {}", ty.show(bits)),
        };
        let shown: Vec<String> =
            self.judge.operands.iter().zip(operands).zip(OPERAND_NAMES).map(show).collect();
        shown.join(" and ")
    }

    /// The filter chose the worst result of each range; the exact path measures it.
    fn worst_error(&self) -> Option<WorstError> {
        let measure = |(range, worst): (usize, &Worst)| {
            let answer = (worst.share > 0.0).then(|| self.judge.model.answer(worst.operands))?;
            let (ulps, bound) = answer.error(worst.results)?;
            (ulps as f32).is_finite().then_some((range as u16, worst.operands, ulps, bound))
        };
        let ranges: Vec<(u16, model::Operands, f64, f64)> =
            self.tally.worst.par_iter().enumerate().filter_map(measure).collect();
        let &(_, operands, ulps, bound) =
            ranges.iter().rev().max_by(|a, b| (a.2 / a.3).total_cmp(&(b.2 / b.3)))?;
        let point = |&(range, operands, ulps, bound): &(u16, model::Operands, f64, f64)| {
            let first = self.judge.operands[0].value(operands[0]);
            let bound = (bound as f32).min(f32::MAX);
            first.is_finite().then_some((range, first, ulps as f32, bound))
        };
        let input = self.show(operands, false);
        Some(WorstError { ulps, input, bound, ranges: ranges.iter().filter_map(point).collect() })
    }

    pub fn conclude(self, t: &Test<'_>) -> Result {
        if let Some(worst) = t.parallel(|| self.worst_error()) {
            t.worst_error(worst);
        }
        let code = self.operation.code.replace('@', "");
        let exceptions = self.tally.first_wrong.iter().map(|sighting| self.exception_for(sighting));
        let exception = exceptions.reduce(Option::and).flatten();
        if let Some((rule, remark)) = self.remark {
            t.broke(
                &rule,
                format!("unusual results of `{code}`: {} results\n{remark}", self.tally.unusual),
            );
        }
        let Some(variant) = self.first_variant else { return Ok(()) };
        let (count, least) = (self.tally.wrong, if self.tally.gave_up { "at least " } else { "" });
        let (checks, shown) = (self.tally.checks.max(count), self.shown.join("\n"));
        let message =
            format!("wrong results of `{code}`: {least}{count} of {checks} results\n{shown}");
        let is_all_special = self.kinds.keys().all(|(is_special, _)| *is_special);
        let special_rule = exception.filter(|_| is_all_special).or(self.operation.special_values);
        let mut checks = self.kinds.into_iter().map(|((is_special, flaw), kind)| {
            let symptom = match flaw {
                Flaw::Value => Symptom::WrongValue,
                Flaw::Poison => Symptom::NotWritten,
                Flaw::SignOfZero => Symptom::SignOfZero,
            };
            FailedCheck {
                rule: special_rule.filter(|_| is_special),
                inputs: kind.classes.into_iter().collect(),
                wrong: Some(kind.count),
                ..FailedCheck::new(symptom, &message)
            }
        });
        let first = checks.next().expect("a wrong result has a kind");
        let check = FailedCheck { others: checks.collect(), ..first };
        Err(t.blame_variant(variant, check.into()))
    }
}
