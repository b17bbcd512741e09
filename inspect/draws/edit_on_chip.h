// What an edit changes in the code and the registers of an event on a virtual chip.
#pragma once

#include "inspect/diff/event_diff.h"
#include "inspect/draws/edit.h"
#include "inspect/shaders/shader.h"

namespace gpuscope::inspect {

struct ChipEdit {
    std::string chip, driver;
    std::array<std::vector<Shader>, 2> shaders;  // As recorded, and as edited.
    std::vector<Difference> registers;
};

// `run` names one of the capture's runs, or a chip. The replays are kept in a temporary file, and not in the capture.
ChipEdit editOnChip(Session& session, const EditQuestion& question, const std::string& run);

}  // namespace gpuscope::inspect
