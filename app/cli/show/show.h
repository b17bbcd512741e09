// `gpuscope show FILE EVENT SECTION`. Each section is a function in a file of its own.
#pragma once

#include <optional>
#include <string>

#include "app/cli/show/texture.h"
#include "inspect/session/session.h"

namespace gpuscope::cli {

struct ShowOptions {
    std::optional<std::string> gpu;  // For Session::radeonRun.
    bool json = false;
    std::optional<uint32_t> draw;  // Which of the event's hardware draws, or of a multi-draw's meshes.
    bool changedOnly = false;
    std::optional<uint32_t> buffer;
    std::optional<std::string> layout;
    TextureOptions texture;
    bool describesOpcodes = false;
    uint32_t instance = 0, rows = 1000;
};

struct ShowRequest : ShowOptions {
    inspect::Session& session;
    inspect::Event event;
};

void showState(const ShowRequest& request);
void showMesh(const ShowRequest& request);
void showPackets(const ShowRequest& request);
void showRegisters(const ShowRequest& request);
void showDescriptors(const ShowRequest& request);
void showConstants(const ShowRequest& request);
void showSource(const ShowRequest& request);
void showNir(const ShowRequest& request);
void showIsa(const ShowRequest& request);
void showUsage(const ShowRequest& request);
void showRanges(const ShowRequest& request);

}  // namespace gpuscope::cli
