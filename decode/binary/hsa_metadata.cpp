// LLVM's "User Guide for AMDGPU Backend", "Code Object V3 Metadata".
#include <fmt/core.h>
#include <msgpack.h>

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>

#include "decode/binary/containers.h"

namespace gpuscope::decode {
namespace {

// Anything that is absent or of another type reads as empty.
struct Node {
    msgpack_object object{};

    Node operator[](std::string_view key) const {
        if (object.type != MSGPACK_OBJECT_MAP) return {};
        for (const msgpack_object_kv& entry : std::span(object.via.map.ptr, object.via.map.size))
            if (Node{entry.key}.text() == key) return {entry.val};
        return {};
    }
    std::span<const msgpack_object> items(std::string_view key) const {
        const msgpack_object list = (*this)[key].object;
        if (list.type != MSGPACK_OBJECT_ARRAY) return {};
        return {list.via.array.ptr, list.via.array.size};
    }
    std::string_view text() const {
        return object.type == MSGPACK_OBJECT_STR ? std::string_view(object.via.str.ptr, object.via.str.size) : "";
    }
    uint32_t number() const { return object.type == MSGPACK_OBJECT_POSITIVE_INTEGER ? uint32_t(object.via.u64) : 0; }
};

KernelArgument::Kind kindOf(const Node& argument) {
    using enum KernelArgument::Kind;
    const std::string_view kind = argument[".value_kind"].text();
    if (kind == "global_buffer")
        return argument[".address_space"].text() == "constant" ? ConstantPointer : GlobalPointer;
    return kind == "dynamic_shared_pointer" ? LocalPointer
           : kind == "image"                ? Image
           : kind == "sampler"              ? Sampler
                                            : Value;
}

void apply(const Node& metadata, Kernel& kernel) {
    kernel.spills = {metadata[".vgpr_spill_count"].number(), metadata[".sgpr_spill_count"].number()};
    kernel.allocation->vgprs = metadata[".vgpr_count"].number();
    kernel.allocation->sgprs = metadata[".sgpr_count"].number();
    for (const msgpack_object& side : metadata.items(".reqd_workgroup_size"))
        kernel.allocation->groupItems = std::max(1u, kernel.allocation->groupItems) * Node{side}.number();
    std::vector<KernelArgument>& list = kernel.arguments.list;
    for (const msgpack_object& item : metadata.items(".args")) {
        const Node argument{item};
        if (argument[".value_kind"].text().starts_with("hidden_")) continue;
        const std::string_view name = argument[".name"].text();
        list.push_back({name.empty() ? fmt::format("arg{}", list.size()) : std::string(name),
                        std::string(argument[".type_name"].text()), kindOf(argument), argument[".offset"].number(),
                        argument[".size"].number()});
    }
}

// The library allocates for as many items as an array or a map claims, before it has seen any. The types are those of
// MessagePack's specification, less the extensions.
bool hasAllThatItClaims(std::string_view bytes) {
    const auto take = [&](uint64_t size) {
        uint64_t number = 0;
        for (const char byte : bytes.substr(0, size)) number = number << 8 | uint8_t(byte);
        bytes.remove_prefix(std::min<uint64_t>(size, bytes.size()));
        return number;
    };
    for (uint64_t items = 1; items > 0; --items) {
        if (items > bytes.size()) return false;
        const uint64_t type = take(1);
        if (type >= 0x80 && type <= 0x9f) items += (type & 15) * (type < 0x90 ? 2 : 1);
        if (type >= 0xdc && type <= 0xdf) items += take(2 << (type & 1)) * (type < 0xde ? 1 : 2);
        if (type >= 0xa0 && type <= 0xbf) take(type & 31);
        if (type >= 0xca && type <= 0xd3) take(1 << (type & 3));
        if (type >= 0xc4 && type <= 0xc6) take(take(1 << (type - 0xc4)));
        if (type >= 0xd9 && type <= 0xdb) take(take(1 << (type - 0xd9)));
        if ((type >= 0xc7 && type <= 0xc9) || (type >= 0xd4 && type <= 0xd8)) return false;
    }
    return true;
}

}  // namespace

void addHsaMetadata(CodeObject& object, std::string_view messagePack) {
    const std::unique_ptr<msgpack_zone, void (*)(msgpack_zone*)> zone(msgpack_zone_new(1 << 16), msgpack_zone_free);
    Node root;
    if (!hasAllThatItClaims(messagePack) ||
        msgpack_unpack(messagePack.data(), messagePack.size(), nullptr, zone.get(), &root.object) <= 0)
        throw std::runtime_error("the ELF file is damaged: its kernels' metadata is unreadable");
    for (const msgpack_object& item : root.items("amdhsa.kernels")) {
        const auto kernel = std::ranges::find(object.kernels, Node{item}[".name"].text(), &Kernel::name);
        if (kernel != object.kernels.end() && kernel->allocation) apply({item}, *kernel);
    }
}

}  // namespace gpuscope::decode
