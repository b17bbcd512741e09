// A line on each opcode, put together from the parts of its name.
#include <fmt/core.h>

#include <span>

#include "decode/isa/opcode.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

struct Row {
    std::string_view prefixes;  // Separated by spaces. The longest that fits is taken.
    std::string_view meaning;
};

// clang-format off
// After the unit's prefix: v_, s_, ds_, buffer_atomic_, and so on.
constexpr Row kGcn[] = {
    {"abs", "Absolute value"}, {"absdiff", "Absolute difference"}, {"add", "Add"}, {"add3", "Add three values"},
    {"add_lshl", "Add, then shift left"}, {"addc add_co_ci", "Add with carry in and out"},
    {"add_co", "Add, with carry out"}, {"align", "Shift a pair of words right, and keep the low one"},
    {"and", "Bitwise AND"}, {"and_or", "AND two values, then OR a third"},
    {"andn and_not", "AND with an inverted operand"}, {"append", "Add the active lanes to a counter"},
    {"ashr", "Shift right, keeping the sign"}, {"barrier", "Wait for all waves of the work-group"},
    {"bcnt", "Count bits"}, {"bfe", "Extract a bit field"}, {"bfi", "Take bits from two values by a mask"},
    {"bfm", "Make a bit mask"}, {"bfrev brev", "Reverse the bits"}, {"bitcmp", "Test one bit, into SCC"},
    {"bitreplicate", "Double each bit"}, {"bitset", "Set or clear one bit"},
    {"bpermute", "Read from the lanes that an index names"}, {"branch", "Jump"},
    {"call swappc", "Call a function, and save the return address"}, {"cbranch", "Branch on a debug or fork condition"},
    {"cbranch_execnz", "Branch if any lane is active"}, {"cbranch_execz", "Branch if no lane is active"},
    {"cbranch_scc0", "Branch if SCC is 0"}, {"cbranch_scc1", "Branch if SCC is 1"},
    {"cbranch_vccnz", "Branch if VCC is not zero"}, {"cbranch_vccz", "Branch if VCC is zero"}, {"ceil", "Round up"},
    {"clause", "Issue the next memory instructions together"}, {"clrexcp", "Clear the exception state"},
    {"cmov", "Copy if SCC is set"}, {"cmp", "Compare"}, {"cmp_class cmpx_class", "Test a float's class"},
    {"cmpst cmpswap fcmpswap condxchg", "Compare and swap"},
    {"cmpx cmpsx", "Compare, and keep only the passing lanes in EXEC"}, {"cndmask", "Select by a lane mask"},
    {"code_end", "Padding after the code"}, {"consume", "Subtract the active lanes from a counter"},
    {"cos", "Cosine, of turns"}, {"cselect", "Select by SCC"}, {"csub", "Subtract, stopping at zero"},
    {"cube", "Cube-map face or coordinate"}, {"cvt", "Convert"}, {"cvt_pk", "Convert and pack"},
    {"dcache gl0_inv gl1_inv wbinvl1 icache_inv", "Invalidate or write back a cache"},
    {"dec", "Decrement, with wrapping"}, {"delay_alu", "Tell the hardware of a dependency between ALU instructions"},
    {"denorm_mode round_mode", "Set the floating-point mode"}, {"div_", "A step of IEEE division"},
    {"dot", "Dot product of packed values"}, {"endpgm", "End the wave"}, {"exp", "2 to the power of"},
    {"ff0 ff1 ffbl ctz", "Find the lowest such bit"}, {"ffbh flbit clz cls", "Count the leading bits"},
    {"floor", "Round down"}, {"fma", "Multiply and add, rounding once"},
    {"fmac", "Multiply and add to the destination, rounding once"}, {"fract", "Fractional part"},
    {"frexp", "A float's exponent or mantissa"}, {"gather4", "Fetch one channel of four neighbouring texels"},
    {"get_lod", "Compute the level of detail"}, {"get_resinfo", "Read an image's size"},
    {"getpc", "Read the next instruction's address"}, {"getreg", "Read a hardware register"},
    {"gws", "Synchronise waves across the chip"}, {"inc", "Increment, with wrapping"},
    {"incperf decperf ttrace", "Mark a trace or a performance counter"},
    {"inst_prefetch set_inst_prefetch", "Set how instructions are prefetched"},
    {"interp", "A step of interpolating an attribute"},
    {"interp_mov param_load direct_load", "Read an attribute from LDS"}, {"ldexp", "Multiply by a power of 2"},
    {"lerp", "Average packed bytes"}, {"load read", "Load"},
    {"load_format load_d16_format", "Load and convert from a format"}, {"log", "Base-2 logarithm"},
    {"lshl", "Shift left"}, {"lshl_add lshl1 lshl2 lshl3 lshl4", "Shift left, then add"},
    {"lshl_or", "Shift left, then OR"}, {"lshr", "Shift right"}, {"mac", "Multiply and add to the destination"},
    {"mad", "Multiply and add"}, {"max smax umax fmax", "Maximum"}, {"maxmin minmax", "A maximum and a minimum"},
    {"mbcnt", "Count a mask's bits below this lane"}, {"med3", "Median of three"},
    {"memtime memrealtime", "Read a clock"}, {"min smin umin fmin", "Minimum"}, {"mov", "Copy"},
    {"movrel", "Copy, with M0 added to the register's number"}, {"mskor", "Clear bits by a mask, then OR"},
    {"mul", "Multiply"}, {"mul_hi", "Multiply, keeping the high word"}, {"mul_lo", "Multiply, keeping the low word"},
    {"nand", "Inverted AND"}, {"nop", "Do nothing"}, {"nor", "Inverted OR"}, {"not", "Invert the bits"},
    {"or", "Bitwise OR"}, {"ordered_count", "Count in the order that waves were started"},
    {"orn or_not", "OR with an inverted operand"}, {"pack", "Pack two halves into a word"},
    {"perm_", "Pick bytes from two words"}, {"permlane permute swizzle", "Exchange values between lanes"},
    {"quadmask", "One bit for each quad of a mask"}, {"rcp", "Reciprocal"},
    {"readfirstlane", "Copy the first active lane to an SGPR"}, {"readlane", "Copy one lane to an SGPR"},
    {"rfe", "Return from a trap"}, {"rndne", "Round to the nearest, ties to even"}, {"rsq", "Reciprocal square root"},
    {"sad msad qsad mqsad", "Sum of absolute differences"}, {"sample", "Sample a texture"},
    {"sat_pk", "Saturate and pack"}, {"sendmsg", "Send a message to fixed-function hardware"},
    {"set_gpr_idx", "Control the indexing of VGPRs"},
    {"sethalt setkill setprio setvskip wakeup", "Change the wave's state"},
    {"setpc", "Jump to an address in registers"}, {"setreg", "Write a hardware register"}, {"sext", "Extend the sign"},
    {"sin", "Sine, of turns"}, {"sleep", "Sleep"}, {"sqrt", "Square root"}, {"store write", "Store"},
    {"store_format store_d16_format", "Convert to a format and store"}, {"sub", "Subtract"},
    {"subb sub_co_ci subrev_co_ci", "Subtract with borrow in and out"},
    {"subrev rsub", "Subtract the first operand from the second"}, {"swap wrxchg storexchg", "Exchange"},
    {"trap", "Enter the trap handler"}, {"trig_preop", "Bits of 2/pi, for range reduction"},
    {"trunc", "Round towards zero"}, {"waitcnt", "Wait until few enough earlier operations are outstanding"},
    {"wrap", "Subtract or add, as a ring's index"}, {"wqm", "Set all four bits of each quad that has one"},
    {"writelane", "Copy an SGPR to one lane"}, {"xad", "XOR, then add"}, {"xnor", "Inverted XOR"},
    {"xor", "Bitwise XOR"},
    {"atc_probe", "Prefetch an address translation"}, {"bvh_stack", "Push and pop a ray's traversal stack"},
    {"bvh", "Intersect a ray with a node"}, {"get_waveid", "Read the wave's number in its work-group"},
    {"illegal", "Raise an illegal-instruction fault"}, {"msaa_load", "Load four samples of one channel"},
    {"screen_partition", "Find the shader engines that a rectangle covers"}, {"version", "Mark the code's version"},
    {"wait_", "Wait for an event, or until the wave is idle"}, {"wmma", "Multiply and add matrices across the wave"},
};

