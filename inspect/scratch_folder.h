// The scratch folder, by the name that inspect uses.
#pragma once

#include "storage/scratch_folder.h"

namespace gpuscope::inspect {

using storage::ScratchFolder;

}  // namespace gpuscope::inspect
