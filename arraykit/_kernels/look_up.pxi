# Mapping 8-bit or 16-bit elements through a table of all their results.

cdef inline void look_up_keys(
    modular* target, bint streams, const modular* entries, const char* keys, int key_size,
    Py_ssize_t count,
) noexcept nogil:
    """Entries are stored 16 bytes at a time: narrower streaming stores are slow."""
    cdef modular found[16]
    cdef Py_ssize_t block, at
    cdef int lanes = 16 // sizeof(modular), i
    for block in range(blocks_in(count, 16)):
        at = block_start(block, count, 16)
        for i in range(16):
            if key_size == 1:
                found[i] = entries[(<const uint8_t*>keys)[at + i]]
            else:
                found[i] = entries[(<const uint16_t*>keys)[at + i]]
        for i in range(16 // lanes):
            emit(target + at + i * lanes, load_bytes16(found + i * lanes), streams)


cdef void look_up_items(
    modular* target, bint streams, const char* table, const char* keys,
    Py_ssize_t key_size, Py_ssize_t count,
) noexcept nogil:
    if key_size == 1:
        look_up_keys(target, streams, <const modular*>table, keys, 1, count)
    else:
        look_up_keys(target, streams, <const modular*>table, keys, 2, count)


@cython.final
cdef class LookUp(Walk):
    cdef const uint8_t[::1] entries

    cdef int visit(self, const Tile* tile) noexcept nogil:
        cdef Buffer key_buffer, buffer
        cdef const char* keys = fetch(self, 1, tile, &key_buffer)
        cdef const char* table = <const char*>&self.entries[0]
        cdef Kind kind = kind_at(self, OUT)
        cdef Sink run = sink_for(self, tile, kind, &buffer)
        cdef Py_ssize_t key_size = self.table.operands[1].itemsize, count = run_length(tile)
        if size_of(kind) == 2:
            look_up_items(<uint16_t*>run.data, run.streams, table, keys, key_size, count)
        elif size_of(kind) == 4:
            look_up_items(<uint32_t*>run.data, run.streams, table, keys, key_size, count)
        else:
            look_up_items(<uint64_t*>run.data, run.streams, table, keys, key_size, count)
        put(self, tile, kind, run.data)
        return 0


def look_up_all(cnp.ndarray out not None, list inputs not None, const uint8_t[::1] table not None):
    """Write the table's entry for the bits of each 8-bit or 16-bit element of one input."""
    cdef LookUp walk = LookUp.__new__(LookUp)
    walk.plan(out, inputs)
    walk.entries = table
    return walk.go(capacity_for(walk.widest), 0.15)
