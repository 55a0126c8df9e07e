//! Buffers with a fixed address on each device, from `cl_ext_buffer_device_address`.

mod addressed;
mod errors;

use std::ffi::c_void;

use fixtures::arguments::declared;
use fixtures::features::{SVM, V3_0};
use fixtures::kernels::{CommonProgram, kernel, random_words};
use fixtures::query::Answer;
use fixtures::{Site, devices};
use harness::cl::arg::{Arg, Handles, Pointer, Spelled};
use harness::cl::sys::*;
use harness::cl::{
    self, DeviceAddressFunctions, Host, Kernel, NdRange, View, call, enqueue, named, trace,
};
use harness::oracle::Allowed;
use harness::rules::prelude::*;
use harness::{Argument, Case, Requirement, Result, Source, Test, Value};

use super::device_sets::DeviceSet;
use addressed::*;

const FIXED: Rule = Rule {
    id: "buffer.device_address.fixed",
    text: "A buffer made with CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT has one address on each device for \
           its lifetime, which CL_MEM_DEVICE_ADDRESS_EXT lists in the order of the context.",
    section: api("CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT"),
    binds: Binds::Always,
    harm: Harm::WrongResult,
    khronos: Khronos::Also,
};

const OF_SUB_BUFFER: Rule = Rule {
    id: "buffer.device_address.sub_buffer",
    text: "The device address of a sub-buffer is that of its buffer plus its origin.",
    khronos: Khronos::Not,
    ..FIXED
};

const OF_SVM: Rule = Rule {
    id: "buffer.device_address.svm",
    text: "A buffer that uses an allocation of clSVMAlloc has that pointer as its device address.",
    ..FIXED
};

const AS_ARGUMENT: Rule = Rule {
    id: "buffer.device_address.argument",
    text: "clSetKernelArgDevicePointerEXT passes a kernel any address in a buffer, and any other \
           value that the kernel does not dereference.",
    section: api("clSetKernelArgDevicePointerEXT"),
    ..FIXED
};

const INDIRECT: Rule = Rule {
    id: "buffer.device_address.indirect",
    text: "A kernel can read and write, by their addresses, the buffers that \
           CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT names.",
    section: api("CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT"),
    ..FIXED
};

const ONE_DEVICE: &str = "test_cl_ext_buffer_device_address:private_address";
const SEVERAL_DEVICES: &str = "test_cl_ext_buffer_device_address:private_address_multi_device";

const EXTENSION: Requirement = Requirement::Extension(DeviceAddressFunctions::EXTENSION);

const TEXT: &str = include_str!("kernels.cl");

/// The words that one launch updates.
const SPAN: usize = 37;

