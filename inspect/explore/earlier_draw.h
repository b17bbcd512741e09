// What the draw or dispatch before had in the place of each descriptor and constant, whatever code it ran.
#pragma once

#include "inspect/resources/draw_resources.h"
#include "storage/ids.h"

namespace gpuscope::inspect {

struct EarlierDraw {
    storage::EventId event{};
    std::optional<replay::EventState> state;

    // These go by the later draw's DrawResources, and are empty where either has no hardware draw.
    std::vector<std::optional<decode::Descriptor>> descriptors;  // Absent for a slot that was not used.
    std::vector<std::vector<decode::ConstantWord>> constants;    // With no value where there was no such word.
    bool ranSameCode = false;

    // Descriptors are paired by their API slot, or else by their order in the stage. Constants are paired by name, or
    // else by their offset.
    void pair(const DrawResources& earlier, const DrawResources& later);
};

}  // namespace gpuscope::inspect
