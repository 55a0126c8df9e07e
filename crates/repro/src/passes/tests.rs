//! What the passes must keep. Running a program cannot show that, since a program that has lost a
//! write or a wait may fail just as it did.

use cl::trace::{Recording, c_string};

use super::*;
use crate::{End, KernelTest};

const START: &str = "
    cl_context context1 = MUST_MAKE(clCreateContext(NULL, 1, (cl_device_id[]){device}, NULL, NULL, &status));
    cl_command_queue queue1 = MUST_MAKE(clCreateCommandQueue(context1, device, 0, &status));
    cl_mem memory1 = MUST_MAKE(clCreateBuffer(context1, 0, 4, NULL, &status));
    cl_mem memory2 = MUST_MAKE(clCreateBuffer(context1, 0, 4, NULL, &status));
    unsigned char *host1 = host_block(4);
    unsigned char *host2 = host_block(4);";

const KERNEL: &str = r#"
    cl_program program1 = MUST_MAKE(clCreateProgramWithSource(context1, 1, (void *)(const char *[]){source1}, NULL, &status));
    MUST_SUCCEED(clBuildProgram(program1, 1, (cl_device_id[]){device}, "-cl-std=CL1.2", NULL, NULL));
    cl_kernel kernel1 = MUST_MAKE(clCreateKernel(program1, "k", &status));"#;

const SOURCE: &str = "kernel void other(void) {}\n\
    kernel void k(global char *in, int unused, global char *out) {\n    \
    out[get_global_id(0)] = in[get_global_id(0)];\n}\n";

const READ: &str =
    "MUST_SUCCEED(clEnqueueReadBuffer(queue1, memory1, CL_TRUE, 0, 4, host1, 0, NULL, NULL));";
const CHECK: &str = r#"expect_bits("it", host1 + 2, 1, 1, (uint64_t[]){0x3, 0x5});"#;

/// After every pass but those that change no more than the spelling.
fn reduced(pieces: &[&str]) -> Program {
    let lines = [START].iter().chain(pieces).flat_map(|piece| piece.lines()).map(str::trim);
    let recording = Recording {
        declarations: vec![format!("const char *source1 =\n{};", c_string(SOURCE.as_bytes()))],
        statements: lines.filter(|line| !line.is_empty()).map(String::from).collect(),
        ends_at_a_check: true,
    };
    let fault = Ending { step: None, verdict: "wrong value".into(), complaint: String::new() };
    let passes = Vec::from_iter(Pass::ALL.into_iter().filter(|pass| pass.suits_kernel_tests()));
    apply(&pinned(&Program::new(&recording, End::Nothing, 1), &fault), &passes, &fault)
}

/// Statements that end in `// stays` must still be there, and those in `// goes` must not.
#[track_caller]
fn expect_marks(pieces: &[&str]) {
    let unmarked =
        Vec::from_iter(pieces.iter().map(|it| it.replace(" // stays", "").replace(" // goes", "")));
    let program = reduced(&Vec::from_iter(unmarked.iter().map(String::as_str)));
    let text: String = program.statements.iter().map(Statement::text).collect();
    for (statement, mark) in
        pieces.iter().flat_map(|it| it.lines()).filter_map(|it| it.trim().split_once(" // "))
    {
        let is_there = text.contains(&Statement::parse(0, statement).text());
        assert_eq!(is_there, mark == "stays", "{statement} {mark}, but there is:\n{text}");
    }
}

#[test]
fn what_flows_into_the_checked_value_stays() {
    let steps = r#"
        MUST_SUCCEED(clEnqueueWriteBuffer(queue1, memory2, CL_FALSE, 0, 4, "abcd", 0, NULL, NULL)); // stays
        MUST_SUCCEED(clEnqueueCopyBuffer(queue1, memory2, memory1, 0, 0, 4, 0, NULL, NULL)); // stays
        MUST_SUCCEED(clGetMemObjectInfo(memory1, CL_MEM_MAP_COUNT, 4, host2, NULL)); // goes
        MUST_SUCCEED(clEnqueueReadBuffer(queue1, memory2, CL_TRUE, 0, 4, host2, 0, NULL, NULL)); // goes
        MUST_SUCCEED(clReleaseMemObject(memory2)); // goes"#;
    expect_marks(&[steps, READ, CHECK]);
}

