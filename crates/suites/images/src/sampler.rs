//! Sampler objects: making them, their lifetimes, and what must be refused.

use harness::cl::arg::{Named, Null, Spelled};
use harness::cl::sys::*;
use harness::cl::{self, Sampler, Version, call, create, named};
use harness::{Case, Requirement, Result, Test};

use crate::answers::{expect_exactly, expect_list, expect_pointer};
use crate::creation::spelled;
use crate::errors::UNKNOWN_CONSTANT;
use crate::features::{MIPMAPS, NO_IMAGES};

const SPEC: &str = "API 5.7.1";

const QUERIES: [Named<cl_sampler_info>; 3] = [
    named!(CL_SAMPLER_NORMALIZED_COORDS),
    named!(CL_SAMPLER_ADDRESSING_MODE),
    named!(CL_SAMPLER_FILTER_MODE),
];

/// A value for each of [`QUERIES`].
type Settings = [cl_uint; 3];

const DEFAULTS: Settings = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Plain,
    WithProperties,
}

#[derive(Clone)]
struct Call {
    context: Spelled<cl_context>,
    settings: Settings,
    /// Properties to follow the settings.
    more: Vec<cl_sampler_properties>,
}

type Spoil = fn(&Test<'_>, &mut Call);

const SPOILS: [(&str, cl_int, Spoil); 5] = [
    ("null_context", CL_INVALID_CONTEXT, |_, call| call.context = spelled(Null)),
    ("wrong_kind_context", CL_INVALID_CONTEXT, |t, call| {
        call.context = spelled(t.wrong_kind(&t.queue))
    }),
    ("normalized_coords", CL_INVALID_VALUE, |_, call| call.settings[0] = UNKNOWN_CONSTANT),
    ("addressing_mode", CL_INVALID_VALUE, |_, call| call.settings[1] = CL_FILTER_LINEAR),
    ("filter_mode", CL_INVALID_VALUE, |_, call| call.settings[2] = CL_ADDRESS_CLAMP),
];

const PROPERTY_SPOILS: [(&str, cl_int, Spoil); 2] = [
    ("unknown_property", CL_INVALID_VALUE, |_, call| call.more = vec![UNKNOWN_CONSTANT.into(), 1]),
    ("repeated_property", CL_INVALID_VALUE, |_, call| {
        call.more = vec![CL_SAMPLER_FILTER_MODE.into(), DEFAULTS[2].into()]
    }),
];

pub fn cases() -> Vec<Case> {
    let since_2_0 = Requirement::Version(Version(2, 0));
    let made = [
        Case::new("sampler.create.plain", SPEC, |t| every_setting(t, Entry::Plain))
            .khronos("test_api:get_sampler_info_compatibility"),
        Case::new("sampler.create.with_properties", SPEC, |t| {
            every_setting(t, Entry::WithProperties)
        })
        .requires([since_2_0])
        .khronos("test_api:get_sampler_info"),
        Case::new("sampler.create.defaults", SPEC, defaults)
            .requires([since_2_0])
            .khronos("test_api:get_sampler_info"),
        Case::new("sampler.create.mip_filter", SPEC, mip_filter).requires([since_2_0, MIPMAPS]),
    ];
    let made = made.map(|case| case.family("sampler.create")).into_iter();
    let references = Case::new("sampler.references", SPEC, references);
    let mut cases: Vec<Case> = made
        .chain([references])
        .chain(handle_errors())
        .map(|case| case.requires([Requirement::Images]))
        .collect();
    for (entry, name, function, version) in [
        (Entry::Plain, "create", "clCreateSampler", None),
        (
            Entry::WithProperties,
            "create_with_properties",
            "clCreateSamplerWithProperties",
            Some(since_2_0),
        ),
    ] {
        let finish = |case: Case, code: cl_int, images: Requirement| {
            case.family("sampler.create_error")
                .requires([images])
                .requires(version)
                .provokes(function, code)
        };
        let more: &[_] = if entry == Entry::Plain { &[] } else { &PROPERTY_SPOILS };
        cases.extend(SPOILS.iter().chain(more).map(|&(spoiled, code, spoil)| {
            let case = Case::new(format!("sampler.{name}_error.{spoiled}"), SPEC, move |t| {
                refused(t, entry, code, spoil)
            });
            finish(case, code, Requirement::Images)
        }));
        let imageless = Case::new(format!("sampler.{name}_error.without_images"), SPEC, move |t| {
            t.expect_error("making a sampler", &[CL_INVALID_OPERATION], || {
                Call::new(t, DEFAULTS).make(entry)
            })
        });
        cases.push(finish(imageless, CL_INVALID_OPERATION, NO_IMAGES));
    }
    cases
}

fn with_properties(
    context: Spelled<cl_context>,
    properties: &[cl_sampler_properties],
) -> cl::Result<Sampler> {
    // SAFETY: every list here is empty, or ends with a zero.
    unsafe { create!(clCreateSamplerWithProperties(context, properties)) }
}

impl Call {
    fn new(t: &Test<'_>, settings: Settings) -> Call {
        Call { context: spelled(t.context), settings, more: Vec::new() }
    }

    fn properties(&self) -> Vec<cl_sampler_properties> {
        // Backwards, so that a driver which rebuilds the list shows it.
        let pairs = QUERIES
            .iter()
            .zip(self.settings)
            .rev()
            .flat_map(|(name, value)| [name.value.into(), value.into()]);
        pairs.chain(self.more.iter().copied()).chain([0]).collect()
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
    for (query, value) in QUERIES.into_iter().zip(settings) {
        expect_exactly(t, sampler, query, value)?;
    }
    expect_pointer(t, sampler, named!(CL_SAMPLER_CONTEXT), t.context)?;
    expect_exactly(t, sampler, named!(CL_SAMPLER_REFERENCE_COUNT), 1u32)?;
    if t.version < Version(3, 0) {
        return Ok(());
    }
    expect_list(t, sampler, named!(CL_SAMPLER_PROPERTIES), properties)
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
                let call = Call::new(t, [normalized, mode, filter]);
                let properties = if entry == Entry::Plain { Vec::new() } else { call.properties() };
                expect_sampler(t, &call.make(entry)?, call.settings, &properties)
            })?;
        }
    }
    Ok(())
}

