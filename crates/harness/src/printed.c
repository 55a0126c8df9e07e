
#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

static FILE *capture;
static int saved_stdout;
static char printed[1 << 20];
static size_t printed_size;

static inline void start_capture(void) {
    fflush(NULL);
    capture = tmpfile();
    saved_stdout = dup(1);
    if (!capture || saved_stdout < 0 || dup2(fileno(capture), 1) < 0) finish(CANNOT_RUN, "cannot capture the output");
    /* So that a verdict is seen even if the driver crashes meanwhile. */
    verdicts = stderr;
}

static inline void end_capture(void) {
    fflush(NULL);
    dup2(saved_stdout, 1);
    close(saved_stdout);
    verdicts = NULL;
    rewind(capture);
    printed_size = 0;
    for (int c; printed_size < sizeof printed - 1 && (c = fgetc(capture)) != EOF;) {
#ifdef _WIN32
        if (c == '\r') continue;
#endif
        printed[printed_size++] = (char)c;
    }
    printed[printed_size] = 0;
    fclose(capture);
}

/* `later` lists the forms of each piece and then NULL, and ends with another NULL. In a form,
 * \001 stands for any number of printing characters. */
static int matches(const char *text, const char *form, const char **later) {
    for (; *form && *form != 1; form++)
        if (*text++ != *form) return 0;
    if (*form) return matches(text, form + 1, later) || (*text >= ' ' && *text <= '~' && matches(text + 1, form, later));
    if (!*later) return text == printed + printed_size;
    const char **end = later;
    while (*end) end++;
    for (; later < end; later++)
        if (matches(text, *later, end + 1)) return 1;
    return 0;
}

static inline void expect_printed(const char *what, const char **pieces) {
    if (matches(printed, "", pieces)) return;
    printf("%s, found \"", what);
    for (size_t i = 0; i < printed_size; i++)
        printf(printed[i] >= ' ' && printed[i] <= '~' ? "%c" : "\\x%02x", (unsigned char)printed[i]);
    puts("\"");
    finish(FAULT_SHOWN, "FAULT: wrong output");
}

static inline void expect_count(const char *what, unsigned char character, size_t expected) {
    size_t found = 0;
    for (size_t i = 0; i < printed_size; i++) found += (unsigned char)printed[i] == character;
    if (found == expected) return;
    printf("%s, found it %llu times\n", what, (unsigned long long)found);
    finish(FAULT_SHOWN, "FAULT: wrong output");
}
