
/* Logs the build status as the callback sees it; 1 stands for a query that failed. */
static void CL_CALLBACK on_built(cl_program program, void *data) {
    cl_build_status seen;
    if (clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof seen, &seen, NULL)) seen = 1;
    on_event(program, seen, data);
}
