// The two constant buffers that AMD's Catalyst OpenCL runtime gives a kernel: CB0, the launch, and CB1, the arguments.
//
// The facts are those of the runtime's published source (ROCm/clr, gpukernel.cpp) and of CLRX's notes on its ABI.
#include <fmt/core.h>
#include <gpuscope/plugin.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace {

using Words = std::span<const uint32_t>;

// Adds fields, and leaves out those beyond the words that were given.
struct Writer {
    Words words;
    const GpuscopeOutput* output;

    void add(size_t word, size_t count, uint32_t depth, const std::string& name, const std::string& value,
             const std::string& note = "") const {
        if (word >= words.size()) return;
        const GpuscopeField field{
            word * 4, std::min(count, words.size() - word) * 4, depth, name.c_str(), value.c_str(), note.c_str()};
        output->add(output, &field);
    }

    std::string list(size_t word, size_t count, char kind) const {
        std::string text;
        for (size_t i = word; i < std::min(word + count, words.size()); ++i)
            text += (i == word ? "" : ", ") + (kind == 'f'   ? fmt::format("{}", std::bit_cast<float>(words[i]))
                                               : kind == 'i' ? fmt::format("{}", int32_t(words[i]))
                                               : kind == 'u' ? fmt::format("{}", words[i])
                                                             : fmt::format("{:#x}", words[i]));
        return text;
    }
};

struct LaunchField {
    size_t word;
    size_t count;
    char kind;
    const char* name;
    const char* note = "";
};

constexpr LaunchField kLaunch[] = {
    {0, 3, 'u', "global size"},
    {3, 1, 'u', "dimensions"},
    {4, 3, 'u', "local size"},
    {8, 3, 'u', "groups"},
    {12, 1, 'x', "private memory base", "emulated in global memory"},
    {13, 1, 'u', "private memory stride", "for each work-item"},
    {16, 1, 'x', "local memory base", "emulated in global memory"},
    {17, 1, 'u', "local memory stride", "for each group"},
    {19, 1, 'x', "word 19", "its meaning is not established"},
    {20, 4, 'f', "constants", "always 0, 0.5, 1, 2"},
    {24, 3, 'u', "global offset", "of this launch; the runtime may split one NDRange into several"},
    {27, 1, 'u', "product of the global offset"},
    {28, 3, 'u', "group offset", "of this launch"},
    {31, 1, 'u', "product of the group offset"},
    {32, 1, 'x', "program data offset"},
    {33, 1, 'x', "printf buffer offset"},
    {34, 1, 'u', "printf words", "for each work-item"},
    {36, 3, 'u', "NDRange offset", "as the application gave it"},
};

const char* decodeLaunch(const GpuscopeWordDecoder*, const uint32_t* words, size_t count, const char*,
                         const GpuscopeOutput* output) {
    const Writer writer{{words, count}, output};
    for (const LaunchField& field : kLaunch)
        writer.add(field.word, field.count, 0, field.name, writer.list(field.word, field.count, field.kind),
                   field.note);
    return count ? nullptr : "there are no words";
}

constexpr uint32_t kFirstOrder = 0x10b0;
constexpr std::string_view kOrders[] = {
    "R",  "A",   "RG",   "RA",    "RGB",           "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
    "Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"};
constexpr uint32_t kFirstType = 0x10d0;
constexpr std::string_view kTypes[] = {
    "SNORM_INT8",       "SNORM_INT16", "UNORM_INT8",   "UNORM_INT16",  "UNORM_SHORT_565", "UNORM_SHORT_555",
    "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32", "UNSIGNED_INT8",   "UNSIGNED_INT16",
    "UNSIGNED_INT32",   "HALF_FLOAT",  "FLOAT",        "UNORM_INT24"};

std::string enumName(std::span<const std::string_view> names, uint32_t first, uint32_t value) {
    return value - first < names.size() ? fmt::format("CL_{} ({:#x})", names[value - first], value)
                                        : fmt::format("unknown ({:#x})", value);
}

