//! Every kind of command that gives an event: what it works on, and what it does there.

use harness::cl::arg::Named;
use harness::cl::sys::*;
use harness::cl::{Info, Version, named};
use harness::{Case, Feature, Requirement, Result, Source, Test};

use super::store::{BYTES, Place, ROW_BYTES, SOLID};
use Place::{Buffer, Flat, Host, Solid, Svm};

/// The offsets and size of the plain copy, none of them whole words.
pub const PART: (usize, usize, usize) = (3, 5, BYTES - 19);

const NATIVE_KERNELS: Feature = Feature {
    name: "native kernels",
    is_there: |device, _| {
        let kinds: cl_bitfield = device.get(named!(CL_DEVICE_EXECUTION_CAPABILITIES))?;
        Ok(kinds & CL_EXEC_NATIVE_KERNEL != 0)
    },
};

pub fn copying_kernel() -> Source {
    Source::new(
        "kernel void OWN(copy)(global const uchar *from, global uchar *to) {
    for (size_t i = get_global_id(0); i < BYTES; i += get_global_size(0)) to[i] = from[i];
}",
    )
    .define("BYTES", BYTES)
}

pub struct Command {
    pub name: &'static str,
    pub kind: Named<cl_command_type>,
    pub from: Place,
    pub to: Place,
}

