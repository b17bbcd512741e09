// `gpuscope show FILE EVENT texture`, and the options that only it has.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cli/command.h"

namespace gpuscope::cli {

struct TextureOptions {
    std::optional<std::string> name;
    std::vector<std::string> texels;
    std::vector<std::string> offsets;
    std::optional<std::string> memoryPicture;

    void declare(const Command& show);
};

struct ShowRequest;
void showTexture(const ShowRequest& request);

}  // namespace gpuscope::cli
