//! Updates of the other kinds of argument, and of execution information.

use std::rc::Rc;

use fixtures::Site;
use fixtures::arguments::handle;
use fixtures::command::Command;
use fixtures::command_buffer::{
    DispatchConfig, Recording, Setting, Slot, Update, fit_site, updatable_fields,
};
use fixtures::features::SVM;
use fixtures::kernels::{CommonProgram, kernel, random_words};
use fixtures::memory::{Memory, Storage, random_bytes};
use harness::cl::arg::{Named, Null, Pointer, Pointers};
use harness::cl::sys::*;
use harness::cl::{
    DescriptorArg, FormatArg, Host, ImageFormat, Kernel, Mem, NdRange, Rows, call, create, named,
};
use harness::{
    Argument, Buffer, Case, Local, Requirement, Result, Source, Test, Value, set_arguments,
};

use super::claims;
use super::dispatch::{
    ARGUMENTS, EXEC_INFO, GLOBAL, LOCAL, NEW_ARGUMENTS, NEW_EXEC_INFO, OFFSET, mutable, updatable,
    update_function,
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
        let text = "kernel void OWN(load)(global uint *out, read_only IMAGE src, sampler_t sampler, write_only IMAGE dst) {
    int i = get_global_id(0);
    uint4 pixel = read_imageui(src, sampler, PLACE);
    write_imageui(dst, PLACE, pixel);
    out[i] = as_uint(convert_uchar4(pixel));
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
        plain(case("large_groups", "Updates the arguments and the range of a launch of the largest work-groups.",
            "mutable_command_full_dispatch", |t| together(t, false))),
        plain(case("with_exec_info", "Updates the same, a pointer and the memory that is reached through it, at once.",
            "mutable_dispatch_svm_arguments mutable_command_full_dispatch", |t| together(t, true)))
            .requires([SVM, NEW_EXEC_INFO]),
        of_image(case("image_1d", "Gives a launch other 1D images to read and to write.", "mutable_dispatch_image_1d_arguments",
            |t| image(t, named!(CL_MEM_OBJECT_IMAGE1D), [WORDS, 1, 1])), "image1d_t", "i"),
        of_image(case("image_2d", "Gives a launch other 2D images to read and to write.", "mutable_dispatch_image_2d_arguments",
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
        range: NdRange,
        fields: cl_bitfield,
        out: &'a Buffer<u32>,
    ) -> Result<Self> {
        out.set(kernel, 0)?;
        t.queue.finish()?;
        let recording = Recording::on(&[&fit_site(&Site::of(t)?, 0)?], &mutable())?;
        let slot = Slot { properties: updatable(fields), ..Slot::after(&recording, &[]) };
        let (_, command) = slot.record_mutable(&Command::launch(&recording.site, kernel, range))?;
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
    let launch = Launch::new(t, &kernel, NdRange::of(&[1]), ARGUMENTS, &out)?;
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
    let launch = Launch::new(t, &kernel, NdRange::of(&[1]), ARGUMENTS, &out)?;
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

/// Gives a launch buffers that no command has used, so only the update can make the driver
/// allocate them.
pub fn unused_buffers(t: &Test<'_>) -> Result {
    let text = "kernel void OWN(copy)(global uint *out, global const uint *src) {
    out[get_global_id(0)] = src[get_global_id(0)];
}";
    let kernel = t.program_of(t.context, &Source::new(text))?.kernel(c"copy")?;
    let (words, new_words) = (random_words(t, 0, WORDS), random_words(t, 1, WORDS));
    let (src, out) = (t.input(&words)?, t.output(WORDS)?);
    src.set(&kernel, 1)?;
    let launch = Launch::new(t, &kernel, NdRange::of(&[WORDS]), ARGUMENTS, &out)?;
    launch.expect("before any update", &words)?;
    let (flags, mut host) = (named!(CL_MEM_COPY_HOST_PTR), Host::of(&new_words));
    // SAFETY: the block has that size.
    let new_src: Mem =
        unsafe { create!(clCreateBuffer(t.context, flags, 4 * WORDS, host.pointer())) }?;
    let new_out = t.context.buffer(named!(CL_MEM_READ_WRITE), 4 * WORDS)?;
    launch.update(|config| {
        config.args.push(Setting::one_pointer(0, handle(&new_out)));
        config.args.push(Setting::one_pointer(1, handle(&new_src)));
    })?;
    launch.expect("in the buffer that it was recorded with", &[])?;
    let found: Host<u32> = t.queue.read(&new_out, 0, WORDS)?;
    t.expect_equal("the buffer that the update gave", &found, &new_words)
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
    let launch = Launch::new(t, &kernel, NdRange::of(&[WORDS]), ARGUMENTS, &out)?;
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
    address.set(&kernel, 1)?;
    name_indirect(&kernel, &sources[0])?;
    point_at(&sources[0])?;
    let launch = Launch::new(t, &kernel, NdRange::of(&[WORDS]), EXEC_INFO, &out)?;
    launch.expect("before any update", &words_of(&sources[0], 0))?;
    point_at(&sources[1])?;
    t.queue.finish()?;
    launch.update(|config| {
        config
            .exec_infos
            .push(Setting::one_pointer(CL_KERNEL_EXEC_INFO_SVM_PTRS, sources[1].pointer()))
    })?;
    launch.expect("with another allocation named", &words_of(&sources[1], 0))
}

/// One config has every kind of change that the device can make.
fn together(t: &Test<'_>, is_indirect: bool) -> Result {
    const ITEMS: usize = 1 << 14;
    let (kernel, site, fields) = (kernel(t, "gather")?, Site::of(t)?, updatable_fields(t.device)?);
    let group = t.work_group_size(&kernel)?.min(t.work_item_sizes()?[0]).min(ITEMS);
    // Both this and its half are whole groups, of either size.
    let group = if group > 1 { group & !1 } else { 1 };
    let items = ITEMS.next_multiple_of(2 * group);
    let storage = if is_indirect { Storage::COARSE_SVM } else { Storage::BUFFER };
    let source = |stream: u64| Memory::random(t, &site, storage, stream, 4 * items);
    let (sources, out) = ([source(0)?, source(1)?], t.output(items)?);
    let holders =
        if is_indirect { Some([holder(t, &sources[0])?, holder(t, &sources[1])?]) } else { None };
    let from = holders.as_ref().unwrap_or(&sources);
    set_arguments(&kernel, &[&out, &from[0], &Value(u32::from(is_indirect)), &Value(0_u32)])?;
    if is_indirect {
        name_indirect(&kernel, &sources[0])?;
    }
    let expected = |source: &Memory, addend: usize, [offset, global, local]: [usize; 3]| {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(source.bytes());
        let more = |i: usize| (addend + 3 * offset + 5 * local + 7 * (i % local)) as u32;
        Vec::from_iter((0..global).map(|i| words[i].wrapping_add(more(i))))
    };
    let range = NdRange { offset: vec![0], global: vec![items], local: vec![group] };
    let launch = Launch::new(t, &kernel, range, fields, &out)?;
    launch.expect("before any update", &expected(&sources[0], 0, [0, items, group]))?;

    let mut sizes = [0, items, group];
    launch.update(|config| {
        config.args.push(Setting::bytes(3, &9_u32.to_ne_bytes()));
        if is_indirect {
            config.svm_args.push(Setting::address(1, size_of::<usize>(), from[1].pointer()));
            let name = CL_KERNEL_EXEC_INFO_SVM_PTRS;
            config.exec_infos.push(Setting::one_pointer(name, sources[1].pointer()));
        } else {
            config.args.push(Setting::one_pointer(1, from[1].pointer()));
        }
        let NdRange { offset, global, local } = &mut config.range;
        let changes =
            [(OFFSET, offset, 43), (GLOBAL, global, items / 2), (LOCAL, local, group.div_ceil(2))];
        for (size, (field, given, new)) in sizes.iter_mut().zip(changes) {
            if fields & field != 0 {
                (*size, *given) = (new, vec![new]);
            }
        }
    })?;
    launch.expect("after the update", &expected(&sources[1], 9, sizes))
}

/// Shared virtual memory that holds the address of `source`.
fn holder(t: &Test<'_>, source: &Memory) -> Result<Memory> {
    const BYTES: usize = size_of::<usize>();
    let holder = Memory::new(t, &source.site, Storage::COARSE_SVM, &[0; BYTES])?;
    let address: Host<usize> = Host::of_pointer(source.pointer());
    let (dst, src) = (holder.pointer(), address.const_pointer());
    // SAFETY: both have that size, and the copy blocks.
    unsafe {
        call!(clEnqueueSVMMemcpy(&t.queue, named!(CL_TRUE), dst, src, BYTES, 0, Null, Null))
    }?;
    Ok(holder)
}

fn name_indirect(kernel: &Kernel, memory: &Memory) -> Result {
    let (name, list) = (named!(CL_KERNEL_EXEC_INFO_SVM_PTRS), &Pointers::of([memory.pointer()]));
    // SAFETY: the size is that of the one pointer.
    Ok(unsafe { call!(clSetKernelExecInfo(kernel, name, size_of::<usize>(), list)) }?)
}

fn image(t: &Test<'_>, kind: Named<cl_mem_object_type>, size: [usize; 3]) -> Result {
    let (kernel, out) = (t.kernel("load")?, t.output(WORDS)?);
    let format = ImageFormat { order: named!(CL_RGBA), data_type: named!(CL_UNSIGNED_INT8) };
    let rows = Rows { pixel_bytes: 4, size };
    let pixels = [0, 1, 2, 3].map(|stream| random_bytes(t, stream, 4 * WORDS));
    let image_of = |bytes: &[u8]| {
        let (flags, mut host) = (named!(CL_MEM_COPY_HOST_PTR), Host::of(bytes));
        let format = FormatArg::new(format.order, format.data_type);
        let descriptor = DescriptorArg::new(kind.value, size, None);
        // SAFETY: these are the image's rows, and they are copied during the call.
        unsafe { create!(clCreateImage(t.context, flags, &format, &descriptor, host.pointer())) }
    };
    let (src, dst) = (image_of(&pixels[0])?, image_of(&pixels[1])?);
    let sampler = t.context.sampler(false, named!(CL_ADDRESS_NONE), named!(CL_FILTER_NEAREST))?;
    set_arguments(&kernel, &[&out, &src, &sampler, &dst])?;
    let launch = Launch::new(t, &kernel, NdRange::of(&[WORDS]), ARGUMENTS, &out)?;
    let holds = |image: &Mem, what: &str, when: &str, bytes: &[u8]| {
        // SAFETY: these are the image's rows.
        let found: Host<u8> = unsafe { t.queue.read_image(image, rows) }?;
        t.expect_equal(format_args!("{what} {when}"), &found, bytes)
    };
    let expect = |when: &str, written: &Mem, bytes: &[u8]| {
        launch.expect(when, &bytemuck::pod_collect_to_vec(bytes))?;
        holds(written, "the image that is written", when, bytes)?;
        holds(&dst, "the first image that was written", when, &pixels[0])
    };
    // No command has used the new image, so only the update can make the driver allocate it.
    let give = |index: cl_uint, bytes: &[u8]| -> Result<Mem> {
        let image = image_of(bytes)?;
        launch.update(|config| config.args.push(Setting::one_pointer(index, handle(&image))))?;
        Ok(image)
    };
    expect("before any update", &dst, &pixels[0])?;
    let new_dst = give(3, &pixels[2])?;
    expect("with another image to write", &new_dst, &pixels[0])?;
    let _new_src = give(1, &pixels[3])?;
    expect("with another image to read", &new_dst, &pixels[3])
}
