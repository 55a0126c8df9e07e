//! Reads, with a sampler or without.

use std::cell::Cell;

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{self, Info, View, create, named, trace};
use harness::oracle::Scalar;
use harness::rules::prelude::*;
use harness::{Argument, Depth, Result, Stop, Test, Value};
use pixels::sampler::*;
use pixels::{Colour, Encoding, Region, Texels};

use super::programs::{kernel_for, range_for};
use super::setting::{Plan, Setting, Shape};
use super::subject::{Level, Subject};
use crate::judge::shown;
use crate::pictures::{self, Shown, Source};

pub const NEAREST: Rule = Rule {
    id: "image.sample_nearest",
    text: "A nearest read gives the texel or border colour that the addressing mode and the \
        layer select, converted as its data type says.",
    section: opencl_c("addressing-and-filter-modes"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const LINEAR: Rule = Rule {
    id: "image.sample_linear",
    text: "A linear read gives a blend of the texels or border colours next to its coordinate, \
        in the layer that it selects.",
    section: opencl_c("addressing-and-filter-modes"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

pub const FETCH: Rule = Rule {
    id: "image.fetch",
    text: "A read without a sampler gives the texel at its coordinate, converted as its data \
        type says.",
    section: opencl_c("built-in-image-sampler-less-read-functions"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const MISSING_ALPHA: Rule = Rule {
    id: "image.missing_alpha",
    text: "A format without alpha reads with an alpha of 1, and so does its border unless its \
        order ends in x.",
    section: opencl_c(
        "mapping-image-channels-to-color-values-returned-by-read_image-and-color-values-passed-to-write_image-to-image-channels",
    ),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const PRECISE: Rule = Rule {
    id: "image.read_precision",
    text: "A normalized coordinate is right to 0.1 of a texel (for integers, exactly, unless on a \
        GPU), a linear read to 1/128 of its largest texel, and a packed channel to 4 ulp.",
    section: opencl_c("addressing-and-filter-modes"),
    binds: Binds::Never,
    harm: Harm::Detail,
    khronos: Khronos::Only,
};

/// Khronos's suite has no `read_imageh`.
const PRECISE_HALVES: Rule =
    Rule { id: "image.read_precision_half", khronos: Khronos::Not, ..PRECISE };

fn precision_rule(plan: Plan) -> Rule {
    if plan.is_half { PRECISE_HALVES } else { PRECISE }
}

/// The alpha of a format without one is a constant, on which sizes, pitches and values do not bear.
fn alpha_rule(plan: Plan) -> Option<Rule> {
    let is_incidental = [Setting::Large, Setting::Largest, Setting::Pitched, Setting::Sweep]
        .contains(&plan.setting);
    (!is_incidental).then_some(MISSING_ALPHA)
}

/// Those that [`reads`] checks beside a case's first.
pub fn other_rules(plan: Plan) -> Vec<Rule> {
    alpha_rule(plan).into_iter().chain([precision_rule(plan)]).collect()
}

/// Launches share their buffers until these hold so many results.
const BATCH: usize = 1 << 16;

pub fn new_sampler(t: &Test<'_>, sampler: Sampler) -> Result<cl::Sampler> {
    sampler_for(t, sampler, false)
}

/// Levels are filtered as texels are. Reads ask only for whole levels, on which both filters agree.
fn sampler_for(t: &Test<'_>, sampler: Sampler, has_levels: bool) -> Result<cl::Sampler> {
    let is_normalized = sampler.coordinates == Coordinates::Normalized;
    let addressing: Named<cl_addressing_mode> = match sampler.addressing {
        Addressing::None => named!(CL_ADDRESS_NONE),
        Addressing::ClampToEdge => named!(CL_ADDRESS_CLAMP_TO_EDGE),
        Addressing::Clamp => named!(CL_ADDRESS_CLAMP),
        Addressing::Repeat => named!(CL_ADDRESS_REPEAT),
        Addressing::MirroredRepeat => named!(CL_ADDRESS_MIRRORED_REPEAT),
    };
    let filter: Named<cl_filter_mode> = match sampler.filter {
        Filter::Nearest => named!(CL_FILTER_NEAREST),
        Filter::Linear => named!(CL_FILTER_LINEAR),
    };
    if has_levels {
        let properties: [cl_sampler_properties; 9] = [
            CL_SAMPLER_NORMALIZED_COORDS.into(),
            is_normalized.into(),
            CL_SAMPLER_ADDRESSING_MODE.into(),
            addressing.value.into(),
            CL_SAMPLER_FILTER_MODE.into(),
            filter.value.into(),
            CL_SAMPLER_MIP_FILTER_MODE_KHR,
            filter.value.into(),
            0,
        ];
        // SAFETY: the list ends with a zero.
        return Ok(unsafe { create!(clCreateSamplerWithProperties(t.context, &properties[..])) }?);
    }
    Ok(t.context.sampler(is_normalized, addressing, filter)?)
}

/// Without a filter, the reads have no sampler.
pub fn reads(t: &Test<'_>, plan: Plan, filter: Option<Filter>) -> Result {
    let samplers = filter.map_or(Ok(vec![Sampler::ABSENT]), |filter| samplers(t, plan, filter))?;
    let has_no_drift = plan.data_type.encoding.is_integer() && !is_gpu(t)?;
    let precision =
        Precision { is_half: plan.is_half, is_embedded: t.is_embedded()?, has_no_drift };
    let holds_floats = matches!(plan.data_type.encoding, Encoding::Half | Encoding::Float);
    if precision.is_embedded && holds_floats && filter == Some(Filter::Linear) {
        return Err(Stop::Skip("an embedded device need not filter floats".into()));
    }
    plan.each_shape(t, |shape| {
        let (format, mut rng) = (shape.format, t.rng(0));
        let subject = Subject::new(t, plan, shape, |count| match filter {
            _ if plan.setting == Setting::Sweep => contents::every_value(format, &mut rng),
            Some(Filter::Linear) => contents::blendable(format, count, &mut rng),
            _ => Texels::random(format, [count, 1, 1], &mut rng),
        })?;
        subject.levels.iter().try_for_each(|level| {
            let surface = Surface::new(&level.period, level.geometry, precision);
            let reader = Reader {
                t,
                plan,
                shape,
                subject: &subject,
                level,
                surface: &surface,
                has_sampler: filter.is_some(),
                was_imprecise: Cell::new(false),
                had_wrong_alpha: Cell::new(false),
            };
            reader.read_all(&samplers)
        })
    })
}

fn is_gpu(t: &Test<'_>) -> Result<bool> {
    let bits: cl_device_type = trace::unless_at_fault(|| t.device.get(named!(CL_DEVICE_TYPE)))?;
    Ok(bits & CL_DEVICE_TYPE_GPU != 0)
}

fn samplers(t: &Test<'_>, plan: Plan, filter: Filter) -> Result<Vec<Sampler>> {
    let is_raw = matches!(plan.data_type.storage, pixels::table::Storage::Raw { .. });
    let suits = |sampler: &Sampler| match plan.setting {
        Setting::Mipmapped => sampler.coordinates == Coordinates::Normalized,
        Setting::Sweep | Setting::Large | Setting::Powers => {
            (sampler.coordinates, sampler.addressing)
                == (Coordinates::Integer, Addressing::ClampToEdge)
        }
        _ => !is_raw || sampler.coordinates != Coordinates::Normalized,
    };
    let is_taken_in = |sampler: &Sampler| {
        t.takes_in("addressing", sampler.addressing.name())
            && t.takes_in("coordinates", sampler.coordinates.name())
    };
    let samplers: Vec<Sampler> = Sampler::all(filter).filter(suits).filter(is_taken_in).collect();
    if samplers.is_empty() {
        return Err(Stop::Skip("--only leaves none of the case's samplers".into()));
    }
    Ok(samplers)
}

struct Reader<'a> {
    t: &'a Test<'a>,
    plan: Plan,
    shape: Shape,
    subject: &'a Subject,
    level: &'a Level,
    surface: &'a Surface,
    has_sampler: bool,
    /// Each of these is reported once.
    was_imprecise: Cell<bool>,
    had_wrong_alpha: Cell<bool>,
}

impl Reader<'_> {
    /// The parts of the image to visit, each with the most texels to take along an axis.
    fn windows(&self) -> Vec<(Region, usize)> {
        let (setting, is_full) = (self.plan.setting, self.t.depth == Depth::Full);
        let takes_all = self.shape.is_thorough
            || matches!(setting, Setting::Sweep | Setting::Large | Setting::Powers)
            || (!self.has_sampler && (is_full || setting != Setting::Largest));
        if takes_all {
            return self.level.strips().map(|strip| (strip, usize::MAX)).collect();
        }
        let most = self.t.depth.pick([32, 8, 4], [128, 24, 16], [4096, 128, 32]);
        vec![(self.surface.whole(), most[self.plan.kind.axes() - 1])]
    }

    fn read_all(&self, samplers: &[Sampler]) -> Result {
        let (mut rng, mut batch, mut points) = (self.t.rng(1), Vec::new(), 0);
        for window in self.windows() {
            for &sampler in samplers {
                let has_fractions =
                    self.shape.is_thorough && sampler.coordinates != Coordinates::Integer;
                for pass in 0..if has_fractions { Grid::PASSES } else { 1 } {
                    let grid = Grid::new(self.level.geometry, sampler, window, pass, &mut rng);
                    points += grid.as_ref().map_or(0, |grid| grid.points().texels());
                    batch.extend(grid);
                    if points >= BATCH {
                        self.read(&std::mem::take(&mut batch), std::mem::take(&mut points))?;
                    }
                }
            }
        }
        if points > 0 { self.read(&batch, points) } else { Ok(()) }
    }

    fn read(&self, grids: &[Grid], points: usize) -> Result {
        let (t, mut words, mut starts, mut first) = (self.t, Vec::new(), Vec::new(), 0);
        for grid in grids {
            starts.push([words.len(), first]);
            grid.append_to(&mut words);
            first += grid.points().texels();
        }
        let (lists, results) = (t.input(&words)?, t.output::<Colour>(points)?);
        // They are kept to the end, so that nothing here depends on the lifetimes of arguments.
        let mut used = Vec::new();
        for (grid, [list, first]) in grids.iter().zip(&starts) {
            let (kernel, sampler) = self.kernel_and_sampler(grid.sampler)?;
            let size = grid.points().size;
            let job = [size[0], size[1], *list, *first, self.lod(grid), 0, 0, 0].map(|n| n as u32);
            let arguments: [&dyn Argument; 5] =
                [&self.subject.memory, &lists, &results, &Value(job), &*sampler];
            t.launch(&kernel, &range_for(t, &kernel, (self.plan, self.shape), size)?, &arguments)?;
            used.push((kernel, sampler));
        }
        let found = t.read(&results)?;
        grids.iter().zip(starts).try_for_each(|(grid, [_, first])| {
            self.judge(grid, found.view().slice(first..first + grid.points().texels()))
        })
    }

    /// A level beyond the last stands for the last, which half of the samplers rely on.
    fn lod(&self, grid: &Grid) -> usize {
        let is_last = self.level.number + 1 == self.subject.levels.len();
        self.level.number + if is_last && grid.sampler.addressing.repeats() { 2 } else { 0 }
    }

    fn kernel_and_sampler(&self, sampler: Sampler) -> Result<(cl::Kernel, Box<dyn Argument>)> {
        let is_literal = self.plan.setting == Setting::Literal;
        let name = match sampler.coordinates {
            Coordinates::Integer => "read_int",
            Coordinates::Normalized if is_literal => "read_normalized",
            _ => "read_float",
        };
        let argument: Box<dyn Argument> = match self.has_sampler && !is_literal {
            true => {
                Box::new(sampler_for(self.t, sampler, self.plan.setting == Setting::Mipmapped)?)
            }
            false => Box::new(Value(sampler.addressing as i32)),
        };
        Ok((kernel_for(self.t, self.surface.format, name)?, argument))
    }

    fn judge(&self, grid: &Grid, found: View<'_, Colour>) -> Result {
        let (t, reads, results) = (self.t, Reads::new(self.surface, grid), found.values());
        let findings = reads.judge(results);
        t.checked(results.len() as u64);
        let has_alpha = self.surface.format.channels().any(|it| it.role.components().contains(&3));
        if has_alpha || findings.wrong.is_empty() {
            return self.report(grid, found, &findings);
        }
        // A wrong constant must not hide the channels.
        let with_alpha = |(index, &[r, g, b, _]): (usize, &Colour)| [r, g, b, reads.best(index)[3]];
        let channels: Vec<Colour> = results.iter().enumerate().map(with_alpha).collect();
        self.report(grid, found, &reads.judge(&channels))?;
        match alpha_rule(self.plan) {
            Some(rule) if !self.had_wrong_alpha.replace(true) => {
                t.go_on(t.under(&rule, || self.report(grid, found, &findings)))
            }
            _ => Ok(()),
        }
    }

    fn report(&self, grid: &Grid, found: View<'_, Colour>, findings: &Findings) -> Result {
        if *findings == Findings::default() {
            return Ok(());
        }
        let (t, reads, results) = (self.t, Reads::new(self.surface, grid), found.values());
        let describe = |indices: &[usize], verdict: &str| {
            let (first, axes) = (indices[0], self.plan.kind.axes());
            let how = if self.has_sampler { spelled(grid.sampler) } else { "no sampler".into() };
            let coordinate = |u: &f64| match grid.sampler.coordinates {
                Coordinates::Integer => u.to_string(),
                _ => (*u as f32).show(),
            };
            let point: Vec<String> = grid.point(first)[..axes].iter().map(coordinate).collect();
            let level = match self.plan.setting {
                Setting::Mipmapped => format!(" at level {}", self.lod(grid)),
                _ => String::new(),
            };
            format!(
                "reads of {} with {how}{level}: {} of {} results are {verdict}\n\
                 at ({}) the specification's formulas give {}, and the kernel got {}",
                self.surface.format,
                indices.len(),
                results.len(),
                point.join(", "),
                shown(self.surface.format, reads.best(first)),
                shown(self.surface.format, results[first]),
            )
        };
        let Some(&first) = findings.wrong.first() else {
            if !self.was_imprecise.replace(true) {
                t.broke(&precision_rule(self.plan), describe(&findings.doubtful, "imprecise"));
            }
            return Ok(());
        };
        let source = Source::Reads(grid, self.surface.geometry);
        pictures::show(t, self.surface.format, source, first, |index| Shown {
            expected: reads.values(reads.best(index)),
            actual: reads.values(results[index]),
            is_wrong: findings.wrong.binary_search(&index).is_ok(),
        });
        let component = reads.wrong_component(first, results[first]).expect("it was found wrong");
        let label = ["red", "green", "blue", "alpha"][component];
        let word = found.cast::<u32>().slice(4 * first + component..4 * first + component + 1);
        let line = match reads.permitted(first, component) {
            Permitted::Float(allowed) => t.wrong(label, word.cast(), &allowed),
            Permitted::Integer(allowed) => t.wrong(label, word, &allowed),
        };
        let message = format!("{}\n{line}", describe(&findings.wrong, "wrong"));
        Err(Stop::wrong_values(findings.wrong.len(), message))
    }
}

/// With the names that OpenCL C has for its modes.
fn spelled(sampler: Sampler) -> String {
    let [addressing, filter] =
        [sampler.addressing.name(), sampler.filter.name()].map(str::to_uppercase);
    format!(
        "{} coordinates, CLK_ADDRESS_{addressing} and CLK_FILTER_{filter}",
        sampler.coordinates.name()
    )
}
