cdef extern from "platform.h" nogil:
    void prefetch(const void* line)
    # Whoever loads a value sees all that was written before it was stored.
    int load_count(const int* count)
    void store_count(int* count, int value)
    int add_to_count(int* count, int more)  # returns the new value
    int increment_count(int* count)
    void yield_processor()
    void prefer_huge_pages(char* start, size_t size)
