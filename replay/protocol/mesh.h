// The vertices of a draw, as its shaders get them and as they leave them.
#pragma once

#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

struct MeshRequest {
    uint32_t instance = 0;
    uint32_t subDraw = 0;   // Of a multi-draw.
    uint32_t limit = 1000;  // Of the rows in each table.
};

struct MeshColumn {
    std::string name, type;
    uint32_t components = 0;
    std::vector<double> values;  // `components` for each row.
};

struct MeshTable {
    std::string mode;       // "GL_TRIANGLES".
    uint64_t vertices = 0;  // In all; the columns may hold fewer.
    std::vector<MeshColumn> columns;
    std::string note;  // What is missing, and why.
};

struct Mesh {
    uint32_t instances = 1, subDraws = 1;
    std::vector<int64_t> indices;  // For each input row, with the base vertex added; -1 restarts the primitive.
    MeshTable inputs;
    MeshTable outputs;  // After the last geometry stage, as separate primitives.
};

}  // namespace gpuscope::replay
