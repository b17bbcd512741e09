// Times `decode isa` against llvm-objdump on 800,000 gfx900 instructions, and the analyses as the code doubles.
// Registers are random, so few instructions repeat: compiled code gains more from the decoder's cache.
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>

#include "inspect/shaders/shader_usage.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {
namespace {

// A loop around a divergent `if`, of 25 instructions. V is a VGPR, W a pair, Q four, S an SGPR and N an offset.
constexpr std::string_view kPiece = R"(1:
s_load_dword S, s[0:1], N
global_load_dwordx4 Q, W, off offset:N
v_add_u32 V, S, V
v_mul_lo_u32 V, V, V
v_cmp_lt_f32 vcc, V, V
s_and_saveexec_b64 s[2:3], vcc
s_cbranch_execz 2f
s_waitcnt vmcnt(0)
v_fma_f32 V, V, V, V
v_mul_f32 V, V, V
v_mac_f32 V, S, V
v_add_f32 V, V, V
v_fma_f32 V, -V, V, S
v_mov_b32 V, V
v_cndmask_b32 V, V, V, vcc
v_lshlrev_b32 V, 2, V
ds_read_b32 V, V offset:N
2:
s_or_b64 exec, exec, s[2:3]
v_add_co_u32 V, vcc, V, V
v_cvt_f32_u32 V, V
v_and_b32 V, N, V
global_store_dword W, V, off offset:N
s_add_u32 S, S, S
s_cmp_lt_u32 S, S
s_cbranch_scc1 1b
)";

std::string assembly(size_t instructions) {
    std::mt19937 random(1);
    std::string text;
    for (size_t count = 0; count < instructions; count += 25) {
        for (char c : kPiece) {
            const size_t number = c >= 'A' && c <= 'Z' ? random() % 96 : 0;
            switch (c) {
            case 'V': text += fmt::format("v{}", number); break;
            case 'W': text += fmt::format("v[{}:{}]", number, number + 1); break;
            case 'Q': text += fmt::format("v[{}:{}]", number, number + 3); break;
            case 'S': text += fmt::format("s{}", number + 4); break;
            case 'N': text += std::to_string(number * 4); break;
            default: text += c;
            }
        }
    }
    return text;
}

double cpuSeconds() {
    double total = 0;
    for (const int who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        for (const timeval& time : {usage.ru_utime, usage.ru_stime})
            total += double(time.tv_sec) + double(time.tv_usec) / 1e6;
    }
    return total;
}

struct Time {
    double wall = 1e9;
    double cpu = 1e9;

    // Keeps the best.
    void measure(const std::function<void()>& work) {
        const auto start = std::chrono::steady_clock::now();
        const double cpuAtStart = cpuSeconds();
        work();
        wall = std::min(wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        cpu = std::min(cpu, cpuSeconds() - cpuAtStart);
    }
};

void runQuietly(std::vector<std::string> command) {
    command.insert(command.begin(), {"sh", "-c", "exec \"$@\" >/dev/null", "sh"});
    if (const Outcome outcome = run(command); outcome.status != 0) throw std::runtime_error(outcome.err);
}

}  // namespace
}  // namespace gpuscope::test

int main() {
    using namespace gpuscope;
    using namespace gpuscope::test;
    constexpr size_t kInstructions = 800000;
    const TempFolder folder;
    const std::string object = folder.path("code.o");
    runQuietly({GPUSCOPE_LLVM_TOOLS "/llvm-mc", "-triple=amdgcn--", "-mcpu=gfx900", "-filetype=obj", "-o", object,
                folder.write("code.s", assembly(kInstructions))});
    Time theirs, ours;
    for (int i = 0; i < 5; ++i) {
        theirs.measure([&] { runQuietly({GPUSCOPE_LLVM_TOOLS "/llvm-objdump", "-d", object}); });
        ours.measure([&] { runQuietly({buildPath("bin/gpuscope"), "decode", "isa", object}); });
    }
    fmt::print("llvm-objdump -d      {:.3f} s, {:.3f} s of CPU\n", theirs.wall, theirs.cpu);
    fmt::print("gpuscope decode isa  {:.3f} s, {:.3f} s of CPU: {:.2f}x, {:.2f}x\n", ours.wall, ours.cpu,
               theirs.wall / ours.wall, theirs.cpu / ours.cpu);

    const std::vector<uint32_t> words = decode::readCodeObject(readFile(object)).kernels.at(0).words;
    for (size_t part = 8; part > 0; part /= 2) {
        inspect::Shader shader{.chip = decode::chipNamed("vega10")};
        shader.program = disassemble(shader.chip, std::span(words).first(words.size() / part));
        shader.arguments = {{{.kind = decode::KernelArgument::Kind::GlobalPointer, .size = 8}},
                            decode::KernelArguments::Access::Pointer};
        Time time;
        for (int i = 0; i < 3; ++i) time.measure([&] { usageOf(shader); });
        const size_t count = shader.program.instructions.size();
        fmt::print("all analyses, {:6} instructions: {:.3f} s of CPU, {:.0f} ns each\n", count, time.cpu,
                   time.cpu / double(count) * 1e9);
    }
}