constexpr Row kVliw[] = {
    {"ADD", "Add"}, {"ADDC", "The carry of an addition"}, {"ALU", "Run an ALU clause"},
    {"ALU_EXT", "Lock two more constant windows for the next clause"},
    {"ALU_POP", "Run an ALU clause, then restore the active lanes"},
    {"ALU_PUSH_BEFORE", "Save the active lanes, then run an ALU clause"}, {"AND", "Bitwise AND"},
    {"ASHR", "Shift right, keeping the sign"}, {"BCNT MBCNT", "Count bits"}, {"BFE", "Extract a bit field"},
    {"BFI", "Take bits from two values by a mask"}, {"BFM", "Make a bit mask"}, {"BFREV", "Reverse the bits"},
    {"BIT_ALIGN BYTE_ALIGN", "Shift a pair of words right, and keep the low one"}, {"CALL", "Call a subroutine"},
    {"CALL_FS", "Call the fetch shader, which loads the vertex's attributes"}, {"CEIL", "Round up"},
    {"CF_END", "End the program"}, {"CMP_", "Compare and swap"},
    {"CND", "Select, by comparing the first operand with zero"}, {"COS", "Cosine"},
    {"CUBE", "Cube-map face and coordinates"}, {"CUT_VERTEX", "End a primitive"}, {"DEC INC", "Count, with wrapping"},
    {"DOT", "Dot product, across the slots"}, {"ELSE", "Swap the active and inactive lanes, and jump if none is left"},
    {"EMIT", "Emit a vertex"}, {"EXP_", "2 to the power of"}, {"EXPORT", "Export a position, a parameter or a colour"},
    {"FFB", "Find the first such bit"}, {"FLOOR", "Round down"}, {"FLT INT_TO UINT_TO UBYTE OFFSET_TO", "Convert"},
    {"FMA", "Multiply and add, rounding once"}, {"FRACT", "Fractional part"},
    {"FREXP", "A float's exponent and mantissa"}, {"GATHER4 FETCH4", "Fetch one channel of four neighbouring texels"},
    {"GDS", "Run a GDS clause"}, {"GET_", "Read a property of a texture"},
    {"GET_GRADIENTS", "Differences between neighbouring pixels"},
    {"GROUP_BARRIER", "Wait for all waves of the work-group"}, {"INTERP", "Interpolate an attribute"},
    {"JUMP", "Jump if no lane is active"}, {"KILL", "Discard the pixel on a condition"}, {"LD", "Load a texel"},
    {"LDEXP", "Multiply by a power of 2"}, {"LERP", "Average packed bytes"}, {"LOG", "Base-2 logarithm"},
    {"LOOP_BREAK", "Take the active lanes out of the loop"},
    {"LOOP_CONTINUE", "Park the active lanes until the next turn"},
    {"LOOP_END", "Repeat the loop while any lane is in it"}, {"LOOP_START", "Start a loop"}, {"LSHL", "Shift left"},
    {"LSHR", "Shift right"}, {"MAX", "Maximum"}, {"MEM_", "Write to a ring or a buffer"},
    {"MEM_RAT", "Store to, or update, a random-access target"}, {"MEM_SCRATCH", "Write to scratch memory"},
    {"MEM_STREAM", "Write to a transform feedback buffer"}, {"MIN", "Minimum"}, {"MOV", "Copy"},
    {"MOVA", "Set the address register"}, {"MSKOR", "Clear bits by a mask, then OR"}, {"MUL", "Multiply"},
    {"MULADD", "Multiply and add"}, {"MULHI", "Multiply, keeping the high word"},
    {"MULLO", "Multiply, keeping the low word"}, {"NOP", "Do nothing"}, {"NOT", "Invert the bits"},
    {"OR", "Bitwise OR"}, {"POP", "Restore the active lanes"},
    {"PRED_SET", "Compare, and set the predicate or the active lanes"}, {"PUSH", "Save the active lanes"},
    {"READ BYTE_READ UBYTE_READ SHORT_READ USHORT_READ", "Load"}, {"RECIP", "Reciprocal"},
    {"RECIPSQRT", "Reciprocal square root"}, {"RET", "Return"}, {"RNDNE", "Round to the nearest, ties to even"},
    {"SAD", "Sum of absolute differences"}, {"SAMPLE", "Sample a texture"}, {"SET", "Compare"},
    {"SET_ KEEP_", "Set state for later instructions"}, {"SIN", "Sine"}, {"SQRT", "Square root"},
    {"SUB RSUB", "Subtract"}, {"SUBB", "The borrow of a subtraction"}, {"TEX VTX", "Run a fetch clause"},
    {"TF_WRITE", "Write a tessellation factor"}, {"TRUNC", "Round towards zero"},
    {"VFETCH SEMFETCH", "Load from a buffer"}, {"WAIT_ACK", "Wait for writes to complete"},
    {"WRITE BYTE_WRITE SHORT_WRITE", "Store"}, {"XCHG", "Exchange"}, {"XOR", "Bitwise XOR"},
};
// clang-format on

