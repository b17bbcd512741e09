// What the LLVM module offers. It is opened on first use, so that nothing else depends on LLVM.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuscope::decode {

struct LlvmModule {
    void* (*open)(const char* processor, const char* features);
    void (*close)(void* context);
    // Returns the instruction's size in bytes, or 0 for none.
    size_t (*print)(void* context, const uint32_t* words, size_t count, char* text, size_t capacity);
};

constexpr const char* kLlvmModuleFile = "libgpuscope_llvm.so";
constexpr const char* kLlvmModuleSymbol = "gpuscopeLlvmModule";

}  // namespace gpuscope::decode
