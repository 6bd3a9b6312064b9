"""What a person types, to nodes. Nothing is an error: what fits no rule is plain words.

    sequence    = alternative*
    alternative = conjunction ("OR" conjunction)*
    conjunction = clause ("AND" clause)*
    clause      = ["+" | "-" | "NOT"] [field ":"] (word | '"' words '"' | "(" sequence ")") suffixes
"""

import re

cimport cython

from termspace._base._types cimport f64, i64
from termspace.query._nodes cimport (
    BOOL,
    FUZZY,
    MUST,
    MUST_NOT,
    PREFIX,
    SHOULD,
    TERM,
    Kind,
    Role,
    combined,
    parent,
)

from termspace.query.kinds import is_plain
from termspace.query.values import MAX_BOOST, MAX_CLAUSES, MAX_DEPTH, MAX_SLOP

cdef enum:
    ONE_EDIT_FROM = 5
    TWO_EDITS_FROM = 9
    NARROW_FROM = 3  # characters of a prefix; a fuzzy word needs one more for each edit
    MOST_BROAD_WORDS = 32

OPERATORS = ("AND", "OR", "NOT")
SUFFIXES = r"(\*|~[0-9]{0,3})?(?:\^([0-9]{1,9}(?:\.[0-9]{1,9})?|\.[0-9]{1,9}))?"
# The words from here up to the next syntax.
cdef object plain_words_at = re.compile(
    r'(?:\s++(?!(?:AND|OR|NOT)\b|[+-])[^\s"()*~^:]++(?![*~^:]))*+'
).match
cdef object suffixes_at = re.compile(SUFFIXES).match
cdef object last_suffixes = re.compile(rf"(?=[*~^]){SUFFIXES}\Z").search


cdef inline bint is_quote(Py_UCS4 character) noexcept:
    return character in '"\u201c\u201d\u201e'


cdef inline bint ends_word(Py_UCS4 character) noexcept:
    return character.isspace() or character in "()" or is_quote(character)


cpdef int allowed_edits(str word) noexcept:
    """A number that differs by a digit is another number, so it gets none."""
    cdef Py_UCS4 character
    cdef i64 letters = 0
    for character in word:
        letters += character.isalpha()
    return (letters >= ONE_EDIT_FROM) + (letters >= TWO_EDITS_FROM)


cdef Node read_typed(parsed, Wording wording, int field, bint with_pairs):
    cdef Role unmarked = MUST if parsed.match == "all" else SHOULD
    cdef str text = str(parsed.text)
    cdef bint completes = parsed.prefix, allows_typos = parsed.typos
    cdef bint starts_with_syntax = len(text) > 0 and text[0] in '+"'  # which is quick to tell
    if not (completes or allows_typos or starts_with_syntax) and is_plain(text, wording.analyzer):
        # So that n-grams, too, are those of a plain query.
        return wording.text(text, unmarked, field, with_pairs)
    cdef Parser parser = Parser.__new__(Parser)
    parser.text, parser.wording, parser.with_pairs = text, wording, with_pairs
    parser.size, parser.clauses_left = len(parser.text), MAX_CLAUSES
    parser.unmarked = unmarked
    parser.completes, parser.allows_typos = completes, allows_typos
    return combined(parser.sequence(field, 0))


cdef Node group(list nodes, Role role):
    """One node in that role. A group of exclusions alone is an exclusion, or the reverse of one."""
    cdef Node node
    for node in nodes:
        if node.role != MUST_NOT:
            break
    else:
        role = MUST if role == MUST_NOT else MUST_NOT
        for node in nodes:
            node.role = SHOULD
    node = combined(nodes)
    if node is not None:
        node.role = role
    return node


