// What the subcommands of `gpuscope tile` share: the options that describe a surface.
#pragma once

#include "app/cli/command.h"
#include "decode/texel/format.h"
#include "decode/tiling/parameters.h"

namespace gpuscope::cli {

class SurfaceOptions {
public:
    // With `shapeOnly`, just the chip, the size and the format.
    void declare(const Command& command, bool shapeOnly = false);

    struct Described {
        decode::TiledSurface surface;
        decode::TexelFormat format;
    };

    // The layout file, or else the descriptor, with the other options laid over it. `defaults` lie under all.
    Described resolve(const decode::Parameters& defaults = {}) const;
    // Those given by the layout file and the options.
    decode::Parameters parameters() const;

private:
    std::optional<std::string> layout_;
    std::optional<std::string> descriptor_;
    std::optional<std::string> size_;
    std::optional<std::string> format_;
    std::map<std::string_view, std::optional<std::string>> values_;
};

decode::TiledSurface surfaceOf(const decode::Parameters& parameters, const decode::TiledSurface& base = {});

int runAddressBatch();
void declareTileCopies(const Command& tile);
void declareTileInfer(const Command& tile);

}  // namespace gpuscope::cli
