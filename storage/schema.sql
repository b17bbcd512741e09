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
CREATE TABLE event_notes (event INTEGER PRIMARY KEY, note TEXT NOT NULL);  -- bookmarks made in the GUI

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,     -- 0 is the program's own run
    name TEXT NOT NULL,         -- 'host', or the chip's name
    chip TEXT,                  -- NULL when the device is no Radeon
    device TEXT,
    driver TEXT,
    serialised INTEGER NOT NULL DEFAULT 0,  -- each event was finished before the next began
    complete INTEGER NOT NULL DEFAULT 0,
    replayed_calls INTEGER      -- how far a replay got; NULL for a live run, or if gpuscope was killed
);

-- What a Radeon's kernel driver saw. Each open of the device is a gpu, with an address space of its own.
CREATE TABLE gpus (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    driver TEXT NOT NULL,       -- 'amdgpu' or 'radeon'
    description TEXT NOT NULL,
    pci_id INTEGER NOT NULL,
    family INTEGER NOT NULL,
    external_revision INTEGER NOT NULL,
    gb_addr_config INTEGER NOT NULL,
    tiling_config INTEGER NOT NULL,
    mc_arb_ramcfg INTEGER NOT NULL,
    tile_modes BLOB NOT NULL    -- 32 GB_TILE_MODE and 16 GB_MACROTILE_MODE words
);

CREATE TABLE gpu_buffers (
    id INTEGER PRIMARY KEY,
    gpu INTEGER NOT NULL,
    size INTEGER NOT NULL,
    in_vram INTEGER NOT NULL,
    always_resident INTEGER NOT NULL,
    cpu_mapped INTEGER NOT NULL DEFAULT 0,  -- by the program
    copied INTEGER NOT NULL DEFAULT 0       -- gpu_memory has every page of it that was not zero
);

CREATE TABLE gpu_mappings (
    id INTEGER PRIMARY KEY,
    gpu INTEGER NOT NULL,
    address INTEGER NOT NULL,   -- 48 bits
    size INTEGER NOT NULL,
    buffer INTEGER,             -- NULL where a sparse resource has no memory
    offset INTEGER NOT NULL,
    sparse INTEGER NOT NULL,
    first_submission INTEGER NOT NULL,
    end_submission INTEGER      -- the first that it is gone for
);

CREATE TABLE gpu_memory (       -- pages that changed before a submission
    buffer INTEGER NOT NULL,
    submission INTEGER NOT NULL,
    offset INTEGER NOT NULL,
    size INTEGER NOT NULL,
    blob INTEGER NOT NULL,
    PRIMARY KEY (buffer, submission, offset)
) WITHOUT ROWID;

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    gpu INTEGER NOT NULL,
    context INTEGER NOT NULL,
    ring TEXT NOT NULL,         -- 'graphics', 'compute' or 'dma'
    relocated INTEGER NOT NULL,
    buffers INTEGER NOT NULL,   -- a blob of the listed buffers' 64-bit ids
    call INTEGER,
    event INTEGER,
    error INTEGER NOT NULL DEFAULT 0,  -- the errno with which the kernel refused it
    unfinished INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE command_buffers (
    submission INTEGER NOT NULL,
    position INTEGER NOT NULL,
    role TEXT NOT NULL,         -- 'main', 'preamble', 'constant engine', or 'reached' by a call or a chain
    address INTEGER NOT NULL,
    blob INTEGER NOT NULL,
    PRIMARY KEY (submission, position)
) WITHOUT ROWID;

-- What the driver printed about shaders, up to the end of a call.
CREATE TABLE driver_output (run INTEGER NOT NULL, call INTEGER, event INTEGER, blob INTEGER NOT NULL);

CREATE TABLE resources (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL,
    kind TEXT NOT NULL,
    name INTEGER NOT NULL,      -- GL's name, or OpenCL's handle
    call INTEGER NOT NULL,      -- that created it
    label TEXT
);

CREATE TABLE shader_sources (
    call INTEGER PRIMARY KEY,
    language TEXT NOT NULL,
    source TEXT NOT NULL
);

CREATE TABLE replay_problems (run INTEGER NOT NULL, call INTEGER NOT NULL, text TEXT NOT NULL);
