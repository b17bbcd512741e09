// GCN's mnemonics are regular enough that one set of rules on names serves every generation and both decoders.
#include "decode/isa/opcode.h"

#include <map>
#include <mutex>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using enum InstructionClass;

uint8_t accessBytes(std::string_view name) {
    constexpr std::pair<std::string_view, uint8_t> kWidths[] = {
        {"dwordx16", 64}, {"dwordx8", 32}, {"dwordx4", 16}, {"dwordx3", 12}, {"dwordx2", 8}, {"dword", 4},
        {"byte", 1},      {"short", 2},    {"_x2", 8},      {"512", 64},     {"256", 32},    {"128", 16},
        {"96", 12},       {"32", 4},       {"64", 8},       {"8", 1},        {"16", 2},      {"atomic", 4},
    };
    if (contains(name, "format")) return 0;
    const int copies = containsAny(name, {"read2", "write2", "xchg2", "2addr"}) ? 2 : 1;
    for (const auto& [part, bytes] : kWidths)
        if (contains(name, part)) return uint8_t(bytes * copies);
    return 0;
}

void classifyAccess(Opcode& opcode, AddressSpace space) {
    using enum MemoryOperation;
    const std::string_view name = opcode.name;
    if (contains(name, "atomic")) {
        opcode.memory = Atomic;
    } else if (containsAny(name, {"_load", "_read"})) {
        opcode.memory = Load;
    } else if (containsAny(name, {"_store_", "_write"}) || name.ends_with("_store")) {
        opcode.memory = Store;
    } else if (containsAny(name, {"_sample", "_gather"})) {
        opcode.memory = Sample;
    } else if (containsAny(name, {"_get_", "_bvh"})) {
        opcode.memory = Query;
    } else if (space == AddressSpace::Lds && !containsAny(name, {"swizzle", "permute", "gws", "nop"})) {
        opcode.memory = Atomic;
    } else {
        return;
    }
    opcode.space = space;
    opcode.accessBytes = space == AddressSpace::Image ? 0 : accessBytes(name);
    opcode.destinations = opcode.memory != Store && opcode.memory != Atomic;
    opcode.partial = opcode.memory == Load && contains(name, "_d16") && !contains(name, "_d16_xy");
}

bool classifyFlow(Opcode& opcode) {
    const std::string_view name = opcode.name;
    if (name.starts_with("s_endpgm")) {
        opcode.flow = Flow::End;
    } else if (isAnyOf(name, {"s_branch", "s_setpc_b64", "s_rfe_b64"})) {
        opcode.flow = Flow::Jump;
    } else if (isAnyOf(name, {"s_swappc_b64", "s_call_b64"})) {
        opcode.flow = Flow::Call;
    } else if (name.starts_with("s_cbranch_") && !containsAny(name, {"g_fork", "join"})) {
        opcode.flow = Flow::Branch;
    } else {
        return false;
    }
    opcode.type = Branch;
    opcode.destinations = opcode.flow == Flow::Call;
    opcode.readsScc = contains(name, "_scc");
    opcode.readsVcc = contains(name, "_vcc");
    opcode.readsExec = contains(name, "_exec");
    return true;
}

void classifyScalar(Opcode& opcode) {
    const std::string_view name = std::string_view(opcode.name).substr(2);
    if (classifyFlow(opcode)) return;
    if (startsWithAny(name, {"load", "store", "buffer_", "atomic", "scratch_", "dcache", "gl1_", "atc_", "mem"})) {
        opcode.type = ScalarMemory;
        opcode.destinations = name.starts_with("mem");
        classifyAccess(opcode, name.starts_with("scratch_") ? AddressSpace::Scratch : AddressSpace::Constant);
    } else if (startsWithAny(name, {"wait", "nop", "barrier", "sleep", "delay_alu", "clause"})) {
        opcode.type = Wait;
    } else if (startsWithAny(name, {"set", "sendmsg", "trap", "icache", "inst_", "code_end", "ttrace", "round_mode",
                                    "denorm_mode", "incperf", "decperf", "wakeup", "version", "cbranch", "rfe"})) {
        opcode.type = Control;
        opcode.destinations = name.starts_with("sendmsg_rtn");
        opcode.readsM0 = isAnyOf(name, {"sendmsg", "sendmsghalt", "ttracedata"});
    } else {
        opcode.type = ScalarAlu;
        opcode.destinations = !startsWithAny(name, {"cmp", "bitcmp"});
        opcode.accumulates = startsWithAny(name, {"addk", "mulk", "cmov", "bitset", "fmac"});
        opcode.readsScc = startsWithAny(name, {"addc", "subb", "cselect", "cmov"});
        opcode.writesScc =
            startsWithAny(name, {"add", "sub", "min",  "max", "and", "or",  "xor",  "nand",     "nor", "xnor",
                                 "not", "lsh", "ashr", "bfe", "abs", "wqm", "bcnt", "quadmask", "cmp", "bitcmp"});
        opcode.readsExec = opcode.writesExec = containsAny(name, {"saveexec", "wrexec"});
        opcode.readsM0 = name.starts_with("movrel");
        opcode.partial = startsWithAny(name, {"movreld", "movrelsd"});
    }
}

