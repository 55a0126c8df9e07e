//! Sampler objects: making them, and their lifetimes.

mod errors;

use fixtures::arguments::handle;
use fixtures::features::V2_0;
use fixtures::query::{Answer, expect_value};
use harness::cl::arg::{Named, Pointer};
use harness::cl::sys::*;
use harness::cl::{self, Sampler, Version, create, named};
use harness::rules::prelude::*;
use harness::{Case, Requirement, Result, Test};

use crate::features::MIPMAPS;

const SETTINGS: Rule = Rule {
    id: "sampler.settings",
    text: "A sampler's queries give the context, modes and properties that it was made with.",
    section: api("clGetSamplerInfo"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Also,
};

const DEFAULT_SETTINGS: Rule = Rule {
    id: "sampler.defaults",
    text: "Where its properties are silent, a sampler has normalized coordinates, CL_ADDRESS_CLAMP \
        and CL_FILTER_NEAREST.",
    section: api("sampler-properties-table"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Not,
};

const REFERENCES: Rule = Rule {
    id: "sampler.references",
    text: "A new sampler has a reference count of one. clRetainSampler adds one, and \
        clReleaseSampler takes one.",
    section: api("clRetainSampler"),
    binds: Binds::Always,
    harm: Harm::Detail,
    khronos: Khronos::Not,
};

const QUERIES: [Named<cl_sampler_info>; 3] = [
    named!(CL_SAMPLER_NORMALIZED_COORDS),
    named!(CL_SAMPLER_ADDRESSING_MODE),
    named!(CL_SAMPLER_FILTER_MODE),
];

/// A value for each of [`QUERIES`].
type Settings = [cl_uint; 3];

const DEFAULTS: Settings = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];

pub fn cases() -> Vec<Case> {
    let every = |entry: Entry| move |t: &Test<'_>| every_setting(t, entry);
    let made = [
        Case::new("sampler.create.plain", SETTINGS, every(Entry::Plain))
            .about("Makes a sampler of every setting with clCreateSampler, and queries it.")
            .khronos("test_api:get_sampler_info_compatibility"),
        Case::new("sampler.create.with_properties", SETTINGS, every(Entry::WithProperties))
            .about("Makes a sampler of every setting from properties, and queries it.")
            .requires([V2_0])
            .khronos("test_api:get_sampler_info"),
        Case::new("sampler.create.defaults", DEFAULT_SETTINGS, defaults)
            .about("Makes samplers from no properties and from a single one, and queries them.")
            .requires([V2_0]),
        Case::new("sampler.create.mip_filter", SETTINGS, mip_filter)
            .about("Makes a sampler with each filter between mip levels, and queries it.")
            .requires([V2_0, MIPMAPS]),
    ];
    let references = Case::new("sampler.references", REFERENCES, references)
        .about("Retains a sampler twice and releases it, and asks for its count after each step.");
    let valid = made
        .map(|case| case.also([REFERENCES]).family("sampler.create"))
        .into_iter()
        .chain([references]);
    valid.map(|case| case.requires([Requirement::Images])).chain(errors::cases()).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Plain,
    WithProperties,
}

impl Entry {
    fn function(self) -> &'static str {
        ["clCreateSampler", "clCreateSamplerWithProperties"][self as usize]
    }

    fn requirement(self) -> Option<Requirement> {
        (self == Entry::WithProperties).then_some(V2_0)
    }
}

/// The arguments of either entry point.
struct Creation {
    context: Pointer,
    settings: Settings,
    /// A property to follow the settings, and its value.
    more: Option<[cl_uint; 2]>,
}

fn with_properties(context: Pointer, properties: &[cl_sampler_properties]) -> cl::Result<Sampler> {
    // SAFETY: every list here is empty, or ends with a zero.
    unsafe { create!(clCreateSamplerWithProperties(context, properties)) }
}

impl Creation {
    fn new(t: &Test<'_>, settings: Settings) -> Creation {
        Creation { context: handle(t.context), settings, more: None }
    }

    fn properties(&self) -> Vec<cl_sampler_properties> {
        // Backwards, so that a driver which rebuilds the list shows it.
        let pairs =
            QUERIES.iter().zip(self.settings).rev().map(|(name, value)| [name.value, value]);
        pairs.chain(self.more).flatten().chain([0]).map(u64::from).collect()
    }

