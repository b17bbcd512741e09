#include "replay/worker/verifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "api/half.h"

namespace gpuscope::replay {
namespace {

constexpr size_t kListedFindings = 150;
constexpr size_t kLongestFinding = 400;
constexpr std::byte kPoison{0xa7};

// The tolerance on another driver.
constexpr double kNormalisedTolerance = 8.0 / 255;  // Drivers weigh mip levels differently.
constexpr double kRelativeTolerance = 1e-3;
constexpr double kAbsoluteTolerance = 1e-5;
constexpr double kOutlierShare = 0.01;  // Of a picture: rasterisers disagree about edges.

size_t bytesOf(Element element) {
    constexpr size_t kSizes[] = {1, 4, 1, 2, 4, 2, 4};
    return kSizes[size_t(element)];
}

bool near(double a, double b) {
    return std::abs(a - b) <= kAbsoluteTolerance + kRelativeTolerance * std::max(std::abs(a), std::abs(b));
}

bool withinTolerance(Element element, uint32_t a, uint32_t b) {
    const double x = std::bit_cast<float>(a), y = std::bit_cast<float>(b);
    // A buffer has no type. Small integers are denormal as floats, and must be equal.
    const auto plausible = [](uint32_t bits) { return bits << 1 == 0 || std::isnormal(std::bit_cast<float>(bits)); };
    switch (element) {
    case Element::Byte: return false;
    case Element::Word: return plausible(a) && plausible(b) && near(x, y);
    case Element::Float: return near(x, y) || (std::isnan(x) && std::isnan(y));
    case Element::Half: return near(api::halfToFloat(a), api::halfToFloat(b));
    default:
        return std::abs(double(a) - b) <= kNormalisedTolerance * (std::ldexp(1, int(8 * bytesOf(element))) - 1) + 1e-9;
    }
}

std::string valueText(Element element, uint32_t bits) {
    if (element == Element::Float) return fmt::format("{}", std::bit_cast<float>(bits));
    if (element == Element::Half) return fmt::format("{}", api::halfToFloat(bits));
    if (element == Element::Word) return fmt::format("{:#010x} ({} as a float)", bits, std::bit_cast<float>(bits));
    return fmt::format("{}", bits);
}

std::string placeText(const DataShape& shape, size_t at) {
    if (!shape.pixelBytes || !shape.rowBytes) return fmt::format("byte {}", at);
    return fmt::format("pixel {},{}", at % shape.rowBytes / shape.pixelBytes, at / shape.rowBytes);
}

void list(std::vector<Finding>& findings, uint64_t call, std::string text) {
    if (text.size() > kLongestFinding) text.replace(kLongestFinding, std::string::npos, "...");
    if (findings.size() < kListedFindings) findings.push_back({call, std::move(text)});
}

}  // namespace

void Verifier::noteDevice(const std::string& device, const std::string& driver, std::string_view recordedDevice,
                          std::string_view recordedDriver) {
    report.sameDriver &= device == recordedDevice && driver == recordedDriver;
    if (!report.device.empty()) return;
    report.device = device;
    report.driver = driver;
}

void Verifier::problem(uint64_t call, std::string text) {
    ++report.problemCount;
    list(report.problems, call, std::move(text));
}

void Verifier::mismatch(uint64_t call, std::string text) {
    ++report.mismatchCount;
    list(report.mismatches, call, std::move(text));
}

void Verifier::compareData(uint64_t call, std::string_view what, api::Bytes recorded, api::Bytes replayed,
                           const DataShape& shape, bool exact) {
    ++report.compared;
    ++report.comparedData;
    if (std::memcmp(recorded.data(), replayed.data(), recorded.size()) == 0) return;
    const size_t size = bytesOf(shape.element);
    size_t differing = 0;
    std::string first;
    for (size_t at = 0; at < recorded.size(); at += size) {
        uint32_t was = 0, is = 0;
        std::memcpy(&was, &recorded[at], std::min(size, recorded.size() - at));
        std::memcpy(&is, &replayed[at], std::min(size, recorded.size() - at));
        if (was == is || (!exact && withinTolerance(shape.element, was, is))) continue;
        if (differing++ == 0)
            first = fmt::format("{} was {} and is now {}", placeText(shape, at), valueText(shape.element, was),
                                valueText(shape.element, is));
    }
    const size_t total = (recorded.size() + size - 1) / size;
    if (double(differing) > (!exact && shape.pixelBytes ? kOutlierShare * double(total) : 0))
        mismatch(call, fmt::format("{}: {} of {} values differ; {}", what, differing, total, first));
}

void Verifier::compareAnswer(uint64_t call, std::string_view what, api::Scalar type, api::Bytes recorded,
                             api::Bytes replayed) {
    ++report.compared;
    const size_t size = api::sizeOf(type);
    const size_t at = size_t(std::ranges::mismatch(recorded, replayed).in1 - recorded.begin()) / size * size;
    if (at + size > recorded.size()) return;
    const auto text = [&](api::Bytes bytes) {
        if (type == api::Scalar::Char) return fmt::format("\"{}\"", api::asText(bytes).substr(0, 80));
        if (at + size > bytes.size()) return std::string("absent");
        const uint64_t slot = api::loadSlot(type, &bytes[at]);
        if (type == api::Scalar::F32) return fmt::format("{}", api::fromSlot<float>(slot));
        return type == api::Scalar::F64 ? fmt::format("{}", api::fromSlot<double>(slot))
                                        : fmt::format("{}", int64_t(slot));
    };
    const std::string index = recorded.size() > size && type != api::Scalar::Char ? fmt::format("[{}]", at / size) : "";
    mismatch(call, fmt::format("{}{} was {} and is now {}", what, index, text(recorded), text(replayed)));
}

void poison(api::Bytes recorded, std::byte* output) {
    std::ranges::transform(recorded, output, [](std::byte byte) { return byte ^ kPoison; });
}

bool restoreUntouched(api::Bytes recorded, std::byte* output, size_t elementBytes) {
    if (recorded.empty() || std::memcmp(recorded.data(), output, recorded.size()) == 0) return !recorded.empty();
    bool touched = false;
    for (size_t at = 0; at < recorded.size(); at += elementBytes) {
        const api::Bytes element = recorded.subspan(at, std::min(elementBytes, recorded.size() - at));
        if (std::equal(element.begin(), element.end(), output + at,
                       [](std::byte a, std::byte b) { return (a ^ kPoison) == b; }))
            std::ranges::copy(element, output + at);
        else
            touched = true;
    }
    return touched;
}

}  // namespace gpuscope::replay
