// What the current GL context supports, so that gpuscope's own queries never raise an error in it.
#pragma once

#include <string>
#include <string_view>

namespace gpuscope::api {

struct GlFeatures {
    bool es = false;
    int version = 0;         // 45 for 4.5.
    std::string extensions;  // Each with a space on either side.

    bool fixedFunction = false;
    bool shaders = false;
    bool pixelBuffers = false;
    bool framebuffers = false;
    bool splitFramebuffers = false;  // Separate bindings to draw and to read.
    bool packRowLength = false;
    bool unpackRowLength = false;
    bool unpackImages = false;
    bool compressedPixelStorage = false;
    bool uniformBlocks = false;
    bool storageBlocks = false;
    bool instancedArrays = false;
    bool queryBuffers = false;

    static GlFeatures ofCurrentContext();

    // True from the given desktop or ES version on (0: never), or with the extension.
    bool has(int desktopVersion, int esVersion, std::string_view extension = {}) const;
};

}  // namespace gpuscope::api
