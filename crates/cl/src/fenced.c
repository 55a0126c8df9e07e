
#ifndef _WIN32
#include <sys/mman.h>
#endif
/* A block that ends where the process may neither read nor write. */
static inline unsigned char *fenced_block(size_t bytes) {
    size_t fence = 65536, room = (bytes / fence + 1) * fence;
#ifdef _WIN32
    unsigned char *start = VirtualAlloc(NULL, room + fence, MEM_RESERVE, PAGE_NOACCESS);
    VirtualAlloc(start, room, MEM_COMMIT, PAGE_READWRITE);
#else
    unsigned char *start = aligned_alloc(fence, room + fence);
    mprotect(start + room, fence, PROT_NONE);
#endif
    return start + room - bytes;
}
