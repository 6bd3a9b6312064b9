cdef int byte, bit
for byte in range(256):
    for bit in range(8):
        if byte >> bit & 1:
            SET_BITS[byte][count_bits(byte & ((1 << bit) - 1))] = bit
