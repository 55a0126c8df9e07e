//! The programs that formats share: one for each text, type of image and type of colour.

use std::collections::HashMap;

use harness::cl::{Kernel, NdRange};
use harness::{Case, Depth, Language, Result, Source, Test};
use pixels::sampler::{Filter, Writes};
use pixels::table::DEPTH;
use pixels::{Encoding, Format};

use super::query;
use super::setting::{Plan, Setting, Shape};
use crate::kind::Kind;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Text {
    Sample,
    LiteralNearest,
    LiteralLinear,
    Fetch,
    Store,
    Query,
    /// For the channel orders that came after OpenCL C 1.0.
    LaterQuery,
}

impl Text {
    pub fn literal(filter: Filter) -> Text {
        if filter == Filter::Nearest { Text::LiteralNearest } else { Text::LiteralLinear }
    }

    fn source(self) -> Source {
        let reader = |kernels: &'static str| {
            Source::generated(move || [include_str!("read.cl"), kernels].join("\n"))
        };
        let literal = || reader(include_str!("literal.cl"));
        match self {
            Text::Sample => reader(include_str!("sample.cl")),
            Text::LiteralNearest => {
                literal().define("FILTER", "CLK_FILTER_NEAREST").define("NEAREST", 1)
            }
            Text::LiteralLinear => literal().define("FILTER", "CLK_FILTER_LINEAR"),
            Text::Fetch => reader(include_str!("fetch.cl")),
            Text::Store => Source::new(include_str!("write.cl")).define("GAP", Writes::GAP),
            Text::Query => Source::generated(|| query::text(false)),
            Text::LaterQuery => Source::generated(|| query::text(true)),
        }
    }
}

/// What a text is specialised with, beside the type of image.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub text: Text,
    pub access: &'static str,
    /// The scalar type of colours.
    pub scalar: &'static str,
    pub has_levels: bool,
}

pub fn scalar_of(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::Signed => "int",
        Encoding::Unsigned => "uint",
        _ => "float",
    }
}

/// Ends the names of the built-ins for colours of this scalar type.
pub fn letter_of(scalar: &str) -> &str {
    if scalar == "uint" { "ui" } else { &scalar[..1] }
}

pub fn has_depth_type(kind: Kind) -> bool {
    kind.dimensions() == 2
}

/// Gives a text `IMAGE`, `ACCESS` and `AT`, which cuts four coordinates down to the type's own.
///
/// The language is the device's newest, in which alone depth and read-write images exist.
pub fn for_images(source: Source, kind: Kind, access: &str, is_depth: bool) -> Source {
    let writes_3d = kind == Kind::Image3d && access != "read_only";
    let source = if writes_3d { source.extension("cl_khr_3d_image_writes") } else { source };
    source
        .language(Language::Newest)
        .define("IMAGE", format!("image{}{}_t", kind.name(), if is_depth { "_depth" } else { "" }))
        .define("ACCESS", access)
        .define("AT(all)", ["(all).x", "(all).xy", "(all)"][kind.axes() - 1])
}

impl Recipe {
    fn source(self, kind: Kind, is_depth: bool) -> Source {
        let letter = letter_of(self.scalar);
        let (result, colour) = match self.scalar {
            _ if is_depth => ("(float4)(read, 0, 0, 1)", "as_float4(bits).x"),
            "half" => ("convert_float4(read)", "convert_half4(as_float4(bits))"),
            "int" => ("read", "as_int4(bits)"),
            "uint" => ("read", "bits"),
            _ => ("read", "as_float4(bits)"),
        };
        let mut source = for_images(self.text.source(), kind, self.access, is_depth)
            .define("READ", format!("read_image{letter}"))
            .define("WRITE", format!("write_image{letter}"))
            .define("RESULT(read)", format!("as_uint4(({result}))"))
            .define("COLOUR(bits)", colour)
            .define("DIMENSIONS", kind.dimensions())
            .define("LAYERS", u8::from(kind.is_array()))
            .define("LEVELS", u8::from(self.has_levels));
        if self.text == Text::Fetch && self.access == "read_only" && self.scalar != "half" {
            source =
                source.define("COMPARES", 1).define("HAS_TWIN", u8::from(kind == Kind::Buffer1d));
        }
        for (is_needed, extension) in [
            (self.scalar == "half", "cl_khr_fp16"),
            (self.has_levels, "cl_khr_mipmap_image"),
            (self.has_levels && self.text == Text::Store, "cl_khr_mipmap_image_writes"),
        ] {
            source = if is_needed { source.extension(extension) } else { source };
        }
        source.shared()
    }
}

#[derive(Default)]
pub struct Programs(HashMap<(Recipe, usize), Vec<Source>>);

impl Programs {
    /// The case's second program is for depth images, which have types of their own.
    pub fn give(&mut self, case: Case, recipe: Recipe, kind: Kind) -> Case {
        let sources = self.0.entry((recipe, kind as usize)).or_insert_with(|| {
            let has_depth = has_depth_type(kind) && recipe.scalar == "float";
            let depth = has_depth.then(|| recipe.source(kind, true));
            [recipe.source(kind, false)].into_iter().chain(depth).collect()
        });
        sources.iter().cloned().fold(case, Case::program)
    }
}

pub fn kernel_for(t: &Test<'_>, format: Format, name: &str) -> Result<Kernel> {
    t.kernel_of(usize::from(format.order == DEPTH), name)
}

/// Like [`covering`], but a large image gets no group size. At full depth the powers of two also
/// go through none, and the largest along each axis.
pub fn range_for(
    t: &Test<'_>,
    kernel: &Kernel,
    (plan, shape): (Plan, Shape),
    size: [usize; 3],
) -> Result<NdRange> {
    if plan.setting == Setting::Large {
        return Ok(NdRange::of(&size));
    }
    let is_varied = plan.setting == Setting::Powers && t.depth == Depth::Full;
    let axis = match if is_varied { shape.turn % 5 } else { 4 } {
        axis @ (0 | 1) => axis,
        2 | 3 => return Ok(NdRange::of(&size)),
        _ => return covering(t, kernel, size),
    };
    let most = harness::cl::trace::paused(|| -> Result<usize> {
        Ok(t.work_group_size(kernel)?.min(t.work_item_sizes()?[axis]))
    })?;
    let mut local = vec![1; 3];
    local[axis] = (1..=most).rfind(|side| size[axis].is_multiple_of(*side)).unwrap_or(1);
    Ok(NdRange { local, ..NdRange::of(&size) })
}

/// At least `size` items, in groups of one shape, since some drivers compile again for each.
pub fn covering(
    t: &Test<'_>,
    kernel: &Kernel,
    [width, height, depth]: [usize; 3],
) -> Result<NdRange> {
    let group = harness::cl::trace::paused(|| -> Result<usize> {
        Ok(t.work_group_size(kernel)?.min(t.work_item_sizes()?[0]).min(16))
    })?;
    let range = NdRange::of(&[width.next_multiple_of(group), height, depth]);
    Ok(NdRange { local: vec![group, 1, 1], ..range })
}
