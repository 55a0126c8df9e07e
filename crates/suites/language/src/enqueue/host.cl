// Each item of the parent has a line of `levels` descendants, which all change its one word.
void descend(global int *tally, global uint *word, uint levels) {
    if (levels > 1) NOTE(tally, enqueue_kernel(QUEUE, AFTERWARDS, ONE, ^{ descend(tally, word, levels - 1); }));
    // It takes a while, so that a command that starts too soon can overtake it.
    uint value = *word;
    for (uint turn = 0; turn < TURNS; turn++) value = 3 * value + (value >> 9) + levels + SALT;
    *word = value;
}

kernel void run(global int *tally, global uint *words, uint levels) {
    global uint *word = words + get_global_id(0);
    if (levels > 0) NOTE(tally, enqueue_kernel(QUEUE, AT_ONCE, ONE, ^{ descend(tally, word, levels); }));
}
