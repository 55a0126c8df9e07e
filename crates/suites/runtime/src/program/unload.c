
static THREAD(keep_unloading) {
    (void)argument;
    for (;; pause_ms(1))
        if (clUnloadPlatformCompiler(platform)) finish(FAULT_SHOWN, "FAULT: unloading the compiler failed");
}
