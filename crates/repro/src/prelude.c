#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#ifdef __APPLE__
#define _DARWIN_C_SOURCE
#define CL_SILENCE_DEPRECATION
#if __has_include(<CL/opencl.h>)
#include <CL/opencl.h>
#else
#include <OpenCL/opencl.h>
#endif
#else
#include <CL/cl.h>
#include <CL/cl_ext.h>
#endif
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#include <time.h>
#endif
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

enum { FAULT_GONE = 0, FAULT_SHOWN = 1, CANNOT_RUN = 2 };
static cl_platform_id platform;
static cl_device_id device;
static cl_int status = CL_INT_MAX;
static FILE *verdicts; /* If not standard output. */

/* Commands may still be running, so the driver is not asked to shut down. */
static _Noreturn void finish(int code, const char *message) {
    fprintf(verdicts ? verdicts : stdout, "%s\n", message);
    fflush(NULL);
#ifdef _WIN32
    /* There, _Exit still unloads libraries. */
    TerminateProcess(GetCurrentProcess(), (UINT)code);
#endif
    _Exit(code);
}

/* Compares the ASCII alone, since a name that is not UTF-8 was not recorded byte for byte. */
static int compare_ascii(const char *a, const char *b) {
    for (;; a++, b++) {
        while (*a & 0x80) a++;
        while (*b & 0x80) b++;
        if (*a != *b || !*a) return *a - *b;
    }
}

/* Takes the device that failed, or one whose name holds `part`. "ok" from any other would read as "fixed". */
static void find_device(const char *part, const char *failed_platform, const char *failed_device) {
    cl_platform_id platforms[33] = {0};
    clGetPlatformIDs(32, platforms, NULL);
    for (int p = 0; (platform = platforms[p]); p++) {
        cl_device_id devices[65] = {0};
        char maker[1024] = "", name[1024] = "";
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof maker, maker, NULL);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 64, devices, NULL);
        for (int d = 0; (device = devices[d]); d++) {
            if (clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL)) continue;
            if (part ? !strstr(name, part) : compare_ascii(maker, failed_platform) || compare_ascii(name, failed_device)) continue;
            for (char *c = name; *c; c++) *c = *c >= ' ' && *c <= '~' ? *c : '?';
            printf("device: %s\n", name);
            return;
        }
    }
    finish(CANNOT_RUN, "the device is not here; to use another, give part of its name");
}

#ifdef _WIN32
#define THREAD(name) DWORD WINAPI name(void *argument)
static void spawn(THREAD((*run)), void *argument) { CreateThread(NULL, 0, run, argument, 0, NULL); }
static void pause_ms(unsigned ms) { Sleep(ms); }
#else
#define THREAD(name) void *name(void *argument)
static void spawn(THREAD((*run)), void *argument) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument)) finish(CANNOT_RUN, "cannot start a thread");
}
static void pause_ms(unsigned ms) { nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL); }
#endif

static inline void must_return(const char *call, cl_int code, const cl_int *allowed) {
    status = CL_INT_MAX;
    for (const cl_int *next = allowed; *next != CL_INT_MAX; next++)
        if (code == *next) return;
    printf("%s gave %d, expected %d%s\n", call, code, allowed[0], allowed[1] != CL_INT_MAX ? " or another" : "");
    finish(FAULT_SHOWN, "FAULT: wrong error code");
}
#define MUST_RETURN(call, ...) must_return(#call, call, (cl_int[]){__VA_ARGS__, CL_INT_MAX})
#define MUST_HAVE_GIVEN(function, ...) must_return(#function, status, (cl_int[]){__VA_ARGS__, CL_INT_MAX})
#define MUST_SUCCEED(call) must_return(#call, call, (cl_int[]){CL_SUCCESS, CL_INT_MAX})

static inline void *must_make(const char *call, void *made) {
    must_return(call, status, (cl_int[]){CL_SUCCESS, CL_INT_MAX});
    if (!made) finish(FAULT_SHOWN, "FAULT: a call that succeeded gave NULL");
    return made;
}
#define MUST_MAKE(call) must_make(#call, call)

static inline void expect(const char *what, int holds) {
    if (holds) return;
    printf("failed check: %s\n", what);
    finish(FAULT_SHOWN, "FAULT: it does not hold");
}

/* What follows was written for an answer that the driver gave. With another, the two may agree. */
static inline void rest_on(const char *what, int is_unchanged) {
    if (is_unchanged) return;
    printf("changed: %s\n", what);
    finish(FAULT_GONE, "ok: the answer that was at fault has changed; run the case to judge the new one");
}

static inline size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static inline void expect_bytes(const char *what, const void *found, const void *expected, size_t size) {
    const unsigned char *f = found, *e = expected;
    for (size_t i = 0; i < size; i++) {
        if (f[i] == e[i]) continue;
        printf("%s: byte %llu is 0x%02x, expected 0x%02x\n", what, (unsigned long long)i, f[i], e[i]);
        finish(FAULT_SHOWN, "FAULT: wrong data");
    }
}

/* The value's bits must lie in one of `count` ranges, each a pair of inclusive ends. */
static inline void expect_bits(const char *what, const void *found, size_t size, size_t count, const uint64_t *ranges) {
    uint64_t bits = 0;
    memcpy(&bits, found, size);
    for (size_t i = 0; i < count; i++)
        if (ranges[2 * i] <= bits && bits <= ranges[2 * i + 1]) return;
    printf("%s; found bits 0x%llx\n", what, (unsigned long long)bits);
    finish(FAULT_SHOWN, "FAULT: wrong value");
}

/* Poisoned memory, aligned to 128 bytes, with at least 128 more on each side. */
static inline unsigned char *host_block(size_t size) {
    unsigned char *block = malloc(size + 3 * 128);
    if (!block) finish(CANNOT_RUN, "out of memory");
    memset(block, 0xA5, size + 3 * 128);
    return block + 256 - (uintptr_t)block % 128;
}

static void crashed(int number) {
    (void)number;
    finish(FAULT_SHOWN, "FAULT: the driver crashed");
}

/* Leave its call out to get a core dump. */
static void catch_crashes(void) {
    signal(SIGABRT, crashed), signal(SIGFPE, crashed), signal(SIGILL, crashed), signal(SIGSEGV, crashed);
#ifndef _WIN32
    signal(SIGBUS, crashed), signal(SIGTRAP, crashed);
#endif
}

static int is_leaving;

static void exited(void) {
    if (!is_leaving) finish(FAULT_SHOWN, "FAULT: the driver ended the process");
}

/* For a fault that comes as the driver shuts down. */
static inline void leave(void) {
    printf("ok, unless a fault follows as the process exits\n");
    fflush(NULL);
    is_leaving = 1;
    exit(FAULT_GONE);
}

static atomic_int all_calls_returned;

/* Leave this thread out to sit in a debugger for as long as you like. */
static THREAD(watch) {
    for (uintptr_t seconds = (uintptr_t)argument; seconds > 0; seconds--) pause_ms(1000);
    if (!all_calls_returned) finish(FAULT_SHOWN, "FAULT: the driver hung");
    return 0;
}

/* The crash may be on one of the driver's own threads, after the last call has returned. */
static inline void await_crash(unsigned seconds) {
    all_calls_returned = 1;
    pause_ms(1000 * seconds);
}