#[test]
fn writes_through_shared_memory_stay() {
    let steps = r#"
        memcpy(host2, "abcd", 4); // stays
        cl_mem memory3 = MUST_MAKE(clCreateBuffer(context1, CL_MEM_USE_HOST_PTR, 4, host2, &status));
        cl_mem memory4 = MUST_MAKE(clCreateSubBuffer(memory3, 0, 0, &(cl_buffer_region){0, 2}, &status));
        unsigned char *mapped1 = MUST_MAKE(clEnqueueMapBuffer(queue1, memory4, CL_TRUE, CL_MAP_WRITE, 0, 2, 0, NULL, NULL, &status));
        memcpy(mapped1, "ab", 2); // stays
        MUST_SUCCEED(clEnqueueUnmapMemObject(queue1, memory4, mapped1, 0, NULL, NULL)); // stays
        MUST_SUCCEED(clEnqueueReadBuffer(queue1, memory3, CL_TRUE, 0, 4, host1, 0, NULL, NULL));"#;
    expect_marks(&[steps, CHECK]);
}

#[test]
fn a_wait_that_is_left_out_is_made_up_for() {
    for wait in [
        "MUST_SUCCEED(clEnqueueReadBuffer(queue1, memory2, CL_TRUE, 0, 4, host2, 0, NULL, NULL));",
        "cl_event event1 = NULL;
        MUST_SUCCEED(clEnqueueMarkerWithWaitList(queue1, 0, NULL, &event1));
        MUST_SUCCEED(clWaitForEvents(1, (cl_event[]){event1}));",
    ] {
        let program = reduced(&[&READ.replace("CL_TRUE", "CL_FALSE"), wait, CHECK]);
        let calls = Vec::from_iter(program.statements.iter().rev().take(3).map(|it| &*it.function));
        assert_eq!(calls, ["expect_bits", "clFinish", "clEnqueueReadBuffer"]);
    }
}

#[test]
fn a_wait_stays_if_an_event_can_tell() {
    let steps = "
        cl_event event1 = NULL;
        MUST_SUCCEED(clEnqueueMarkerWithWaitList(queue1, 0, NULL, &event1));
        cl_event event2 = NULL;
        MUST_SUCCEED(clFinish(queue1));
        MUST_SUCCEED(clEnqueueMarkerWithWaitList(queue1, 0, NULL, &event2));
        MUST_SUCCEED(clFinish(queue1));
        expect_later(event1, event2);";
    assert_eq!(reduced(&[steps]).statements.iter().filter(|it| it.is("clFinish")).count(), 2);
}

#[test]
fn commands_that_may_hold_others_back_stay() {
    let steps = r#"
        cl_event event1 = MUST_MAKE(clCreateUserEvent(context1, &status));
        MUST_SUCCEED(clEnqueueFillBuffer(queue1, memory2, "\x61", 1, 0, 4, 1, (cl_event[]){event1}, NULL)); // stays
        cl_event event2 = NULL;
        MUST_SUCCEED(clEnqueueMarkerWithWaitList(queue1, 0, NULL, &event2));
        MUST_SUCCEED(clFlush(queue1)); // stays
        MUST_SUCCEED(clGetEventInfo(event2, CL_EVENT_COMMAND_EXECUTION_STATUS, 4, host1, NULL));"#;
    expect_marks(&[steps, CHECK]);
}

#[test]
fn the_release_of_a_queue_still_flushes_it() {
    let steps = "
        cl_event event1 = NULL;
        MUST_SUCCEED(clEnqueueMarkerWithWaitList(queue1, 0, NULL, &event1));
        MUST_SUCCEED(clReleaseCommandQueue(queue1));
        poll_event(event1);";
    assert!(reduced(&[steps]).has_text("clFlush(queue1)"));
}

#[test]
fn references_stay_where_they_can_be_seen() {
    let counted = "
        MUST_SUCCEED(clRetainContext(context1)); // stays
        MUST_SUCCEED(clReleaseMemObject(memory2)); // stays
        MUST_SUCCEED(clGetContextInfo(context1, CL_CONTEXT_REFERENCE_COUNT, 4, host1, NULL));";
    expect_marks(&[counted, CHECK]);
    let rebuilt = r#"
        MUST_SUCCEED(clReleaseKernel(kernel1)); // stays
        MUST_SUCCEED(clBuildProgram(program1, 0, NULL, "", NULL, NULL));"#;
    expect_marks(&[KERNEL, rebuilt]);
}

#[test]
fn what_makes_a_call_invalid_stays() {
    let rebuilt =
        "MUST_RETURN(clBuildProgram(program1, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);";
    assert!(reduced(&[KERNEL, rebuilt]).has_text("clCreateKernel"));
    let mapped_twice = r#"
        MUST_SUCCEED(clEnqueueWriteBuffer(queue1, memory1, CL_TRUE, 0, 4, "abcd", 0, NULL, NULL)); // goes
        unsigned char *mapped1 = MUST_MAKE(clEnqueueMapBuffer(queue1, memory1, CL_TRUE, CL_MAP_WRITE, 0, 2, 0, NULL, NULL, &status)); // stays
        MUST_RETURN(clEnqueueMapBuffer(queue1, memory1, CL_TRUE, CL_MAP_WRITE, 0, 2, 0, NULL, NULL, &status), CL_INVALID_OPERATION);"#;
    expect_marks(&[mapped_twice]);
}