macro_rules! commands {
    ($($name:ident $kind:ident $from:ident $to:ident;)*) => {
        &[$(Command { name: stringify!($name), kind: named!($kind), from: $from, to: $to }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    copy_buffer CL_COMMAND_COPY_BUFFER Buffer Buffer;
    fill_buffer CL_COMMAND_FILL_BUFFER Host Buffer;
    read_buffer CL_COMMAND_READ_BUFFER Buffer Host;
    write_buffer CL_COMMAND_WRITE_BUFFER Host Buffer;
    marker CL_COMMAND_MARKER Host Buffer;
    barrier CL_COMMAND_BARRIER Host Buffer;
    copy_buffer_rect CL_COMMAND_COPY_BUFFER_RECT Buffer Buffer;
    read_buffer_rect CL_COMMAND_READ_BUFFER_RECT Buffer Host;
    write_buffer_rect CL_COMMAND_WRITE_BUFFER_RECT Host Buffer;
    map_buffer CL_COMMAND_MAP_BUFFER Buffer Host;
    unmap_buffer CL_COMMAND_UNMAP_MEM_OBJECT Host Buffer;
    migrate CL_COMMAND_MIGRATE_MEM_OBJECTS Host Buffer;
    kernel CL_COMMAND_NDRANGE_KERNEL Buffer Buffer;
    task CL_COMMAND_TASK Buffer Buffer;
    native_kernel CL_COMMAND_NATIVE_KERNEL Host Host;
    read_image_2d CL_COMMAND_READ_IMAGE Flat Host;
    read_image_3d CL_COMMAND_READ_IMAGE Solid Host;
    write_image_2d CL_COMMAND_WRITE_IMAGE Host Flat;
    write_image_3d CL_COMMAND_WRITE_IMAGE Host Solid;
    copy_image_2d CL_COMMAND_COPY_IMAGE Flat Flat;
    copy_image_3d CL_COMMAND_COPY_IMAGE Solid Solid;
    copy_image_2d_to_3d CL_COMMAND_COPY_IMAGE Flat Solid;
    copy_image_3d_to_2d CL_COMMAND_COPY_IMAGE Solid Flat;
    copy_image_2d_to_buffer CL_COMMAND_COPY_IMAGE_TO_BUFFER Flat Buffer;
    copy_image_3d_to_buffer CL_COMMAND_COPY_IMAGE_TO_BUFFER Solid Buffer;
    copy_buffer_to_image_2d CL_COMMAND_COPY_BUFFER_TO_IMAGE Buffer Flat;
    copy_buffer_to_image_3d CL_COMMAND_COPY_BUFFER_TO_IMAGE Buffer Solid;
    fill_image CL_COMMAND_FILL_IMAGE Host Flat;
    map_image CL_COMMAND_MAP_IMAGE Flat Host;
    svm_copy CL_COMMAND_SVM_MEMCPY Svm Svm;
    svm_fill CL_COMMAND_SVM_MEMFILL Host Svm;
    svm_map CL_COMMAND_SVM_MAP Svm Host;
    svm_unmap CL_COMMAND_SVM_UNMAP Host Svm;
    svm_migrate CL_COMMAND_SVM_MIGRATE_MEM Host Svm;
    svm_free CL_COMMAND_SVM_FREE Svm Host;
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// From this offset of the source, to this offset of the target, so many bytes.
    Copies((usize, usize, usize)),
    Fills,
    /// Shows so many bytes of the source to the host.
    Maps(usize),
    /// Gives the target the source's bytes, which the host has stored through a mapping.
    Unmaps,
    FreesSource,
    Nothing,
}

impl Command {
    pub fn effect(&self) -> Effect {
        match self.kind.value {
            CL_COMMAND_COPY_BUFFER => Effect::Copies(PART),
            CL_COMMAND_COPY_IMAGE if self.from != self.to => {
                Effect::Copies((0, 0, ROW_BYTES * SOLID[1]))
            }
            CL_COMMAND_FILL_BUFFER | CL_COMMAND_FILL_IMAGE | CL_COMMAND_SVM_MEMFILL => {
                Effect::Fills
            }
            CL_COMMAND_MAP_BUFFER | CL_COMMAND_SVM_MAP => Effect::Maps(BYTES),
            CL_COMMAND_MAP_IMAGE => Effect::Maps(ROW_BYTES),
            CL_COMMAND_UNMAP_MEM_OBJECT | CL_COMMAND_SVM_UNMAP => Effect::Unmaps,
            CL_COMMAND_SVM_FREE => Effect::FreesSource,
            CL_COMMAND_MARKER
            | CL_COMMAND_BARRIER
            | CL_COMMAND_NATIVE_KERNEL
            | CL_COMMAND_MIGRATE_MEM_OBJECTS
            | CL_COMMAND_SVM_MIGRATE_MEM => Effect::Nothing,
            _ => Effect::Copies((0, 0, BYTES)),
        }
    }

    pub fn runs_a_kernel(&self) -> bool {
        matches!(self.kind.value, CL_COMMAND_NDRANGE_KERNEL | CL_COMMAND_TASK)
    }

    fn requirements(&self) -> Vec<Requirement> {
        let own = match self.kind.value {
            CL_COMMAND_NATIVE_KERNEL => vec![Requirement::Feature(&NATIVE_KERNELS)],
            CL_COMMAND_SVM_MIGRATE_MEM => vec![Requirement::Version(Version(2, 1))],
            _ => Vec::new(),
        };
        let mut all = [self.from.requirements(), self.to.requirements(), own].concat();
        all.sort_by_key(Requirement::to_string);
        all.dedup();
        all
    }

    /// The case `family.name`.
    pub fn case(
        &'static self,
        family: &str,
        spec: &'static str,
        body: fn(&Test<'_>, &'static Command) -> Result,
    ) -> Case {
        let case = Case::new(format!("{family}.{}", self.name), spec, move |t| body(t, self))
            .family(family)
            .requires(self.requirements());
        if self.runs_a_kernel() { case.program(copying_kernel()) } else { case }
    }
}

/// For a case that has the program [`copying_kernel`].
pub fn supported(t: &Test<'_>) -> Result<Vec<&'static Command>> {
    let mut supported = Vec::new();
    for command in COMMANDS {
        let met = command.requirements().into_iter().map(|requirement| t.has(requirement));
        if !met.collect::<Result<Vec<bool>>>()?.contains(&false) {
            supported.push(command);
        }
    }
    Ok(supported)
}
