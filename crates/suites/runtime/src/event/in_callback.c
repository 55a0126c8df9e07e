
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* A callback that makes some calls, and logs their code in the place of a status. */
typedef struct inside {
    cl_command_queue queue;
    cl_mem buffer;
    cl_event user_event;
    cl_int (*calls)(struct inside *, cl_event);
    listener_t *listener;
} inside_t;

static inline void CL_CALLBACK calls_inside(cl_event event, cl_int status, void *data) {
    inside_t *it = data;
    on_event(event, it->calls(it, event), it->listener);
}

static inline cl_int in_event_info(inside_t *it, cl_event event) {
    return clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &(cl_int){0}, NULL);
}

static inline cl_int in_profiling_info(inside_t *it, cl_event event) {
    return clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(cl_ulong), &(cl_ulong){0}, NULL);
}

static inline cl_int in_retain_event(inside_t *it, cl_event event) {
    cl_int code = clRetainEvent(event);
    return code ? code : clReleaseEvent(event);
}

static inline void CL_CALLBACK no_more_calls(cl_event event, cl_int status, void *data) {}

static inline cl_int in_set_callback(inside_t *it, cl_event event) {
    return clSetEventCallback(event, CL_COMPLETE, no_more_calls, NULL);
}

static inline cl_int in_set_user_event(inside_t *it, cl_event event) {
    return clSetUserEventStatus(it->user_event, CL_COMPLETE);
}

static inline cl_int in_queue_info(inside_t *it, cl_event event) {
    return clGetCommandQueueInfo(it->queue, CL_QUEUE_REFERENCE_COUNT, sizeof(cl_uint), &(cl_uint){0}, NULL);
}

static inline cl_int in_sub_buffer(inside_t *it, cl_event event) {
    cl_int code;
    cl_mem part = clCreateSubBuffer(it->buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 64}, &code);
    return code ? code : clReleaseMemObject(part);
}

static inline cl_int in_flush(inside_t *it, cl_event event) { return clFlush(it->queue); }

static inline cl_int in_enqueue(inside_t *it, cl_event event) {
    return clEnqueueFillBuffer(it->queue, it->buffer, &(cl_uchar){1}, 1, 0, 64, 0, NULL, NULL);
}

static inline cl_int in_enqueue_behind(inside_t *it, cl_event event) {
    return clEnqueueMarkerWithWaitList(it->queue, 1, &event, NULL);
}
