// Prints what the checker found, for `check` and for `run --check`.
#pragma once

#include <cstdio>
#include <string>

#include "app/cli/json.h"
#include "inspect/check/check_report.h"

namespace gpuscope::cli {

void printCheckReport(std::FILE* out, const std::string& runName, const inspect::CheckReport& report);
Json checkReportJson(const std::string& runName, const inspect::CheckReport& report);

}  // namespace gpuscope::cli
