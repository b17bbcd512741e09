// Rows for submissions and their packets, with what the checker found in them.
#pragma once

#include "inspect/check/check_report.h"
#include "viewers/parts/pane.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {

// A row of all findings if there are any, and then one for each submission of the report. `check` may be null.
Rows packetRows(const Report& report, const std::shared_ptr<const inspect::CheckReport>& check);

Row findingRow(const inspect::PlacedFinding& placed, std::optional<Link> link);

}  // namespace gpuscope::viewers
