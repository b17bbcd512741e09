#include "inspect/draws/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using namespace decode::text;

std::string_view withoutMarks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" :)"), text.size()));
}

// Takes "error: ", "fatal error: ", "preprocessor error: ", "error C1008: " or the same of a warning.
std::optional<bool> takeSeverity(std::string_view& text) {
    const std::string start = lowerCase(text.substr(0, text.find(':')));
    const std::vector<std::string_view> words = split(start, ' ');
    const bool isError = std::ranges::count(words, "error");
    if (words.size() > 2 || start.size() == text.size() || (!isError && !std::ranges::count(words, "warning")))
        return {};
    text = withoutMarks(text.substr(start.size()));
    return isError;
}

// Takes "0:3(5)", "0(3)", "0:3" or "name.cl:3:5". Gives what was before the line.
std::string_view takePlace(std::string_view& text, Diagnostic& found) {
    const size_t mark = text.find_first_of(":(");
    if (mark == text.npos || mark + 1 == text.size() || !isDigit(text[mark + 1])) return {};
    const std::string_view file = text.substr(0, mark);
    text.remove_prefix(mark + 1);
    found.line = uint32_t(takeNumber(text).value_or(0));
    if (text.size() > 1 && (text[0] == ':' || text[0] == '(') && isDigit(text[1])) {
        text.remove_prefix(1);
        found.column = uint32_t(takeNumber(text).value_or(0));
    }
    if (text.starts_with(" <Spelling")) takeUntil(text, '>');
    text = withoutMarks(text);
    return file;
}

}  // namespace

std::string Diagnostic::fullText() const {
    std::string place = source.empty() ? "link" : source;
    for (const uint32_t number : {line, line ? column : 0})
        if (number) place += fmt::format(":{}", number);
    return fmt::format("{}: {}: {}", place, isError ? "error" : "warning", text);
}

std::vector<Diagnostic> diagnosticsIn(const replay::BuildLog& log, const std::string& source) {
    std::vector<Diagnostic> found;
    for (std::string_view line : split(log.text, '\n')) {
        Diagnostic diagnostic{source};
        std::optional<bool> isError = takeSeverity(line);
        const std::string_view file = takePlace(line, diagnostic);
        if (!isError && diagnostic.line) isError = takeSeverity(line);
        if (!isError) continue;
        diagnostic.isError = *isError;
        diagnostic.text = line;
        if (file.ends_with(".h") || contains(file, "gpuscope-headers")) {
            diagnostic.text =
                fmt::format("in {}, line {}: {}", file.substr(file.rfind('/') + 1), diagnostic.line, line);
            diagnostic.line = 0;
        }
        if (source.empty()) diagnostic.line = 0;
        if (diagnostic.line) diagnostic.line += log.linesBefore;
        found.push_back(std::move(diagnostic));
    }
    if (log.failed && std::ranges::none_of(found, &Diagnostic::isError))
        found.push_back(
            {source, 0, 0, true, log.text.empty() ? "the driver does not say why" : std::string(trim(log.text))});
    return found;
}

}  // namespace gpuscope::inspect