fn defaults(t: &Test<'_>) -> Result {
    let check = |name: &str, properties: &[cl_sampler_properties], settings: Settings| {
        t.variant(name, || {
            expect_sampler(
                t,
                &with_properties(spelled(t.context), properties)?,
                settings,
                properties,
            )
        })
    };
    check("null", &[], DEFAULTS)?;
    check("empty", &[0], DEFAULTS)?;
    [CL_FALSE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR].into_iter().enumerate().try_for_each(
        |(index, value)| {
            let mut settings = DEFAULTS;
            settings[index] = value;
            check(QUERIES[index].name, &[QUERIES[index].value.into(), value.into(), 0], settings)
        },
    )
}

fn mip_filter(t: &Test<'_>) -> Result {
    [CL_FILTER_NEAREST, CL_FILTER_LINEAR].into_iter().try_for_each(|filter| {
        let call = Call {
            more: vec![CL_SAMPLER_MIP_FILTER_MODE_KHR, filter.into()],
            ..Call::new(t, DEFAULTS)
        };
        expect_sampler(t, &call.make(Entry::WithProperties)?, DEFAULTS, &call.properties())
    })
}

fn references(t: &Test<'_>) -> Result {
    let sampler = Call::new(t, DEFAULTS).make(Entry::Plain)?;
    let count =
        |count: cl_uint| expect_exactly(t, &sampler, named!(CL_SAMPLER_REFERENCE_COUNT), count);
    let (second, third) = (sampler.retain()?, sampler.retain()?);
    count(3)?;
    third.release()?;
    count(2)?;
    second.release()?;
    count(1)?;
    Ok(sampler.release()?)
}

fn refused(t: &Test<'_>, entry: Entry, code: cl_int, spoil: Spoil) -> Result {
    let mut call = Call::new(t, DEFAULTS);
    call.make(entry)?;
    spoil(t, &mut call);
    t.expect_error("making a sampler", &[code], || call.make(entry))
}

fn handle_errors() -> impl Iterator<Item = Case> {
    let functions = [("retain", "clRetainSampler"), ("release", "clReleaseSampler")];
    functions.into_iter().flat_map(|(name, function)| {
        [("null", true), ("wrong_kind", false)].map(|(spoiled, is_null)| {
            Case::new(format!("sampler.{name}_error.{spoiled}"), SPEC, move |t| {
                bad_handle(t, name == "retain", is_null)
            })
            .family("sampler.handle_error")
            .provokes(function, CL_INVALID_SAMPLER)
        })
    })
}

fn bad_handle(t: &Test<'_>, retains: bool, is_null: bool) -> Result {
    Call::new(t, DEFAULTS).make(Entry::Plain)?.retain()?.release()?;
    // The second reference keeps the buffer alive if the driver takes it for a sampler.
    let buffer = t.context.buffer(named!(CL_MEM_READ_WRITE), 64)?;
    let second = std::mem::ManuallyDrop::new(buffer.retain()?);
    let handle: Spelled<cl_sampler> =
        if is_null { spelled(Null) } else { spelled(t.wrong_kind(&buffer)) };
    // SAFETY: the handle is null, or an object that is alive.
    t.expect_error("a handle that is no sampler", &[CL_INVALID_SAMPLER], || unsafe {
        if retains { call!(clRetainSampler(handle)) } else { call!(clReleaseSampler(handle)) }
    })?;
    expect_exactly(t, &buffer, named!(CL_MEM_REFERENCE_COUNT), 2u32)?;
    Ok(std::mem::ManuallyDrop::into_inner(second).release()?)
}