void classifyVector(Opcode& opcode) {
    std::string_view name = std::string_view(opcode.name).substr(2);
    consume(name, "dual_");
    opcode.type = name.starts_with("interp") ? Interpolation : VectorAlu;
    const bool hasCarry = startsWithAny(name, {"addc", "subb", "div_scale", "mad_u64", "mad_i64", "swap"});
    opcode.destinations = hasCarry || contains(name, "_co_") ? 2 : 1;
    opcode.accumulates = startsWithAny(name, {"mac_", "fmac_", "pk_fmac", "swap", "cvt_pkaccum", "interp_p2_f32",
                                              "dot2c", "dot4c", "dot8c", "dot2acc"});
    opcode.partial =
        startsWithAny(name, {"writelane", "permlane", "movreld", "movrelsd"}) || containsAny(name, {"mixlo", "mixhi"});
    opcode.readsVcc = name.starts_with("div_fmas");
    opcode.readsM0 = startsWithAny(name, {"interp", "movrel", "swaprel"});
    opcode.readsExec = !startsWithAny(name, {"readlane", "writelane"});
    opcode.writesExec = startsWithAny(name, {"cmpx", "cmpsx"});
}

Opcode classify(std::string_view name) {
    constexpr std::pair<std::string_view, AddressSpace> kVectorMemory[] = {
        {"buffer_", AddressSpace::Buffer}, {"tbuffer_", AddressSpace::Buffer},  {"global_", AddressSpace::Global},
        {"flat_", AddressSpace::Flat},     {"scratch_", AddressSpace::Scratch}, {"image_", AddressSpace::Image},
    };
    Opcode opcode{.name = std::string(name), .type = Control};
    opcode.readsExec = !name.starts_with("s_");
    if (name.starts_with("s_")) {
        classifyScalar(opcode);
    } else if (name.starts_with("v_")) {
        classifyVector(opcode);
    } else if (name.starts_with("ds_")) {
        opcode.type = Lds;
        classifyAccess(opcode, AddressSpace::Lds);
        if (containsAny(name, {"_rtn", "swizzle", "permute", "append", "consume", "ordered"})) opcode.destinations = 1;
    } else if (name.starts_with("lds_")) {
        opcode.type = Interpolation;
        opcode.destinations = 1;
        opcode.readsM0 = true;
    } else if (name == "exp") {
        opcode.type = Export;
    }
    for (const auto& [prefix, space] : kVectorMemory) {
        if (!name.starts_with(prefix)) continue;
        opcode.type = space == AddressSpace::Image ? Image : VectorMemory;
        classifyAccess(opcode, space);
    }
    return opcode;
}

}  // namespace

const Opcode& gcnOpcode(std::string_view mnemonic) {
    for (std::string_view suffix : {"_dpp", "_sdwa", "_e32", "_e64"})
        if (mnemonic.ends_with(suffix)) mnemonic.remove_suffix(suffix.size());
    static std::mutex mutex;
    static std::map<std::string, Opcode, std::less<>> known;
    const std::scoped_lock lock(mutex);
    auto found = known.find(mnemonic);
    if (found == known.end()) found = known.emplace(mnemonic, classify(mnemonic)).first;
    return found->second;
}

const Opcode& dataOpcode() {
    static const Opcode opcode{.name = ".long"};
    return opcode;
}

std::string_view nameOf(InstructionClass type) {
    constexpr std::string_view kNames[] = {"scalar ALU", "vector ALU", "scalar memory", "vector memory",
                                           "image",      "LDS",        "interpolation", "export",
                                           "branch",     "wait",       "control",       "data"};
    return kNames[size_t(type)];
}

std::string_view nameOf(MemoryOperation operation) {
    constexpr std::string_view kNames[] = {"none", "load", "store", "atomic", "sample", "query"};
    return kNames[size_t(operation)];
}

std::string_view nameOf(AddressSpace space) {
    constexpr std::string_view kNames[] = {"none", "constant", "buffer", "global", "flat", "scratch", "LDS", "image"};
    return kNames[size_t(space)];
}

}  // namespace gpuscope::decode
