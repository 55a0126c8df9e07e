#if defined(cl_khr_subgroups) && __OPENCL_C_VERSION__ < 300
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Every kernel says where its work-items are, since that is the driver's choice.
static size_t OWN(report_place)(global uint *places) {
    size_t item = get_global_linear_id();
    places[3 * item] = get_sub_group_id();
    places[3 * item + 1] = get_sub_group_local_id();
    places[3 * item + 2] = get_max_sub_group_size();
    return item;
}