std::string_view meaningOf(std::string_view name, std::span<const Row> rows) {
    size_t longest = 0;
    std::string_view meaning;
    for (const Row& row : rows) {
        for (std::string_view prefix : split(row.prefixes, ' ')) {
            if (prefix.size() <= longest || !name.starts_with(prefix)) continue;
            longest = prefix.size();
            meaning = row.meaning;
        }
    }
    return meaning;
}

// "f32" is "32-bit float".
std::string typeOf(std::string_view part) {
    constexpr std::string_view kKinds[] = {" float", " signed", " unsigned", ""};
    const size_t kind = part.empty() ? part.npos : std::string_view("fiub").find(part[0]);
    if (kind == part.npos || part.size() < 2 || !isDigit(part[1])) return "";
    return fmt::format("{}-bit{}", part.substr(1), kKinds[kind]);
}

}  // namespace

std::string describe(const Opcode& opcode) {
    if (opcode.type == InstructionClass::Data) return "Bytes that are no instruction";
    if (opcode.name == "exp") return "Export a position, a parameter or a colour";
    std::string_view name = opcode.name;
    const bool isVliw = name[0] <= 'Z';
    for (std::string_view unit : {"s_", "v_", "ds_", "lds_", "LDS_", "GDS_", "buffer_", "tbuffer_", "flat_", "global_",
                                  "scratch_", "image_", "atomic_", "dual_", "pk_"})
        consume(name, unit);
    std::string line(meaningOf(name, isVliw ? std::span<const Row>(kVliw) : kGcn));
    if (line.empty()) return line;
    if (contains(name, "saveexec")) line += " into EXEC, and save the old EXEC";
    if (opcode.memory == MemoryOperation::Atomic) line += ", atomically";
    if (opcode.memory != MemoryOperation::None && opcode.space != AddressSpace::Image) {
        const std::string size = opcode.accessBytes ? fmt::format("{}-byte, ", opcode.accessBytes) : "";
        return fmt::format("{} ({}{} memory)", line, size, nameOf(opcode.space));
    }
    const std::vector<std::string_view> parts = split(name, '_');
    const std::string source = typeOf(parts.back());
    const std::string result = parts.size() > 2 ? typeOf(parts[parts.size() - 2]) : "";
    if (!source.empty()) line += fmt::format(" ({}{}{})", source, result.empty() ? "" : " to ", result);
    return line;
}

}  // namespace gpuscope::decode
