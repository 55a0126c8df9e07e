//! Updates of the other kinds of argument, and of execution information.

use std::rc::Rc;

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::Command;
use fixtures::command_buffer::{DispatchConfig, Recording, Setting, Slot, Update, fit_site};
use fixtures::features::SVM;
use fixtures::kernels::{CommonProgram, kernel, random_words};
use fixtures::memory::{Memory, Storage, random_bytes};
use harness::cl::arg::{Named, Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{Host, ImageFormat, Kernel, NdRange, Rows, call, named};
use harness::{
    Argument, Buffer, Case, Local, Requirement, Result, Source, Test, Value, set_arguments,
};

use super::claims;
use super::dispatch::{
    ARGUMENTS, EXEC_INFO, NEW_ARGUMENTS, NEW_EXEC_INFO, mutable, updatable, update_function,
};
use super::updates::UPDATE;

const WORDS: usize = 64;

#[track_caller]
fn case(name: &str, about: &'static str, tests: &str, body: fn(&Test<'_>) -> Result) -> Case {
    let case = Case::new(format!("command_buffer.update_argument.{name}"), UPDATE, body);
    claims(case.about(about).call("clUpdateMutableCommandsKHR"), tests)
        .family("command_buffer.update_argument")
        .requires([NEW_ARGUMENTS])
}

#[rustfmt::skip]
pub fn cases() -> Vec<Case> {
    let plain = |case: Case| case.common_program(Source::new(include_str!("arguments.cl")));
    let of_image = |case: Case, image: &str, place: &str| {
        let text = "kernel void OWN(load)(global uint *out, read_only IMAGE image) {
    int i = get_global_id(0);
    out[i] = as_uint(convert_uchar4(read_imageui(image, PLACE)));
}";
        case.requires([Requirement::Images]).program(Source::new(text).define("IMAGE", image).define("PLACE", place))
    };
    vec![
        plain(case("local", "Makes two arrays of local memory larger, and then smaller.",
            "mutable_dispatch_local_arguments", local)),
        plain(case("by_value", "Updates a uchar, a vector and a structure.",
            "mutable_dispatch_pod_arguments", by_value)),
        plain(case("svm", "Points an argument into other shared virtual memory, and then at a buffer.",
            "mutable_dispatch_svm_arguments", svm)).requires([SVM]),
        plain(case("exec_info", "Names other shared virtual memory that a kernel reaches indirectly.",
            "mutable_dispatch_svm_arguments mutable_command_full_dispatch", exec_info)).requires([SVM, NEW_EXEC_INFO]),
        of_image(case("image_1d", "Gives a launch another 1D image.", "mutable_dispatch_image_1d_arguments",
            |t| image(t, named!(CL_MEM_OBJECT_IMAGE1D), [WORDS, 1, 1])), "image1d_t", "i"),
        of_image(case("image_2d", "Gives a launch another 2D image.", "mutable_dispatch_image_2d_arguments",
            |t| image(t, named!(CL_MEM_OBJECT_IMAGE2D), [8, WORDS / 8, 1])), "image2d_t", "(int2)(i % 8, i / 8)"),
    ]
}

/// A finalized command-buffer of one launch, whose first argument is `out`.
struct Launch<'a> {
    t: &'a Test<'a>,
    recording: Rc<Recording>,
    unchanged: DispatchConfig,
    out: &'a Buffer<u32>,
}

impl<'a> Launch<'a> {
    fn new(
        t: &'a Test<'a>,
        kernel: &Kernel,
        items: usize,
        fields: cl_bitfield,
        out: &'a Buffer<u32>,
    ) -> Result<Self> {
        out.set(kernel, 0)?;
        t.queue.finish()?;
        let recording = Recording::on(&[&fit_site(&Site::of(t)?, 0)?], &mutable())?;
        let slot = Slot { properties: updatable(fields), ..Slot::after(&recording, &[]) };
        let (_, command) =
            slot.record_mutable(&Command::launch(&recording.site, kernel, NdRange::of(&[items])))?;
        recording.finalize()?;
        Ok(Launch { t, recording, unchanged: DispatchConfig::of(&command), out })
    }

    fn update(&self, fill: impl FnOnce(&mut DispatchConfig)) -> Result {
        let mut config = self.unchanged.clone();
        fill(&mut config);
        let update = Update::new(handle(&self.recording.command_buffer), vec![config]);
        Ok(update.make(&update_function(self.t)?)?)
    }

    /// Enqueues it. The rest of `out` must stay poisoned.
    fn expect(&self, when: &str, words: &[u32]) -> Result {
        let t = self.t;
        self.recording.run()?;
        let mut expected = words.to_vec();
        expected.resize(self.out.len, u32::from_ne_bytes([harness::cl::POISON; 4]));
        t.go_on(t.expect_equal(
            format_args!("the kernel's results {when}"),
            &t.read(self.out)?,
            &expected,
        ))?;
        t.poison(self.out)?;
        Ok(t.queue.finish()?)
    }
}

