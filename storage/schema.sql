-- The tables of a capture; docs/file-format.md explains them.

CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,  -- XXH3-128 of the plain bytes
    size INTEGER NOT NULL,      -- of the plain bytes; data is a zstd frame when it is shorter than this
    data BLOB NOT NULL
);

CREATE TABLE processes (id INTEGER PRIMARY KEY, pid INTEGER NOT NULL, command TEXT NOT NULL);
CREATE TABLE threads (id INTEGER PRIMARY KEY, process INTEGER NOT NULL);
CREATE TABLE functions (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

CREATE TABLE call_chunks (
    first_call INTEGER PRIMARY KEY,
    count INTEGER NOT NULL,
    size INTEGER NOT NULL,
    data BLOB NOT NULL          -- as in blobs
);

CREATE TABLE call_notes (
    call INTEGER NOT NULL,
    kind TEXT NOT NULL,         -- 'in flight' or 'unfaithful'
    text TEXT NOT NULL
);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    call INTEGER NOT NULL,
    kind TEXT NOT NULL,
    function INTEGER NOT NULL,
    frame INTEGER NOT NULL,
    thread INTEGER NOT NULL,
    context INTEGER NOT NULL,
    debug_group INTEGER         -- the innermost
);

CREATE TABLE debug_groups (id INTEGER PRIMARY KEY, parent INTEGER, call INTEGER NOT NULL, name TEXT NOT NULL);
CREATE TABLE bookmarks (frame INTEGER NOT NULL, note TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,     -- 0 is the program's own run
    name TEXT NOT NULL,         -- 'host', or the chip's name
    chip TEXT,                  -- NULL when the device is no Radeon
    device TEXT,
    driver TEXT,
    serialised INTEGER NOT NULL DEFAULT 0,  -- each event was finished before the next began
    complete INTEGER NOT NULL DEFAULT 0
);