    fn make(&self, entry: Entry) -> cl::Result<Sampler> {
        let (context, [normalized, addressing, filter]) = (self.context.clone(), self.settings);
        match entry {
            // SAFETY: only a handle and numbers are passed.
            Entry::Plain => unsafe {
                create!(clCreateSampler(context, normalized, addressing, filter))
            },
            Entry::WithProperties => with_properties(context, &self.properties()),
        }
    }
}

fn expect_sampler(
    t: &Test<'_>,
    sampler: &Sampler,
    settings: Settings,
    properties: &[cl_sampler_properties],
) -> Result {
    let ask = |query: Named<cl_sampler_info>| Answer::ask(t, sampler, query);
    for (query, value) in QUERIES.into_iter().zip(settings) {
        t.go_on(ask(query)?.is_list(&[value]))?;
    }
    t.go_on(ask(named!(CL_SAMPLER_CONTEXT))?.points_to(t.context))?;
    let count = ask(named!(CL_SAMPLER_REFERENCE_COUNT))?;
    t.go_on(
        count.has_len::<cl_uint>(1).and_then(|()| t.under(&REFERENCES, || count.is_list(&[1u32]))),
    )?;
    if t.version < Version(3, 0) {
        return Ok(());
    }
    ask(named!(CL_SAMPLER_PROPERTIES))?.is_list(properties)
}

fn every_setting(t: &Test<'_>, entry: Entry) -> Result {
    let modes = [
        CL_ADDRESS_NONE,
        CL_ADDRESS_CLAMP_TO_EDGE,
        CL_ADDRESS_CLAMP,
        CL_ADDRESS_REPEAT,
        CL_ADDRESS_MIRRORED_REPEAT,
    ];
    // The repeating modes need normalised coordinates.
    for (normalized, modes) in [(CL_TRUE, &modes[..]), (CL_FALSE, &modes[..3])] {
        for (mode, filter) in
            modes.iter().flat_map(|mode| [(*mode, CL_FILTER_NEAREST), (*mode, CL_FILTER_LINEAR)])
        {
            t.variant(format!("{normalized}-{mode:#x}-{filter:#x}"), || {
                let call = Creation::new(t, [normalized, mode, filter]);
                let properties = if entry == Entry::Plain { Vec::new() } else { call.properties() };
                expect_sampler(t, &call.make(entry)?, call.settings, &properties)
            })?;
        }
    }
    Ok(())
}

fn defaults(t: &Test<'_>) -> Result {
    let check = |name: &str, properties: &[cl_sampler_properties], settings: Settings| {
        let make = || {
            t.must_accept(&DEFAULT_SETTINGS, || Ok(with_properties(handle(t.context), properties)?))
        };
        t.variant(name, || expect_sampler(t, &make()?, settings, properties))
    };
    for (index, value) in [CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR].into_iter().enumerate() {
        let mut settings = DEFAULTS;
        settings[index] = value;
        check(QUERIES[index].name, &[QUERIES[index].value.into(), value.into(), 0], settings)?;
    }
    check("empty", &[0], DEFAULTS)?;
    // Last, since a crash ends the case.
    check("null", &[], DEFAULTS)
}

fn mip_filter(t: &Test<'_>) -> Result {
    [CL_FILTER_NEAREST, CL_FILTER_LINEAR].into_iter().try_for_each(|filter| {
        let more = Some([CL_SAMPLER_MIP_FILTER_MODE_KHR as cl_uint, filter]);
        let call = Creation { more, ..Creation::new(t, DEFAULTS) };
        expect_sampler(t, &call.make(Entry::WithProperties)?, DEFAULTS, &call.properties())
    })
}

fn references(t: &Test<'_>) -> Result {
    let sampler = Creation::new(t, DEFAULTS).make(Entry::Plain)?;
    let count =
        |count: cl_uint| expect_value(t, &sampler, named!(CL_SAMPLER_REFERENCE_COUNT), count);
    let (second, third) = (sampler.retain()?, sampler.retain()?);
    count(3)?;
    third.release()?;
    count(2)?;
    second.release()?;
    count(1)?;
    Ok(sampler.release()?)
}