constexpr size_t kImageWords = 8;
constexpr size_t kSlotWords = 4;

struct Argument {
    std::string name;
    std::string type;  // "image", "sampler", "pointer", or an OpenCL C type.
    size_t word = 0;
    size_t count = 1;
    char kind = 'x';
};

void addImage(const Writer& writer, const Argument& image) {
    const Words words = writer.words.subspan(image.word, kImageWords);
    const auto add = [&](size_t word, const std::string& name, const std::string& value, const std::string& note = "") {
        writer.add(image.word + word, 1, 1, name, value, note);
    };
    constexpr const char* kSides[] = {"width", "height", "depth"};
    writer.add(image.word, kImageWords, 0, image.name, fmt::format("{}x{}x{}", words[0], words[1], words[2]), "image");
    for (size_t i = 0; i < 3; ++i) add(i, kSides[i], fmt::format("{}", words[i]));
    add(3, "data type", enumName(kTypes, kFirstType, words[3]));
    for (size_t i = 0; i < 3; ++i) {
        const auto reciprocal = std::bit_cast<float>(words[4 + i]);
        add(4 + i, fmt::format("1/{}", kSides[i]), fmt::format("{}", reciprocal),
            std::abs(double(reciprocal) * words[i] - 1) < 1e-5
                ? "renormalises sampler coordinates"
                : fmt::format("this is not the reciprocal of {}", words[i]));
    }
    add(7, "order", enumName(kOrders, kFirstOrder, words[7]));
}

