// Reports on files that are no captures: a dump of packets, shaders, or the bytes of a tiled surface.
#pragma once

#include "inspect/explore/event_report.h"

namespace gpuscope::inspect {

struct FileQuestion {
    std::string path;
    const decode::Chip* chip = nullptr;  // With none, a dump's is guessed and an object names its own.
    std::optional<uint32_t> draw;
    // For packets, the ring's name, which is otherwise guessed. For shaders, build options. For a surface, words such
    // as "size=256x256 mode=2D_TILED_THIN1": a format, `skip`, `descriptor`, and the parameters of a layout.
    std::string options;
    std::optional<std::string> mesa;  // The prefix of another build, to compile GLSL with.
};

// All throw for a file that cannot be read.
EventReport reportOnDump(const FileQuestion& question);
// `bytes` stand for the file's.
EventReport reportOnPackets(const FileQuestion& question, std::string_view bytes);
EventReport reportOnShaders(const FileQuestion& question);
// A PNG is laid out as the surface, and so is the test picture where there is no file.
EventReport reportOnSurface(const FileQuestion& question);

// The options for each layout that turns a known picture into the file's bytes, the likeliest first. The question's
// own give the format, and the size unless `picture` is a PNG. With no `picture`, it is the test picture. Throws,
// saying why, when there is none.
std::vector<std::string> inferSurface(const FileQuestion& question, const std::string& picture);
// For the program under test to upload.
void writeTestPicture(const FileQuestion& question, const std::string& path);

// The words between spaces.
std::vector<std::string> optionWords(std::string_view options);

}  // namespace gpuscope::inspect
