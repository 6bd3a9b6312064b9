"""What `characters.classify` says of each character, packed for the scanner."""

cimport cython
from libc.stdlib cimport calloc, free

from termspace._base._types cimport u8, u32, u64
from termspace._base._text cimport put_utf8

from termspace.analysis.characters import classify


cdef enum:
    BLOCK = 16  # characters classified at a time, so that threads seldom wait for the GIL
    FIRST_ALONE = 512  # but not a process's first, which are all that one query needs

cdef u64 classified = 0


cdef u64 scanned_role(CharacterTable table, u64 role, u64 kind) noexcept:
    if kind == POINT and not table.is_code or kind == SLASH and table.is_joined or kind > SLASH:
        return JOINER
    if role == PUNCTUATION:
        return IGNORED if table.is_joined else SEPARATOR
    return LETTER if role == UNSPACED and table.is_joined else role


cdef u64 make_entry(CharacterTable table, u32 code) except 0:
    cdef u64 role, kind, entry = 0, size = 0, traits = 0
    role, kind, folded = classify(code, table.rules)
    role = scanned_role(table, role, kind)
    if (role >= MARK or role == JOINER) and folded != "":
        size = put_utf8(<u8*>&entry, code if folded is None else ord(folded))
        traits = (UNFOLDED if folded is None else 0) | (ACCENTED if size > 1 else 0)
    return entry | size << SIZE | traits << TRAITS | kind << KIND | role << ROLE


@cython.final
cdef class CharacterTable:
    """Pages never written take no memory, and threads that race write the same values."""

    def __cinit__(self, rules, is_joined, is_code):
        self.entries = <u64*>calloc(0x110000, sizeof(u64))
        if self.entries == NULL:
            raise MemoryError()
        self.rules = rules
        self.is_joined = is_joined
        self.is_code = is_code
        self.has_joiners = bool(rules.joiners)
        self.has_plain_ascii = not (is_joined or rules.dotless_i)

    def __dealloc__(self):
        free(self.entries)

    cdef u64 classify_block(self, u32 member) except 0 with gil:
        """Fill in the entries around a character, and return its own."""
        global classified
        cdef u32 size = BLOCK if classified >= FIRST_ALONE else 1
        cdef u32 code, start = member - member % size
        classified += size
        for code in range(start, start + size):
            self.entries[code] = make_entry(self, code)
        return self.entries[member]
