// A resource's contents, as a replay read them, as an image or a file.
#pragma once

#include "inspect/image/image_file.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::inspect {

// The bytes stay those of `contents`. Throws for a buffer, or a format that no decoder knows.
Image imageOf(const replay::Contents& contents);

// An image by the file's extension; a buffer as its bytes. Never replaces a file.
void exportContents(const replay::Contents& contents, const std::filesystem::path& path, bool isTarget);

}  // namespace gpuscope::inspect
