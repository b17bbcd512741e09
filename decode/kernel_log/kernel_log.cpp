#include "decode/kernel_log/kernel_log.h"

#include <nlohmann/json.hpp>

namespace gpuscope::decode {

#define FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
FIELDS(LaunchNote::Argument, kind, value, bufferBytes)
FIELDS(LaunchNote, process, number, isRefused, queue, kernel, sourceFile, buildOptions, globalSize, globalOffset,
       arguments)
FIELDS(KernelPlace, offset, instruction, item, group, wave, lane)
FIELDS(KernelFinding, rule, problem, places, argument, isByDescriptor, times)
FIELDS(KernelReport, launch, code, findings)

namespace {

std::string dump(const nlohmann::json& json) {
    return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string lineOf(const LaunchNote& note) { return dump(note); }
std::string lineOf(const KernelReport& report) { return dump(report); }
LaunchNote parseLaunchNote(std::string_view line) { return nlohmann::json::parse(line); }
KernelReport parseKernelReport(std::string_view line) { return nlohmann::json::parse(line); }

}  // namespace gpuscope::decode
