// What a replay measures, and what the driver says, call by call.
#pragma once

#include <cstdint>
#include <string>

namespace gpuscope::replay {

struct CallTime {
    uint64_t call = 0;
    uint64_t nanoseconds = 0;
};

enum class MessageKind : uint8_t { GlError, GlDebug, ClError, BuildLog, NotReplayed };
constexpr const char* kMessageKindNames[] = {"gl-error", "gl-debug", "cl-error", "build-log", "not-replayed"};

struct Message {
    uint64_t call = 0;
    MessageKind kind{};
    bool isError = false;
    std::string code;  // "GL_INVALID_ENUM", "CL_INVALID_VALUE", "GL_DEBUG_TYPE_PERFORMANCE".
    std::string text;
};

// Of compiling or linking an edited source.
struct BuildLog {
    int32_t edit = -1;  // Which one; negative for a link.
    bool failed = false;
    uint32_t linesBefore = 0;  // Of the edited text, where the log is of a part of it.
    std::string text;
};

}  // namespace gpuscope::replay
