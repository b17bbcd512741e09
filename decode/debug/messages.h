// What the debugger asks of its engine (vgpu/debug), and the answers. Both come from one build: nothing here is stored.
#pragma once

#include <array>
#include <vector>

#include "decode/debug/numbers.h"

namespace gpuscope::decode::debug {

constexpr unsigned kLanes = 64;

// Work-items are numbered as get_global_id does, with the launch's offset.
using Triple = std::array<uint32_t, 3>;

// A name that expressions can use: a pointer to a buffer, or the value of an argument or a uniform.
struct Symbol {
    std::string name;
    Type type;
    uint64_t bits = 0;
};

// Bytes of memory.
struct Span {
    Space space = Space::Global;
    uint64_t address = 0;
    uint64_t size = 0;
};

// A breakpoint or a watchpoint.
struct Trap {
    enum class On : uint8_t { Code, Write, Read, Access, Change };

    uint32_t number = 0;
    On on = On::Code;
    bool isForAny = false;            // Code and LDS: not only for the chosen work-item and its work-group.
    bool needsLane = false;           // Code: only while the work-item's lane is active.
    std::vector<uint64_t> addresses;  // Code; sorted.
    Span span;                        // Write, Read and Access.
    std::string expression;           // Change.
    std::string condition;
};

// An instruction at which a step can end. Steps by line end where `line` changes.
struct Landing {
    uint64_t address = 0;
    uint64_t line = 0;
};

enum class Task : uint8_t {
    Arm,   // Has the device keep dispatch number `count` from now on.
    Load,  // Takes what it has kept.
    Start,
    ChooseItem,
    ChooseLane,
    Step,  // `count` instructions, or with landings, lines.
    Continue,
    Restart,
    Evaluate,
    FindWrites,
    Profile,
};

struct Request {
    Task task{};
    bool isBackward = false;
    bool countsHere = false;    // Continue: a breakpoint at the present instruction stops it too.
    bool needsLane = false;     // Step: landings count only while the lane is active.
    bool isGroupAlone = false;  // Profile.
    uint64_t count = 1;
    uint64_t limit = 0;  // One request runs at most this many instructions of a work-group.
    Triple item{};
    Triple offset{};  // Start.
    uint32_t wave = 0, lane = 0;
    std::vector<Symbol> symbols;    // Start.
    std::vector<Landing> landings;  // Sorted.
    std::vector<Trap> traps;
    std::string expression;
    Span span;
};

// Addresses, and the place of their bytes in the file that both sides hold.
struct Mapping {
    uint64_t address = 0, size = 0, fileOffset = 0;
};

struct HeldLaunch {
    uint32_t dispatches = 0;  // How many the event made.
    uint64_t skippedDraws = 0;
    uint64_t failures = 0;
    std::string firstFailure;
    std::vector<std::array<uint32_t, 2>> registers;  // Offset and value. Empty when no dispatch was kept.
    std::vector<Mapping> mappings;                   // By address.
    Triple firstItem{}, endItem{};                   // Without the API's offset.
};

enum class WaveState : uint8_t { Running, AtBarrier, Ended };

struct WaveSummary {
    WaveState state{};
    uint64_t pc = 0;
    uint64_t exec = 0;
    uint64_t executed = 0;  // Instructions so far.

    bool operator==(const WaveSummary&) const = default;
};

// The chosen work-item's group, with the registers of its wave.
struct View {
    uint64_t time = 0;  // Steps of the whole launch so far.
    Triple item{}, group{};
    uint32_t wave = 0, lane = 0;
    std::vector<Triple> items;  // Of the wave's lanes that have one.
    std::vector<WaveSummary> waves;
    std::vector<uint32_t> sgprs;  // Numbered as in decode::sgpr.
    std::vector<uint32_t> vgprs;  // The lanes of v0, then those of v1.
    std::vector<uint32_t> lds;

    bool operator==(const View&) const = default;
};

// What one instruction did to watched bytes, or to a watched value.
struct Touch {
    Triple item{};
    uint32_t lanes = 0;  // How many of the wave's did it. `item` is of the one whose value stays.
    uint64_t pc = 0;
    bool writes = false;
    Span span;  // At most 16 bytes.
    std::vector<uint8_t> before, after;
};

enum class StopReason : uint8_t {
    Chosen,
    Stepped,
    Breakpoint,
    Watchpoint,
    Writer,
    Start,
    WaveEnded,
    LaunchEnded,
    Fault,
    Runaway,
    Interrupted,
};

struct Stop {
    StopReason reason{};
    uint32_t trap = 0;
    Touch touch;
    std::string cause;  // Of a fault.
};

struct Value {
    Type type;
    std::vector<uint64_t> lanes;  // One component's bits in each.
    uint64_t known = 0;           // The lanes that have a value.
    std::string whyUnknown;       // For the chosen lane.
    bool namesItem = false;       // It uses gid, lid, group, wave or lane.
    bool isInMemory = false;
    Span span;  // Where it is for the chosen lane.
};

// Sums over all executions of one instruction, or of several.
struct Counts {
    uint64_t address = 0;
    uint64_t executions = 0;
    uint64_t activeLanes = 0;
    uint64_t accesses = 0;  // To memory other than LDS.
    uint64_t transactions = 0;
    uint64_t fewestTransactions = 0;  // That could move the same bytes.
    uint64_t ldsAccesses = 0;
    uint64_t ldsPasses = 0;
    uint64_t bankConflicts = 0;  // The passes that conflicts add.
};

struct Reply {
    // While it is busy, the engine sends only the next two, and waits for a byte: 0 to stop, 1 to go on.
    bool isBusy = false;
    uint64_t groupsDone = 0, groups = 0;

    std::string error;
    HeldLaunch launch;
    Stop stop;
    View view;
    Value value;

    // FindWrites and Profile.
    Stop reached;  // LaunchEnded when all that was asked for has run.
    uint64_t writeCount = 0;
    std::vector<Touch> writes;  // The last few, the oldest first.
    std::vector<Counts> counts;
};

std::vector<uint8_t> bytesOf(const Request& request);
std::vector<uint8_t> bytesOf(const Reply& reply);
Request requestOf(const std::vector<uint8_t>& bytes);
Reply replyOf(const std::vector<uint8_t>& bytes);

}  // namespace gpuscope::decode::debug