@cython.final
cdef class Parser:
    cdef str text
    cdef Wording wording
    cdef i64 at, size, clauses_left, words, broad_words
    cdef set marked_words
    cdef Role unmarked
    cdef bint completes, allows_typos, with_pairs
    cdef bint is_unfinished  # the word just read may be on its way to a stop word or an operator

    cdef Py_UCS4 peek(self, i64 ahead):
        return self.text[self.at + ahead] if self.at + ahead < self.size else " "

    cdef i64 next_quote(self, i64 at):
        while at < self.size and not is_quote(self.text[at]):
            at += 1
        return at

    cdef bint has_more(self):
        while self.at < self.size and self.peek(0).isspace():
            self.at += 1
        return self.at < self.size

    cdef bint takes(self, str operator):
        """Pass an operator, if it is next and something follows it."""
        cdef i64 start, width = len(operator)
        if not self.has_more() or self.peek(0) != operator[0] or self.clauses_left <= 0:
            return False
        if not self.text.startswith(operator, self.at) or not ends_word(self.peek(width)):
            return False
        start, self.at = self.at, self.at + width
        if self.has_more() and self.peek(0) != ")":
            return True
        self.at = start
        return False

    cdef list sequence(self, int field, int depth):
        cdef list nodes = []
        cdef Node node
        while self.has_more():
            if self.peek(0) == ")":
                self.at += 1
                if depth:
                    break
            elif (node := self.joined(SHOULD, field, depth)) is not None:
                nodes.append(node)
        return self.wording.paired(nodes) if self.with_pairs else nodes

    cdef Node joined(self, Role role, int field, int depth):
        """An alternative if the role is SHOULD, and a conjunction if it is MUST."""
        cdef list nodes = None
        cdef Node node
        while True:
            node = self.clause(field, depth) if role == MUST else self.joined(MUST, field, depth)
            if self.takes("AND" if role == MUST else "OR"):
                nodes = nodes or []
                nodes.append(node)
            elif nodes is None:
                return node
            else:
                break
        nodes = [each for each in (*nodes, node) if each is not None]
        for node in nodes:
            node.role = MUST_NOT if node.role == MUST_NOT else role
        return group(nodes, self.unmarked)

    cdef Node clause(self, int field, int depth):
        cdef Role role = self.unmarked
        cdef Node node
        if self.clauses_left <= 0:
            node = self.wording.text(self.text[self.at:], role, field, False)
            self.at = self.size
        else:
            while self.takes("NOT"):
                role = MUST if role == MUST_NOT else MUST_NOT
            self.clauses_left -= 1
            if self.peek(0) in "+-" and self.peek(1) not in "+-)" and not self.peek(1).isspace():
                role = MUST_NOT if self.peek(0) == "-" or role == MUST_NOT else MUST
                self.at += 1
            field = self.field(field)
            if self.peek(0) == "(":
                return self.brackets(role, field, depth)
            self.is_unfinished = False
            if is_quote(self.peek(0)) and self.next_quote(self.at + 1) == self.size:
                self.at += 1  # never closed, so its words are read as any others
            node = self.quoted(field) if is_quote(self.peek(0)) else self.word(role, field)
            if self.is_unfinished and role == MUST:
                role = SHOULD
        if node is not None:
            node.role = role
        return node

    cdef int field(self, int outer) except -2:
        """A name may be typed in another case, as phones do, unless a field is spelt just so."""
        found = None
        for name in self.wording.fields:
            if self.peek(len(name)) == ":" and not self.peek(len(name) + 1).isspace():
                typed = self.text[self.at:self.at + len(name)]
                if typed == name or (found is None and typed.lower() == name.lower()):
                    found = name
        if found is None:
            return outer
        self.at += len(found) + 1
        return self.wording.field_number(found)

    cdef Node brackets(self, Role role, int field, int depth):
        self.at += 1
        if depth >= MAX_DEPTH:
            self.clauses_left = 0
            return None
        cdef Node node = group(self.sequence(field, depth + 1), role)
        suffixes = suffixes_at(self.text, self.at)
        self.at = suffixes.end()
        if node is not None:
            node.position = -1
        return boosted(node, suffixes[2])

    cdef Node quoted(self, int field):
        self.at += 1
        cdef i64 start = self.at, end = self.next_quote(self.at), slop = 0
        self.at, boost = end + 1, None
        if self.peek(0) in "~^":
            suffixes = suffixes_at(self.text, self.at)
            self.at, boost = suffixes.end(), suffixes[2]
            slop = min(int((suffixes[1] or "")[1:] or 0), MAX_SLOP)
        return boosted(self.wording.phrase(self.text[start:end], slop, field), boost)

    cdef Node word(self, Role role, int field):
        cdef i64 start = self.at
        cdef bint has_suffix = False
        while not ends_word(self.peek(0)):
            has_suffix |= self.peek(0) in "*~^"
            self.at += 1
        if self.wording.needs_runs and role == self.unmarked and not has_suffix:
            self.at = plain_words_at(self.text, self.at).end()
        cdef str word = self.text[start:self.at]
        cdef Node node
        mark = boost = None
        if has_suffix and (suffixes := last_suffixes(word)):
            word, (mark, boost) = word[:suffixes.start()], suffixes.groups()
        self.words += 1
        self.is_unfinished = word in OPERATORS
        if not self.wording.has_single_words:
            mark = None
        if mark == "*":
            node = self.marked(PREFIX, word, 0, role, field)
        elif mark and (edits := min(int(mark[1:] or 1), 2)):
            node = self.marked(FUZZY, word, edits, role, field)
        else:
            node = self.wording.typed(word, role, field)
            if node is not None and node.kind == TERM:
                node.position = self.words
            if role != MUST_NOT and not mark and self.wording.has_single_words:
                node = self.loosened(node, word, field, self.at == self.size and not boost)
        return boosted(node, boost)

    cdef Node marked(self, Kind kind, str word, i64 edits, Role role, int field):
        """A word with `*` or `~`, which is a plain word if too many broad ones came before it.

        One that is short or repeated is *broad*: each may need memory for most of the documents.
        Any number of others share few words, and so cost about as much as reading the index.
        """
        cdef Node each, node = self.wording.expanded(kind, word, edits, field)
        if node is None:
            return None
        cdef i64 broad = 0
        if self.marked_words is None:
            self.marked_words = set()
        for each in node.children or (node,):
            if each.kind == kind:
                broad += len(each.name) < NARROW_FROM + edits or each.name in self.marked_words
                self.marked_words.add(each.name)
        self.broad_words += broad
        if broad and self.broad_words > MOST_BROAD_WORDS:
            return self.wording.typed(word, role, field)
        return node

    cdef Node loosened(self, Node node, str word, int field, bint is_last):
        """With its typos and completions. A whole word matches both, and so counts twice."""
        cdef Node completed, exact = node
        if self.allows_typos and node is not None and node.kind == TERM and allowed_edits(word):
            node = self.wording.expanded(FUZZY, word, allowed_edits(word), field)
            if node is not None and node.kind == FUZZY:
                node.children = [exact]  # under a stemmer, the word's other forms match too
            else:
                node = exact
        if not (self.completes and is_last):
            return node
        completed = self.wording.expanded(PREFIX, word, 0, field)
        if completed is not None and completed.kind == PREFIX:
            self.is_unfinished |= self.wording.starts_stop_word(completed.name)
        if node is None or completed is None:
            return completed or node
        node.role = completed.role = SHOULD
        return parent(BOOL, [node, completed])


cdef Node boosted(Node node, boost):
    if node is not None and boost is not None:
        node.boost = min(node.boost * <f64> float(boost), <f64> MAX_BOOST)
    return node
