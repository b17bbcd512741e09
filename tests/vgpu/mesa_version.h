// Which Mesa the tests run on, for the few whose expectations depend on it.
#pragma once

#include <string>

#include "inspect/runs/api_probe.h"
#include "inspect/runs/mesa_files.h"

namespace gpuscope::test {

using inspect::usesRusticl;

inline int mesaMajorVersion() {
    static const std::string version =
        inspect::probeApi(inspect::ProbedApi::OpenGl, &decode::chipNamed("rv770")).version;
    return std::stoi(version.substr(version.find("Mesa ") + 5));
}

}  // namespace gpuscope::test
