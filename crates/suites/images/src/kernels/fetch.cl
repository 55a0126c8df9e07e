READER(read_int, int, int unused, READ(image, AT(at)))
