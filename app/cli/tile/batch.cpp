// `gpuscope tile address --batch`. A line may have millions of points, so it is parsed as it streams by, with no tree.
#include <fmt/format.h>

#include <cstdio>
#include <memory>

#include "app/cli/json.h"
#include "app/cli/tile/tile.h"
#include "decode/text.h"
#include "inspect/input_lines.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

// Keeps the object's scalars and its points, and passes over all else.
class LineReader final : public Json::json_sax_t {
public:
    Parameters parameters;
    std::vector<Texel> points;

    bool null() override { return !inPoints() || badPoint(); }
    bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
    bool number_integer(int64_t value) override { return scalar(std::to_string(value)); }
    bool number_float(double, const std::string& text) override { return scalar(text); }
    bool string(std::string& text) override { return scalar(text); }
    bool binary(Json::binary_t&) override { return true; }

    bool number_unsigned(uint64_t value) override {
        if (!inPoints() || depth_ != 3) return scalar(std::to_string(value));
        // A sixth number, such as an expected offset, is ignored.
        if (filled_ < coordinates_.size()) coordinates_[filled_] = uint32_t(std::min<uint64_t>(value, UINT32_MAX));
        ++filled_;
        return true;
    }

    bool key(std::string& name) override {
        if (depth_ == 1) {
            key_ = name;
            keyIsPoints_ = name == "points";
        }
        return true;
    }

    bool start_object(size_t) override {
        if (inPoints()) return badPoint();
        ++depth_;
        return true;
    }

    bool end_object() override {
        --depth_;
        return true;
    }

    bool start_array(size_t) override {
        if (depth_ == 0) notAnObject();
        if (inPoints() && depth_ > 2) return badPoint();
        ++depth_;
        coordinates_ = {};
        filled_ = 0;
        return true;
    }

    bool end_array() override {
        if (--depth_ != 2 || !inPoints()) return true;
        points.push_back({coordinates_[0], coordinates_[1], coordinates_[2], coordinates_[3], coordinates_[4]});
        return filled_ >= 2 || badPoint();
    }

    bool parse_error(size_t, const std::string&, const Json::exception& error) override {
        throw std::runtime_error(fmt::format("it is not JSON: {:.200}", text::after(error.what(), "] ")));
    }

private:
    bool inPoints() const { return keyIsPoints_ && depth_ > 0; }
    [[noreturn]] static void notAnObject() { throw std::runtime_error("it is not a JSON object"); }
    [[noreturn]] static bool badPoint() {
        throw std::runtime_error("points must be a list of [x, y, slice, mip, sample], in whole numbers from 0 up");
    }

    bool scalar(const std::string& text) {
        if (depth_ == 0) notAnObject();
        if (inPoints()) return badPoint();
        if (depth_ == 1) parameters[key_] = text;
        return true;
    }

    size_t depth_ = 0;
    std::string key_;
    bool keyIsPoints_ = false;
    std::array<uint32_t, 5> coordinates_{};
    size_t filled_ = 0;
};

std::string offsetsOf(std::string_view line) {
    LineReader reader;
    Json::sax_parse(line, &reader);
    const Layout layout = surfaceOf(reader.parameters).layout();
    std::string list;
    for (const Texel& point : reader.points) {
        const fmt::format_int digits(layout.offsetOf(point));
        list.append(list.empty() ? "" : ",").append(digits.data(), digits.size());
    }
    return "[" + list + "]";
}

}  // namespace

int runAddressBatch() {
    inspect::InputLines input;
    size_t number = 1;
    for (std::string line; input.next(line); ++number) {
        if (text::trim(line).empty()) continue;
        std::string answer = "null";
        try {
            answer = offsetsOf(text::trim(line));
        } catch (const std::runtime_error& error) {
            fmt::print(stderr, "gpuscope: line {}: {}\n", number, error.what());
        }
        // Flushed, so that a program can hold a dialogue.
        fmt::print("{}\n", answer);
        std::fflush(stdout);
    }
    return kDone;
}

}  // namespace gpuscope::cli