#[test]
fn a_call_that_is_not_known_stays_with_all_that_it_names() {
    let steps = r#"
        MUST_SUCCEED(clEnqueueWriteBuffer(queue1, memory2, CL_FALSE, 0, 4, "abcd", 0, NULL, NULL)); // stays
        MUST_SUCCEED(clCommandNewKHR(memory2, memory1)); // stays
        cl_command_queue queue2 = MUST_MAKE(clCreateCommandQueueWithProperties(context1, device, host2, &status)); // stays
        MUST_SUCCEED(clUnloadCompiler()); // stays"#;
    expect_marks(&[steps, READ, CHECK]);
}

#[test]
fn another_kernel_stays_only_if_the_two_can_share_variables() {
    let steps = r#"
        cl_kernel kernel2 = MUST_MAKE(clCreateKernel(program1, "other", &status));
        MUST_SUCCEED(clEnqueueTask(queue1, kernel2, 0, NULL, NULL)); // goes
        MUST_SUCCEED(clSetKernelArg(kernel1, 0, 8, (cl_mem[]){memory1}));
        MUST_SUCCEED(clEnqueueTask(queue1, kernel1, 0, NULL, NULL)); // stays"#;
    expect_marks(&[KERNEL, steps, READ, CHECK]);
    expect_marks(&[
        &KERNEL.replace("CL1.2", "CL2.0"),
        &steps.replace("goes", "stays"),
        READ,
        CHECK,
    ]);
}

fn kernel_test(notes: &str) -> Option<String> {
    let arguments = r#"
        MUST_SUCCEED(clEnqueueWriteBuffer(queue1, memory2, CL_TRUE, 0, 4, "\x01\x02\x03\x04", 0, NULL, NULL));
        MUST_SUCCEED(clEnqueueFillBuffer(queue1, memory1, "\xa5\xa5", 2, 0, 4, 0, NULL, NULL));
        MUST_SUCCEED(clSetKernelArg(kernel1, 0, 8, (cl_mem[]){memory2}));
        MUST_SUCCEED(clSetKernelArg(kernel1, 1, 4, "abcd"));
        MUST_SUCCEED(clSetKernelArg(kernel1, 2, 8, (cl_mem[]){memory1}));"#;
    let launch = "MUST_SUCCEED(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, (size_t[]){4}, NULL, 0, NULL, NULL));";
    Some(
        KernelTest::of(&reduced(&[KERNEL, arguments, notes, launch, READ, CHECK]), None)?
            .to_string(),
    )
}

#[test]
fn work_items_are_left_out_only_on_the_word_of_the_case() {
    let expected = "/*!\n[config]\nbuild_options: -cl-std=CL1.2\n\n[test]\nkernel_name: k\ndimensions: 1\n\
        global_size: 1 0 0\nlocal_size: NULL\narg_in: 0 buffer uchar[1] 0x3\narg_in: 1 buffer uchar[1] 0xa5\n\
        arg_out: 1 buffer uchar[1] 0x4 tolerance 1\n!*/\n\nkernel void k(global char *in, global char *out) {\n    \
        out[get_global_id(0)] = in[get_global_id(0)];\n}\n";
    assert_eq!(
        kernel_test("NOTE_PER_ITEM(memory1, 1);\nNOTE_PER_ITEM(memory2, 1);").unwrap(),
        expected
    );
    assert_eq!(kernel_test(""), None, "nothing says which work-item writes the value");
}

#[test]
fn a_launch_stays_that_reaches_a_buffer_by_its_device_address() {
    let launch = "
        MUST_SUCCEED(clGetMemObjectInfo(memory1, CL_MEM_DEVICE_ADDRESS_EXT, 8, (void *)host2, NULL));
        MUST_SUCCEED(clSetKernelArgDevicePointerEXT(kernel1, 2, ((cl_ulong *)(host2 + 0))[0] + 0));
        MUST_SUCCEED(clEnqueueNDRangeKernel(queue1, kernel1, 1, NULL, (size_t[]){4}, NULL, 0, NULL, NULL));";
    assert!(reduced(&[KERNEL, launch, READ, CHECK]).has_text("clEnqueueNDRangeKernel"));
}

#[test]
fn only_the_functions_that_are_called_are_looked_up() {
    let steps = r#"
    cl_int (CL_API_CALL *clUsedKHR)(void *) = clGetExtensionFunctionAddressForPlatform(platform, "clUsedKHR"); // stays
    cl_int (CL_API_CALL *clSpareKHR)(void *) = clGetExtensionFunctionAddressForPlatform(platform, "clSpareKHR"); // goes
    MUST_SUCCEED(clUsedKHR(memory1)); // stays"#;
    expect_marks(&[steps, READ, CHECK]);
}
