// Prints what the checkers found in the kernels of `run --check`.
#pragma once

#include <cstdio>

#include "app/cli/json.h"
#include "inspect/check/kernel_check.h"

namespace gpuscope::cli {

void printKernelFindings(std::FILE* out, std::string_view chip, const inspect::KernelCheckReport& report);
Json kernelFindingsJson(const inspect::KernelCheckReport& report);

}  // namespace gpuscope::cli
