#include "decode/isa/llvm/module.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

namespace {

void* open(const char* processor, const char* features) {
    [[maybe_unused]] static const bool initialised = [] {
        LLVMInitializeAMDGPUTargetInfo();
        LLVMInitializeAMDGPUTargetMC();
        LLVMInitializeAMDGPUDisassembler();
        return true;
    }();
    return LLVMCreateDisasmCPUFeatures("amdgcn--", processor, features, nullptr, 0, nullptr, nullptr);
}

size_t print(void* context, const uint32_t* words, size_t count, char* text, size_t capacity) {
    auto* bytes = reinterpret_cast<uint8_t*>(const_cast<uint32_t*>(words));
    return LLVMDisasmInstruction(context, bytes, count * 4, 0, text, capacity);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const gpuscope::decode::LlvmModule gpuscopeLlvmModule = {
    open, LLVMDisasmDispose, print};