std::string samplerText(uint32_t word) {
    constexpr std::string_view kAddressing[] = {"no addressing", "repeat", "clamp to edge", "clamp", "mirrored repeat"};
    constexpr std::string_view kFilters[] = {"unknown filter", "nearest", "linear", "unknown filter"};
    const uint32_t addressing = word >> 1 & 7;
    return fmt::format("{}, {}, {}", word & 1 ? "normalised" : "unnormalised",
                       addressing < std::size(kAddressing) ? kAddressing[addressing] : "unknown addressing",
                       kFilters[word >> 4 & 3]);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    for (size_t start = text.find_first_not_of(separators); start != text.npos;) {
        const size_t end = text.find_first_of(separators, start);
        parts.push_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return parts;
}

uint32_t number(std::string_view text, uint32_t otherwise) {
    std::from_chars(text.data(), text.data() + text.size(), otherwise);
    return otherwise;
}

struct Scalar {
    std::string_view inSource;
    std::string_view inMetadata;
    size_t bytes;
    char kind;
};

constexpr Scalar kScalars[] = {
    {"char", "i8", 1, 'x'},     {"uchar", "u8", 1, 'x'},      {"short", "i16", 2, 'x'}, {"ushort", "u16", 2, 'x'},
    {"int", "i32", 4, 'i'},     {"uint", "u32", 4, 'u'},      {"long", "i64", 8, 'x'},  {"ulong", "u64", 8, 'x'},
    {"float", "float", 4, 'f'}, {"double", "double", 8, 'x'},
};

// A vector of narrow components still takes a slot for every four.
bool setValueType(Argument& argument, std::string_view scalarName, uint32_t components) {
    for (const Scalar& scalar : kScalars) {
        if ((scalarName != scalar.inSource && scalarName != scalar.inMetadata) || components - 1 >= 16) continue;
        argument.type =
            components > 1 ? fmt::format("{}{}", scalar.inSource, components) : std::string(scalar.inSource);
        argument.count = components * std::max<size_t>(scalar.bytes / 4, 1);
        argument.kind = scalar.kind;
        return true;
    }
    return false;
}

// The lines of a kernel binary's metadata that place an argument in CB1, up to the end of the first kernel.
std::vector<Argument> argumentsInMetadata(std::string_view text) {
    std::vector<Argument> arguments;
    for (const std::string_view line : split(text.substr(0, text.find(";ARGEND")), ";\r\n")) {
        const std::vector<std::string_view> parts = split(line, ":");
        const size_t place = parts.size() > 6 && parts[0] == "image"                              ? 5
                             : parts.size() > 5 && (parts[0] == "value" || parts[0] == "pointer") ? 4
                                                                                                  : 0;
        if (!place || parts[place] != "1") continue;
        Argument argument{std::string(parts[1]), std::string(parts[0]), number(parts[place + 1], UINT32_MAX) / 4};
        if (parts[0] == "value" && !setValueType(argument, parts[2], number(parts[3], 1))) argument.type = parts[2];
        arguments.push_back(argument);
    }
    return arguments;
}

// "image, sampler, float4". Empty if a type is unknown.
std::vector<Argument> argumentsInList(std::string_view text) {
    std::vector<Argument> arguments;
    size_t word = 0;
    for (const std::string_view type : split(text, ", \t\r\n")) {
        Argument argument{fmt::format("argument {}", arguments.size()), "", word};
        const size_t digits = std::min(type.find_first_of("0123456789"), type.size());
        if (type.starts_with("image"))
            argument = {argument.name, "image", word, kImageWords};
        else if (type == "pointer" || type.ends_with('*') || type.starts_with("sampler"))
            argument.type = type.starts_with("sampler") ? "sampler" : "pointer";
        else if (!setValueType(argument, type.substr(0, digits), number(type.substr(digits), 1)))
            return {};
        word += (argument.count + kSlotWords - 1) / kSlotWords * kSlotWords;
        arguments.push_back(argument);
    }
    return arguments;
}

const char* decodeArguments(const GpuscopeWordDecoder*, const uint32_t* words, size_t count, const char* hint,
                            const GpuscopeOutput* output) {
    const Writer writer{{words, count}, output};
    const std::string_view text = hint;
    std::vector<Argument> arguments = text.find(':') == text.npos ? argumentsInList(text) : argumentsInMetadata(text);
    if (text.empty()) {
        if (count == 0 || count % kImageWords)
            return "with no hint the words are read as images, of eight words each; for other arguments give their "
                   "types, as in 'image, sampler, float4', or the kernel's metadata";
        for (size_t word = 0; word < count; word += kImageWords)
            arguments.push_back({fmt::format("argument {}", arguments.size()), "image", word});
    }
    if (arguments.empty())
        return "the hint is neither a kernel's metadata nor a list of image, sampler, pointer and OpenCL C's number "
               "types";
    for (const Argument& argument : arguments) {
        if (argument.word + (argument.type == "image" ? kImageWords : argument.count) > count)
            return "the words end before the last argument does";
        if (argument.type == "image")
            addImage(writer, argument);
        else if (argument.type == "sampler")
            writer.add(argument.word, 1, 0, argument.name, samplerText(words[argument.word]), "sampler");
        else
            writer.add(argument.word, argument.count, 0, argument.name,
                       writer.list(argument.word, argument.count, argument.kind),
                       argument.type == "pointer" ? "pointer: an offset in the heap, or in LDS if it is local"
                                                  : argument.type);
    }
    return nullptr;
}

constexpr GpuscopeWordDecoder kLayouts[] = {
    {"catalyst-cb0", "The launch: sizes, offsets and emulated memory, with 32-bit addressing", decodeLaunch},
    {"catalyst-cb1", "Kernel arguments. Images, unless the hint lists their types or is the kernel's metadata",
     decodeArguments},
};

constexpr GpuscopePlugin kPlugin = {.version = GPUSCOPE_PLUGIN_VERSION,
                                    .name = "catalyst",
                                    .description = "Constant buffers of AMD's Catalyst OpenCL runtime",
                                    .constant_layouts = kLayouts,
                                    .constant_layout_count = std::size(kLayouts)};

}  // namespace

const GpuscopePlugin* gpuscope_plugin() { return &kPlugin; }
