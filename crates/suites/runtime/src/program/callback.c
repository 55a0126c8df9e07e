
static cl_event built_event;

/* Completes the event, and logs the build status that it sees; 1 stands for a failed query. */
static void CL_CALLBACK on_built(cl_program program, void *data) {
    cl_build_status seen;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof seen, &seen, NULL)) seen = 1;
    clSetUserEventStatus(built_event, CL_COMPLETE);
    on_event(program, seen, data);
}