fn local(t: &Test<'_>) -> Result {
    // Both arrays fit the 1 KiB of the embedded profile.
    let (kernel, out) = (kernel(t, "two_arrays")?, t.output(100)?);
    set_arguments(&kernel, &[&out, &Local(12), &Local(12), &Value(3_u32)])?;
    let launch = Launch::new(t, &kernel, 1, ARGUMENTS, &out)?;
    let words =
        |count: u32| Vec::from_iter((0..count).rev().map(|i| (3 * i + 1) << 16 | (5 * i + 2)));
    launch.expect("before any update", &words(3))?;
    [100_u32, 7].into_iter().try_for_each(|count| {
        launch.update(|config| {
            config.args.push(Setting::address(1, 4 * count as usize, Pointer::null()));
            config.args.push(Setting::address(2, 4 * count as usize, Pointer::null()));
            config.args.push(Setting::bytes(3, &count.to_ne_bytes()));
        })?;
        launch.expect(&format!("with arrays of {count} words"), &words(count))
    })
}

fn by_value(t: &Test<'_>) -> Result {
    let (kernel, out) = (kernel(t, "by_value")?, t.output(10)?);
    let (mut words, new) = (random_words(t, 0, 10), random_words(t, 1, 10));
    words[0] = 0x5A;
    let [small, vector, structure]: [&[u8]; 3] =
        [&[0x5A], bytemuck::cast_slice(&words[1..5]), bytemuck::cast_slice(&words[5..])];
    (1..)
        .zip([small, vector, structure])
        .try_for_each(|(index, it)| kernel.set_bytes(index, it))?;
    let launch = Launch::new(t, &kernel, 1, ARGUMENTS, &out)?;
    launch.expect("before any update", &words)?;
    for (index, name, range) in [(3, "the structure", 5..10), (2, "the vector", 1..5)] {
        words[range.clone()].copy_from_slice(&new[range.clone()]);
        launch.update(|config| {
            config.args.push(Setting::bytes(index, bytemuck::cast_slice(&new[range])))
        })?;
        launch.expect(&format!("after an update of {name}"), &words)?;
    }
    words[0] = 0xC3;
    launch.update(|config| config.args.push(Setting::bytes(1, &[0xC3])))?;
    launch.expect("after an update of the uchar", &words)
}

fn words_of(memory: &Memory, first: usize) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&memory.bytes()[4 * first..][..4 * WORDS])
}

fn sources<const N: usize>(t: &Test<'_>, storages: [Storage; N]) -> Result<Vec<Memory>> {
    let site = Site::of(t)?;
    (0..)
        .zip(storages)
        .map(|(stream, it)| Memory::random(t, &site, it, stream, 8 * WORDS))
        .collect()
}

fn svm(t: &Test<'_>) -> Result {
    let (kernel, out) = (kernel(t, "copy")?, t.output(WORDS)?);
    let sources = sources(t, [Storage::COARSE_SVM, Storage::COARSE_SVM, Storage::BUFFER])?;
    sources[0].set(&kernel, 1)?;
    let launch = Launch::new(t, &kernel, WORDS, ARGUMENTS, &out)?;
    launch.expect("before any update", &words_of(&sources[0], 0))?;
    launch.update(|config| {
        config.svm_args.push(Setting::address(1, 0, sources[1].pointer().offset(4 * 9)))
    })?;
    launch.expect("with a pointer into another allocation", &words_of(&sources[1], 9))?;
    launch.update(|config| config.args.push(Setting::one_pointer(1, sources[2].pointer())))?;
    launch.expect("with a buffer in place of the pointer", &words_of(&sources[2], 0))
}

fn exec_info(t: &Test<'_>) -> Result {
    let (kernel, out) = (kernel(t, "follow")?, t.output(WORDS)?);
    let sources = sources(t, [Storage::COARSE_SVM; 2])?;
    let address = t.context.buffer(named!(CL_MEM_READ_ONLY), size_of::<usize>())?;
    let point_at =
        |memory: &Memory| t.queue.write_host(&address, &Host::of_pointer(memory.pointer()));
    let (name, first) =
        (named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), &Pointers::of([sources[0].pointer()]));
    address.set(&kernel, 1)?;
    // SAFETY: the size is that of the one pointer.
    unsafe { call!(clSetKernelExecInfo(&kernel, name, size_of::<usize>(), first)) }?;
    point_at(&sources[0])?;
    let launch = Launch::new(t, &kernel, WORDS, EXEC_INFO, &out)?;
    launch.expect("before any update", &words_of(&sources[0], 0))?;
    point_at(&sources[1])?;
    t.queue.finish()?;
    launch.update(|config| {
        config.exec_infos.push(Setting::one_pointer(name.value, sources[1].pointer()))
    })?;
    launch.expect("with another allocation named", &words_of(&sources[1], 0))
}

fn image(t: &Test<'_>, kind: Named<cl_mem_object_type>, size: [usize; 3]) -> Result {
    let (kernel, out) = (t.kernel("load")?, t.output(WORDS)?);
    let format = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT8) };
    let filled = |stream: u64| -> Result<_> {
        let image = t.context.image(named!(CL_MEM_READ_ONLY), kind, format, size)?;
        let pixels = random_bytes(t, stream, 4 * WORDS);
        // SAFETY: these are the image's rows.
        unsafe { t.queue.write_image(&image, Rows { pixel_bytes: 4, size }, &Host::of(&pixels)) }?;
        Ok((image, bytemuck::pod_collect_to_vec::<u8, u32>(&pixels)))
    };
    let (first, second) = (filled(0)?, filled(1)?);
    first.0.set(&kernel, 1)?;
    let launch = Launch::new(t, &kernel, WORDS, ARGUMENTS, &out)?;
    launch.expect("before any update", &first.1)?;
    launch.update(|config| config.args.push(Setting::one_pointer(1, handle(&second.0))))?;
    launch.expect("with another image", &second.1)
}
