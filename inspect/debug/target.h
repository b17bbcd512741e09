// A launch made ready for debugging: its code, and names for its memory. None of it changes as the launch runs.
#pragma once

#include "inspect/debug/code.h"
#include "inspect/debug/engine.h"
#include "inspect/resources/draw_resources.h"
#include "inspect/session/session.h"

namespace gpuscope::inspect {

// A buffer or an image that the launch is given.
struct Region {
    std::string name;      // Of the argument or the block; or else the resource's id.
    std::string resource;  // Its id, where the API has one.
    uint64_t address = 0;
    uint64_t size = 0;
    uint64_t offsetInResource = 0;
    debug::Type element;
    bool isImage = false;
    bool isWritable = false;
    Match match = Match::Certain;
};

struct DebugTarget {
    EventId event{};
    decode::Chip chip{};
    replay::EventState api;
    decode::ShaderLaunch shader;
    debug::Triple offset{};  // Of OpenCL's global ids, which the next two include.
    debug::Triple firstItem{}, endItem{};

    DebugCode code;
    DrawResources resources;
    std::vector<Region> regions;
    std::vector<debug::Symbol> symbols;
    std::shared_ptr<const LaunchMemory> memory;
    std::vector<std::string> notes;  // What is missing, or was not executed here.

    const std::string& name() const { return code.functions[0].name; }
    // "matmul on hawaii: 64x64x1 work-items in groups of 8x8x1".
    std::string summary() const;
    // Whether it is a resource's id, for a buffer that has a name too.
    bool isAlias(const debug::Symbol& symbol) const;
    // Throws when the launch is not given that byte of the resource.
    debug::Span byteOf(const std::string& resource, uint64_t byte) const;
    // Null where there is none.
    const Region* regionAt(uint64_t address) const;
    // As an expression would name it: "product[5]", "lds[12]+2". Otherwise the address.
    std::string nameOf(debug::Space space, uint64_t address) const;
};

// Those whose code the engine executes.
std::vector<const decode::Chip*> debuggableChips();
// The one of that name. With none, that of the capture's newest run on one of them, or else polaris10.
const decode::Chip& chipToDebugOn(Session& session, const std::optional<std::string>& name);

// Replays up to the event on the chip, executing the launches before it. Leaves an engine that has the event's.
DebugTarget loadTarget(Session& session, EventId event, const decode::Chip& chip, std::unique_ptr<DebugEngine>& engine);

// Fills in regions and symbols. `baseTypes` are those of a kernel's arguments, if they are known.
void nameMemory(DebugTarget& target, const std::vector<std::string>& baseTypes);

}  // namespace gpuscope::inspect
