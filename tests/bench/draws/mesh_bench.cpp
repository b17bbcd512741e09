// mesh_bench CAPTURE EVENT: the time to list a draw's mesh, and to draw its preview.
#include <fmt/core.h>

#include <chrono>
#include <ctime>

#include "inspect/draws/mesh.h"
#include "inspect/draws/mesh_picture.h"

int main(int argc, char** argv) try {
    using namespace gpuscope::inspect;
    if (argc != 3) throw std::runtime_error("usage: mesh_bench CAPTURE EVENT");
    Session session(argv[1]);
    const auto start = std::chrono::steady_clock::now();
    const gpuscope::replay::Mesh mesh = meshOf(session, EventId{std::stoull(argv[2])}, {.limit = UINT32_MAX});
    const MeshScene scene = MeshScene::ofInputs(mesh, positionColumnOf(mesh.inputs));
    fmt::print("{} primitives: listed in {:.2f} s\n", scene.primitiveCount(),
               std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    constexpr int kFrames = 10;
    for (const bool isSolid : {true, false}) {
        const std::clock_t before = std::clock();
        for (int frame = 0; frame < kFrames; ++frame)
            drawMesh(scene, MeshProjection(scene, {0.1f * float(frame), 0.3f}, 800, 600), {~0u, 0, isSolid});
        fmt::print("a frame of 800x600, {}: {:.1f} ms of CPU time\n", isSolid ? "solid" : "edges only",
                   1000.0 * double(std::clock() - before) / CLOCKS_PER_SEC / kFrames);
    }
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
}
