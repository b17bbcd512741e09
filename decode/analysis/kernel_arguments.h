// An OpenCL kernel's arguments, and how its code reaches them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuscope::decode {

struct KernelArgument {
    enum class Kind : uint8_t { Value, GlobalPointer, ConstantPointer, LocalPointer, Image, Sampler };

    std::string name;
    std::string type;
    Kind kind = Kind::Value;
    uint32_t offset = 0;  // Bytes into the argument block.
    uint32_t size = 0;

    bool isPointer() const { return kind >= Kind::GlobalPointer && kind <= Kind::LocalPointer; }
};

struct KernelArguments {
    enum class Access : uint8_t {
        Unknown,
        Pointer,          // A pair of user SGPRs points at them.
        Descriptor,       // Four user SGPRs describe their buffer: Catalyst's CB1.
        DescriptorTable,  // A pair points at a table, whose second entry does.
        ConstantBuffer,   // Up to Cayman: they are in constant buffer 0.
    };

    std::vector<KernelArgument> list;
    Access access = Access::Unknown;
    uint16_t sgpr = 0;
};

constexpr std::string_view nameOf(KernelArgument::Kind kind) {
    constexpr std::string_view kNames[] = {"value", "global", "constant", "local", "image", "sampler"};
    return kNames[size_t(kind)];
}

}  // namespace gpuscope::decode
