// The vertices of a draw, as its shaders get them and as they leave them.
#pragma once

#include "replay/protocol/bulk.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

struct MeshRequest {
    uint32_t instance = 0;
    uint32_t subDraw = 0;   // Of a multi-draw or a display list.
    uint32_t limit = 1000;  // Of the rows in each table.
};

struct MeshColumn {
    std::string name, type;
    uint32_t components = 0;
    Bulk<double> values;  // `components` for each row.
};

struct MeshTable {
    std::string mode;       // "GL_TRIANGLES".
    uint64_t vertices = 0;  // In all; the columns may hold fewer.
    std::vector<MeshColumn> columns;
    std::string note;  // What is missing, and why.
};

struct Mesh {
    uint32_t instances = 1, subDraws = 1;
    Bulk<int64_t> indices;  // For each input row, with the base vertex added; -1 restarts the primitive.
    MeshTable inputs;
    MeshTable outputs;  // After the last geometry stage, as separate primitives.
    // The call that copied the inputs from their arrays into a display list. Its own mesh has them. Or else 0.
    uint64_t compiledBy = 0;
};

}  // namespace gpuscope::replay
