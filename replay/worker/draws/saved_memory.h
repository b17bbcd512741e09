// Keeps what the shaders of a draw may write, to put it back after each rehearsal.
#pragma once

#include "replay/worker/gl/gl_player.h"

namespace gpuscope::replay {

// All of it leaves the draw's context current.
class SavedMemory {
public:
    // Of the storage blocks, atomic counters and images among the bindings. Throws when one cannot be kept.
    SavedMemory(GlPlayer& player, uint32_t context, const std::vector<Binding>& bindings);
    ~SavedMemory();
    SavedMemory(const SavedMemory&) = delete;
    SavedMemory& operator=(const SavedMemory&) = delete;

    void restore();

private:
    struct Range {
        GLuint buffer = 0, copy = 0;
        GLintptr offset = 0;
        GLsizeiptr size = 0;
    };
    struct Level {
        GLuint texture = 0;
        GLint level = 0;
        Contents contents;
    };

    void save(GlPlayer& player, const Binding& binding);

    GlContexts& contexts_;
    uint32_t id_;
    std::vector<Range> ranges_;
    std::vector<Level> levels_;
};

}  // namespace gpuscope::replay
