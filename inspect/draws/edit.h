// Replays a capture with some of an event's sources changed, and sets the results beside the recorded ones.
//
// The capture is only read. An edit holds for every shader or OpenCL program that has the same text.
#pragma once

#include "inspect/draws/diagnostics.h"
#include "inspect/session/session.h"
#include "replay/protocol/messages.h"

namespace gpuscope::inspect {

struct NamedSource {
    std::string name;  // "vertex.vert", "fragment.frag", "fragment2.frag", "program.cl".
    std::string text;

    bool operator==(const NamedSource&) const = default;
};

// Those in GLSL or OpenCL C. Throws, saying why, when there are none.
std::vector<NamedSource> editableSources(const Event& event, const replay::EventState& state);

struct EditQuestion {
    EventId event{};
    std::vector<NamedSource> sources;  // By the names of the event's. Those that are left out stay as they are.
    std::optional<EventId> shown;      // The event whose results are compared; by default the same.
};

EventId lastEventOfFrame(const Session& session, EventId event);

// One for each of the question's sources. Throws for a name that the event does not have.
std::vector<replay::SourceEdit> editsOf(Session& session, const EditQuestion& question);

// Something that the shown event writes, or that a swap or a read-back takes.
struct EditResult {
    replay::Binding binding;
    std::string type;                                              // Of a kernel's argument: "global float4*".
    std::array<std::shared_ptr<const replay::Contents>, 2> sides;  // As recorded, and as edited.

    // "colour target 0", or the name of the block, image or argument.
    std::string title() const;
    bool isBottomUp() const { return binding.role != replay::Role::Image && !sides[0]->clOrder; }
};

struct EditOutcome {
    bool isBuilt = false;
    std::vector<Diagnostic> diagnostics;
    std::vector<EditResult> results;
    std::vector<std::string> notes;  // Uniforms that have no recorded value, and calls that no longer work.
};

// A source that does not compile or link is an outcome. It throws when the event then cannot be replayed.
EditOutcome replayEdited(Session& session, const EditQuestion& question);

// The elements in which the two sides of a buffer differ.
class BufferDifference {
public:
    explicit BufferDifference(EditResult result);

    uint64_t elements() const { return size_ / element_.componentBytes; }
    // "float"; "word" where the type is not known.
    const std::string& type() const { return element_.type; }
    const std::vector<uint64_t>& changed() const { return changed_; }
    // Those that it counted, of which it keeps a million.
    uint64_t changedCount() const { return changedCount_; }

    uint64_t offsetOf(uint64_t element) const { return element * element_.componentBytes; }
    std::string valueText(size_t side, uint64_t element) const;

private:
    EditResult result_;
    replay::Variable element_;
    uint64_t size_;
    std::vector<uint64_t> changed_;
    uint64_t changedCount_ = 0;
};

}  // namespace gpuscope::inspect
