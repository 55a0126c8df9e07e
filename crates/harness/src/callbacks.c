
/* The calls that the driver has made to our callbacks: for each, its tag, status and whether it was about the right object. */
typedef struct {
    atomic_int begun, ended;
    int32_t rows[1024][3];
} calls_t;

typedef struct {
    calls_t *calls;
    int32_t tag;
    void *object;
} listener_t;

static inline void CL_CALLBACK on_event(void *object, cl_int code, void *data) {
    listener_t *listener = data;
    int32_t *row = listener->calls->rows[listener->calls->begun++ % 1024];
    row[0] = listener->tag, row[1] = code, row[2] = !listener->object || object == listener->object;
    listener->calls->ended++;
}

static inline void CL_CALLBACK on_object(void *object, void *data) { on_event(object, 0, data); }

static inline void await_calls(calls_t *calls, int count) {
    for (unsigned waited = 0; calls->ended < count && waited < patience_ms; waited++) pause_ms(1);
    expect("every callback is called", calls->ended >= count);
}
