// Gives the driver edited sources in place of the recorded ones.
#pragma once

#include "replay/protocol/messages.h"
#include "replay/reader/call_reader.h"

namespace gpuscope::replay {

// The call itself, or a copy in `storage` if it hands over a source that is edited.
RecordedCall withEdits(const RecordedCall& call, CallReader& reader, std::span<const SourceEdit> edits,
                       std::vector<uint64_t>& storage);

}  // namespace gpuscope::replay
