// Prints calls as C, with constants by name and the start of what their pointers point at.
#pragma once

#include <map>
#include <string>

#include "replay/reader/call_reader.h"

namespace gpuscope::inspect {

class CallPrinter {
public:
    explicit CallPrinter(storage::CaptureFile& file);

    replay::CallReader& reader() { return reader_; }

    // Appends one line, without its end: glBindTexture(target=GL_TEXTURE_2D, texture=1 "bricks").
    void append(std::string& out, const replay::RecordedCall& call);
    // Appends one argument, or the result when `index` is the arity.
    void appendArgument(std::string& out, const replay::RecordedCall& call, size_t index);
    // "in flight: ..." or "unfaithful: ..."; empty for most calls.
    std::string_view noteOn(uint64_t call) const;

    // Random access, for views: the line of one call.
    std::string line(storage::CallId call);

private:
    void appendPointee(std::string& out, const replay::RecordedCall& call, const api::Parameter& parameter,
                       api::Attachment attachment);
    void appendLabel(std::string& out, const replay::RecordedCall& call, api::Meaning kind, uint64_t name) const;

    replay::CallReader reader_;
    std::map<uint64_t, std::string> notes_;
    // By process, kind and name, then by the call that created the object. Only names that ever had a label are here.
    std::map<std::tuple<uint32_t, std::string, uint64_t>, std::map<uint64_t, std::string>> labels_;
    std::vector<std::byte> spare_;
};

// In double quotes, with C's escapes, so that no control character of the program reaches a terminal.
void appendQuoted(std::string& out, std::string_view text);

}  // namespace gpuscope::inspect
