// The descriptors and constants that one hardware draw uses, each tied to its instructions and to its API object.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "decode/analysis/resource_uses.h"
#include "decode/constants/constant_words.h"
#include "decode/descriptors/descriptor.h"
#include "inspect/hardware/hardware_event.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::inspect {

// Nothing in a command stream names an API object, so each tie is worked out.
enum class Match : uint8_t {
    None,
    Certain,    // By its slot; or no other bound object has this use, shape, size and contents.
    ByOrder,    // Several fit alike, and were paired in the order in which Mesa lays them out.
    Ambiguous,  // It is one of several.
};

std::string_view nameOf(Match match);

struct BoundDescriptor {
    std::optional<decode::HardwareStage> stage;  // Absent for targets and the index buffer.
    // Only its kind is set unless `resolution` is Known. A kernel's pointer argument is a Buffer with no words.
    decode::Descriptor descriptor;
    decode::Resolution resolution = decode::Resolution::Known;
    // Where the hardware finds it: "memory at 0x1000a0", "user SGPRs from s8", "resource slot 18", "registers".
    std::string source;
    uint64_t position = 0;               // The address, register or slot in `source`.
    std::vector<uint32_t> instructions;  // Indexes in the stage's program.
    bool written = false;
    std::optional<BufferMapping> mapping;  // The buffer object that it points into.

    // The default uniform block is a UniformBlock with no resource.
    std::vector<replay::Binding> objects;
    Match match = Match::None;

    // "sampled first (texture:2)"; with how sure that is, unless it is certain.
    std::string objectsText() const;
};

// No more of a buffer than this is shown, which is all that a uniform block can have.
constexpr uint32_t kMaxConstantBytes = 65536;

struct ConstantBuffer {
    decode::HardwareStage stage{};
    // "default uniform block", "uniform block Lights", "kernel arguments", "user SGPRs", "buffer".
    std::string name;
    std::string resource;                       // The API object's id, if it has one.
    std::optional<decode::GpuAddress> address;  // Absent for registers.
    std::optional<uint32_t> descriptor;         // Index in DrawResources::descriptors.
    uint64_t bytes = 0;
    std::vector<decode::ConstantWord> words;

    // "PS uniform block Material (buffer:1), 80 bytes at 0x100002000".
    std::string title() const;
    // Names the words by a layout of the user's own.
    void relabel(std::span<const decode::Member> layout);
};

struct StageProgram {
    decode::HardwareStage stage{};
    decode::Program program;
};

struct DrawResources {
    std::vector<StageProgram> programs;
    std::vector<BoundDescriptor> descriptors;  // By stage, then the index buffer and the targets.
    std::vector<ConstantBuffer> constants;
    std::vector<std::string> problems;  // Stages whose code could not be read, uniforms that were not found.

    const decode::Instruction& instruction(decode::HardwareStage stage, uint32_t index) const;
};

// Without `api`, nothing gets a name or an object. Without memory, as in a dump, only what registers hold is found.
DrawResources findResources(const decode::Chip& chip, const EventDraw& draw, const replay::EventState* api);

}  // namespace gpuscope::inspect
