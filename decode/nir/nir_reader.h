// Reads the lines of one printed NIR shader, in any of its three dialects.
#pragma once

#include <unordered_map>

#include "decode/nir/nir.h"

namespace gpuscope::decode {

class NirReader {
public:
    // Returns what the line turned out to be.
    NirLine::Kind add(std::string_view text);
    // A function has been closed, and no other opened.
    bool isBetweenFunctions() const { return hasFunction_ && depth_ == 0; }
    NirShader finish();

private:
    NirLine::Kind classify(std::string_view text, NirLine& line);
    bool readProperty(std::string_view text);
    void readVariable(std::string_view text);
    void readEdges(std::string_view text);
    bool readInstruction(std::string_view text, NirLine& line);
    void readShape(std::string_view text, NirValue& value);
    void readReferences(NirLine& line, size_t definedBefore);
    uint32_t valueNamed(std::string_view name);
    uint32_t lineNumber() const { return uint32_t(shader_.lines.size()); }

    NirShader shader_;
    std::unordered_map<std::string, uint32_t> values_;  // Of the current function.
    int depth_ = 0;
    bool hasFunction_ = false;
};

}  // namespace gpuscope::decode
