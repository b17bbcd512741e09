// The Radeon chips that the decoders know, each a row of facts.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace gpuscope::decode {

// In order of release, so that `generation >= Generation::Gfx8` reads as it should.
enum class Generation : uint8_t { R600, R700, Evergreen, Cayman, Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11 };

struct Chip {
    std::string_view name;      // As Mesa spells it, in lower case: "polaris10".
    std::string_view llvmName;  // LLVM's processor: "gfx803".
    Generation generation;
};

std::span<const Chip> allChips();

// Takes either name in any letter case. Throws for an unknown one, listing those that are known.
const Chip& chipNamed(std::string_view name);

}  // namespace gpuscope::decode
