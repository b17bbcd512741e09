#include <fmt/core.h>
#include <filesystem>
#include "tests/corpus/shaders/listing_check.h"
#include "tests/support/files.h"
using namespace gpuscope;
int main(int, char** argv) {
    for (const decode::Chip& chip : decode::virtualChips()) {
        test::ListingCheck check(chip);
        for (auto& e : std::filesystem::directory_iterator(std::filesystem::path(argv[1]) / chip.name))
            check.checkLog(test::readFile(e.path()), e.path().filename());
        check.checkReassembly();
        fmt::print("{}: {} shaders {} instr {} reassembled {} nir {} equal, {} failures\n", chip.name, check.shaders,
                   check.instructions, check.reassembled, check.nirLines, check.equalOccupancy, check.failures.size());
        for (auto& [c, n] : check.explained) fmt::print("  {} {}\n", n, c);
        for (auto& f : check.failures) fmt::print("F {} {}\n", chip.name, f);
    }
}
