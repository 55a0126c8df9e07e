
#ifdef _WIN32
#define make_folder(path) CreateDirectoryA(path, NULL)
#else
#include <sys/stat.h>
#define make_folder(path) mkdir(path, 0700)
#endif

static inline void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    if (!file || fputs(text, file) < 0 || fclose(file)) finish(CANNOT_RUN, "cannot write a header");
}