pub fn cases() -> Vec<Case> {
    #[track_caller]
    fn case(name: &str, rule: Rule, body: fn(&Test<'_>) -> Result) -> Case {
        Case::new(format!("buffer.device_address.{name}"), rule, body)
            .family("buffer.device_address")
    }
    let cases = [
        case("fixed", FIXED, fixed)
            .about("Compares a buffer's address with a kernel's, before and after commands on it.")
            .khronos(ONE_DEVICE),
        case("sub_buffer", OF_SUB_BUFFER, sub_buffer)
            .about("Has a kernel report the addresses of sub-buffers."),
        case("svm", OF_SVM, svm)
            .about("Asks for the address of a buffer in shared virtual memory.")
            .requires([SVM])
            .khronos(ONE_DEVICE),
        case("argument", AS_ARGUMENT, argument)
            .about("Passes one kernel addresses at several offsets in two buffers, in turn.")
            .requires([SET_ARGUMENT])
            .khronos(ONE_DEVICE),
        case("wild_pointer", AS_ARGUMENT, wild_pointer)
            .about("Passes addresses of no buffer to a kernel that only stores them.")
            .requires([SET_ARGUMENT]),
        case("indirect", INDIRECT, indirect)
            .about("Has a kernel update buffers whose addresses it loads from memory.")
            .khronos(ONE_DEVICE),
        case("several_devices", FIXED, |t| each_device(t, DeviceSet::Several))
            .about("Updates a buffer on several devices in turn, each by its own address.")
            .requires([SET_ARGUMENT])
            .khronos(SEVERAL_DEVICES),
        case("sub_devices", FIXED, |t| each_device(t, DeviceSet::SubDevices))
            .about("Updates a buffer on sub-devices in turn, each by its own address.")
            .requires([SET_ARGUMENT]),
    ];
    let complete = |case: Case| {
        case.requires([EXTENSION, V3_0, Requirement::Int64]).common_program(Source::new(TEXT))
    };
    cases.into_iter().chain(errors::cases()).map(complete).collect()
}

fn expect_address(t: &Test<'_>, what: &str, found: View<'_, u64>, expected: Address) -> Result {
    let (value, Spelled(wanted, spelling)) = (found.values()[0], expected);
    t.expect_that(
        format!("{what}: expected {wanted:#x}, found {value:#x}"),
        value == wanted,
        || format!("*(cl_ulong *)({}) == {spelling}", found.place()),
    )
}

/// The address that the kernel `locate` gets for `argument`.
fn located(
    t: &Test<'_>,
    site: &Site,
    locate: &Kernel,
    argument: &dyn Argument,
) -> Result<Host<u64>> {
    let out = site.context().buffer(named!(CL_MEM_READ_WRITE), 8)?;
    site.queue().write(&out, 0, &[cl::POISON; 8])?;
    t.launch_on(site.queue(), locate, &NdRange::of(&[1]), &[argument, &out])?;
    Ok(site.queue().read(&out, 0, 1)?)
}

fn fixed(t: &Test<'_>) -> Result {
    let (site, locate, update) = (Site::of(t)?, kernel(t, "locate")?, kernel(t, "update")?);
    for (name, flags) in [
        ("plain", named!(CL_MEM_READ_WRITE)),
        ("alloc_host_ptr", named!(CL_MEM_ALLOC_HOST_PTR)),
        ("copy_host_ptr", named!(CL_MEM_COPY_HOST_PTR)),
    ] {
        t.variant(name, || {
            let words = random_words(t, 0, WORDS);
            let (host, is_copied) = (Host::of(&words), flags.value == CL_MEM_COPY_HOST_PTR);
            let host_ptr = if is_copied { host.address(0) } else { Pointer::null() };
            // SAFETY: the block has these words, and is only copied.
            let memory = unsafe { new_buffer(t.context, flags, host_ptr) }?;
            Answer::ask(t, &memory, declared(named!(CL_MEM_DEVICE_ADDRESS_EXT)))?
                .has_len::<cl_ulong>(1)?;
            let mut buffer = Addressed { addresses: addresses(t, &memory, 1)?, memory, words };
            let what = "CL_MEM_DEVICE_ADDRESS_EXT, which is no null pointer";
            t.expect(what, &buffer.addresses, Allowed::between(1, u64::MAX))?;
            if !is_copied {
                t.queue.write(&buffer.memory, 0, &buffer.words)?;
            }
            let memory = &buffer.memory;
            let expect_same = |when: &str| {
                let what = format!("the buffer's address in a kernel {when}");
                let seen = located(t, &site, &locate, memory)?;
                expect_address(t, &what, seen.view(), buffer.address(0, 0))?;
                let what = format!("CL_MEM_DEVICE_ADDRESS_EXT {when}");
                expect_address(t, &what, addresses(t, memory, 1)?.view(), buffer.address(0, 0))
            };
            expect_same("at first")?;
            t.queue.map::<u32>(memory, named!(CL_MAP_READ | CL_MAP_WRITE), 0, WORDS)?.unmap()?;
            expect_same("after a mapping")?;
            let (list, to_host) = (Handles::of(&[memory]), named!(CL_MIGRATE_MEM_OBJECT_HOST));
            // SAFETY: the list holds one buffer.
            unsafe { enqueue!(clEnqueueMigrateMemObjects(&t.queue, 1, &list, to_host), &[]) }?
                .wait()?;
            // It may take the place that the first has left.
            let _other = Addressed::new(t, &site, 1, 1)?;
            expect_same("after a migration to the host")?;
            t.launch(&update, &NdRange::of(&[WORDS]), &[memory, &Value(5u32)])?;
            buffer.update(0..WORDS, 5);
            buffer.expect_words(t, &t.queue, "after a kernel that has it as an argument")
        })?;
    }
    Ok(())
}

fn sub_buffer(t: &Test<'_>) -> Result {
    let (site, locate) = (Site::of(t)?, kernel(t, "locate")?);
    let (buffer, alignment) = (Addressed::new(t, &site, 1, 0)?, devices::alignment_of(t.device)?);
    let last = (4 * WORDS - 4) / alignment * alignment;
    for origin in [0, alignment, last].into_iter().filter(|origin| *origin <= last) {
        t.variant(format!("origin{origin}"), || {
            let seen = located(t, &site, &locate, &buffer.memory.sub_buffer(origin, 4)?)?;
            let what = format!("the address in a kernel of a sub-buffer at origin {origin}");
            expect_address(t, &what, seen.view(), buffer.address(0, origin / 4))
        })?;
    }
    Ok(())
}

fn svm(t: &Test<'_>) -> Result {
    // SAFETY: the host never touches it, and the buffer is released first.
    let shared: Host<u32> =
        unsafe { Host::shared((t.context, &t.queue), named!(CL_MEM_READ_WRITE), WORDS, 0) }?;
    // SAFETY: the allocation has these words, and outlives the buffer.
    let memory = unsafe { new_buffer(t.context, named!(CL_MEM_USE_HOST_PTR), shared.address(0)) }?;
    let expected = fixtures::properties::object(shared.address(0));
    let what = "CL_MEM_DEVICE_ADDRESS_EXT, against the pointer from clSVMAlloc";
    t.go_on(expect_address(t, what, addresses(t, &memory, 1)?.view(), expected.clone()))?;
    let seen = located(t, &Site::of(t)?, &kernel(t, "locate")?, &memory)?;
    let what = "the buffer's address in a kernel, against the pointer from clSVMAlloc";
    expect_address(t, what, seen.view(), expected)
}

fn argument(t: &Test<'_>) -> Result {
    let (site, functions, update) = (Site::of(t)?, functions(t)?, kernel(t, "update")?);
    let mut buffers = [Addressed::new(t, &site, 1, 0)?, Addressed::new(t, &site, 1, 1)?];
    let range = NdRange::of(&[SPAN]);
    // Nothing waits between the launches, so each must keep the address that it was given.
    for (addend, first) in (1u32..).zip([0, 1, 2, 67, 1 << 14, WORDS - SPAN]) {
        let buffer = &mut buffers[addend as usize % 2];
        let pointer = DevicePointer(&functions, buffer.address(0, first));
        t.launch(&update, &range, &[&pointer, &Value(addend)])?;
        buffer.update(first..first + SPAN, addend);
    }
    // An address gives a kernel all of its buffer, also what lies before it.
    let end = DevicePointer(&functions, buffers[0].address(0, 100 + SPAN));
    t.launch(&kernel(t, "update_before")?, &range, &[&end, &Value(9u32)])?;
    buffers[0].update(100..100 + SPAN, 9);
    for buffer in &buffers {
        buffer.expect_words(t, &t.queue, "after kernels that got addresses in it")?;
    }
    let [by_handle, by_address] = &mut buffers;
    t.launch(&update, &range, &[&by_handle.memory, &Value(7u32)])?;
    by_handle.update(0..SPAN, 7);
    let pointer = DevicePointer(&functions, by_address.address(0, 3));
    t.launch(&update, &range, &[&pointer, &Value(8u32)])?;
    by_address.update(3..3 + SPAN, 8);
    let when = "after one argument was an address, a buffer, and an address again";
    buffers.iter().try_for_each(|buffer| buffer.expect_words(t, &t.queue, when))
}

fn wild_pointer(t: &Test<'_>) -> Result {
    let (site, functions, locate) = (Site::of(t)?, functions(t)?, kernel(t, "locate")?);
    let buffer = Addressed::new(t, &site, 1, 0)?;
    for (name, address) in [
        ("null", Spelled(0, "0".into())),
        ("low", Spelled(0x1234, "0x1234".into())),
        ("past_the_end", buffer.address(0, WORDS)),
    ] {
        t.variant(name, || {
            let seen = located(t, &site, &locate, &DevicePointer(&functions, address.clone()))?;
            expect_address(t, "a pointer that the kernel only stores", seen.view(), address)
        })?;
    }
    Ok(())
}

/// An array, for the length of one call.
fn array(values: &[cl_ulong], addresses: &[Address]) -> Spelled<*const c_void> {
    Spelled(values.as_ptr().cast(), trace::c_array("cl_ulong", addresses.iter().map(Arg::spell)))
}

fn indirect(t: &Test<'_>) -> Result {
    let (site, update) = (Site::of(t)?, kernel(t, "update_indirectly")?);
    let mut buffers: Vec<Addressed> =
        (0..3).map(|stream| Addressed::new(t, &site, 1, stream)).collect::<Result<_>>()?;
    let table = t.context.buffer(named!(CL_MEM_READ_ONLY), 8 * buffers.len())?;
    // Each turn declares some buffers, and uses them from this word on.
    for (addend, (used, first)) in (1u32..).zip([(0..1, 0), (0..3, 5), (1..3, WORDS - SPAN)]) {
        let used = &mut buffers[used];
        let addresses_at = |word: usize| -> (Vec<cl_ulong>, Vec<Address>) {
            used.iter().map(|buffer| buffer.address(0, word)).map(|it| (it.0, it)).unzip()
        };
        let (bytes, (values, spelled)) = (8 * used.len(), addresses_at(0));
        let name = declared(named!(CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT));
        // SAFETY: the array has this size.
        unsafe { call!(clSetKernelExecInfo(&update, name, bytes, array(&values, &spelled))) }?;
        let (values, spelled) = addresses_at(first);
        let (blocking, from) = (named!(CL_TRUE), array(&values, &spelled));
        // SAFETY: the array has this size, and the write blocks.
        unsafe { enqueue!(clEnqueueWriteBuffer(&t.queue, &table, blocking, 0, bytes, from), &[]) }?;
        // The kernel must see what a command has just written.
        let fresh = random_words(t, 10 + u64::from(addend), SPAN);
        t.queue.write(&used[0].memory, 4 * first, &fresh)?;
        used[0].words[first..][..SPAN].copy_from_slice(&fresh);
        t.launch(&update, &NdRange::of(&[SPAN, used.len()]), &[&table, &Value(addend)])?;
        used.iter_mut().for_each(|buffer| buffer.update(first..first + SPAN, addend));
        let when = format!("after launch {addend} of a kernel that loads addresses");
        buffers.iter().try_for_each(|buffer| buffer.expect_words(t, &t.queue, &when))?;
    }
    Ok(())
}

fn each_device(t: &Test<'_>, devices: DeviceSet) -> Result {
    let (sites, functions) =
        (devices.sites(t, |device, _| has_set_argument(device))?, functions(t)?);
    let program = t.program_for_all(sites[0].context(), TEXT)?;
    let (locate, update) = (program.kernel(c"locate")?, program.kernel(c"update")?);
    let mut buffer = Addressed::new(t, &sites[0], sites.len(), 0)?;
    // The first device comes again, to find what the others have written.
    for (addend, index) in (1u32..).zip((0..sites.len()).chain([0])) {
        let (site, first) = (&sites[index], 2 * addend as usize);
        DevicePointer(&functions, Spelled(0, "0".into())).set(&update, 0)?;
        let pointer = DevicePointer(&functions, buffer.address(index, first));
        t.launch_on(site.queue(), &update, &NdRange::of(&[SPAN]), &[&pointer, &Value(addend)])?;
        buffer.update(first..first + SPAN, addend);
        buffer.expect_words(t, site.queue(), &format!("after a kernel on device {index}"))?;
        let what = format!("the buffer's address in a kernel on device {index}");
        let seen = located(t, site, &locate, &buffer.memory)?;
        expect_address(t, &what, seen.view(), buffer.address(index, 0))?;
    }
    Ok(())
}
