static T OWN(NAME)(uint site, bool is_second, volatile SPACE A *p, T x, T compare,
        global T *in_global, local T *in_local, private T *in_private, private uint *status) {
    switch (site) {
SITES
    default: *status = MISSING; return x;
    }
}

