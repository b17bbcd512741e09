// Each thing that gpuscope needs of a machine: how to try it, and how to get it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "decode/chips/chip.h"

namespace gpuscope::inspect {

// What is absent is an optional part, or a limit of the driver. What is broken should work.
enum class Health : uint8_t { Ok, Absent, Broken };

struct Diagnosis {
    Health health = Health::Ok;
    std::string detail;
    std::string remedy;
};

struct Trial {
    std::string subject;
    std::function<Diagnosis()> run;
};

// The installation, the machine's own drivers, and these virtual chips.
std::vector<Trial> trialsFor(const std::vector<const decode::Chip*>& chips);

}  // namespace gpuscope::inspect
