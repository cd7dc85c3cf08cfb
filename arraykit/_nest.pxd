cdef bint _is_array(leaf) except -1
cdef tuple _structure_of(node, int depth, list leaves)
cdef _match(tuple structure, node, list leaves)
cdef _match_mapping(dict children, node, list leaves)
cdef _match_child(tuple structure, key, node, list leaves)
cpdef build(tuple structure, leaves)
