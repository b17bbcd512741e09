#include "inspect/runs/chip_environment.h"

#include <fmt/core.h>

#include "inspect/install_paths.h"
#include "inspect/runs/mesa_files.h"

namespace gpuscope::inspect {

namespace fs = std::filesystem;

// The file names the library without a folder, so it serves any Mesa.
static void useMesaForEgl(capture::Launch& launch) {
    const fs::path mesa = "/usr/share/glvnd/egl_vendor.d/50_mesa.json";
    launch.environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = fs::exists(mesa) ? std::optional(mesa) : std::nullopt;
}

// ocl-icd takes a library for the first variable. Khronos's loader takes only a folder there, and reads the second.
static void useOpenCl(capture::Launch& launch, const fs::path& library) {
    launch.environment["OCL_ICD_VENDORS"] = library.empty() ? "/dev/null" : library;
    launch.environment["OCL_ICD_FILENAMES"] = library.empty() ? std::nullopt : std::optional(library);
}

void useVirtualChip(capture::Launch& launch, const decode::Chip& chip, Unexecutable unexecutable) {
    launch.preload(privateFile("libgpuscope-vgpu.so"));
    launch.prepend("ASAN_OPTIONS", "verify_asan_link_order=0");  // Or a sanitized program refuses the preload.
    auto& environment = launch.environment;
    environment[decode::kChipVariable] = chip.name;
    environment[decode::kSkipVariable] = unexecutable == Unexecutable::IsSkipped ? "1" : "0";

    // The executor neither reads nor writes compressed surfaces.
    if (unexecutable == Unexecutable::LosesDevice) launch.prepend("AMD_DEBUG", "nodcc,nohyperz,nofmask");

    // Whatever chose the host's driver must not choose here.
    for (const char* choice : {"LIBGL_ALWAYS_SOFTWARE", "GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "DRI_PRIME",
                               "__NV_PRIME_RENDER_OFFLOAD"}) {
        environment[choice] = std::nullopt;
    }
    useMesaForEgl(launch);
    environment["VK_LOADER_DRIVERS_SELECT"] = "*radeon*";
    // A window cannot present from a virtual chip.
    environment["EGL_PLATFORM"] = "surfaceless";

    useOpenCl(launch, systemOpenCl());
    // Clover's compiler knows OpenCL C 1.2, but refuses the -cl-std that most programs pass on a device of version 1.1.
    environment["CLOVER_DEVICE_CLC_VERSION_OVERRIDE"] = "1.2";
    environment["RUSTICL_ENABLE"] = chip.usesAmdgpu() ? "radeonsi" : "r600";
    // Doubles, which Clover and most hosts offer, and rusticl only when asked.
    if (chip.usesAmdgpu() && !std::getenv("RUSTICL_FEATURES")) environment["RUSTICL_FEATURES"] = "fp64";

    // A cached shader is not printed, and the background compiler can crash the process as it exits.
    environment["MESA_SHADER_CACHE_DISABLE"] = "true";
    environment["radeonsi_sync_compile"] = "true";
    environment["mesa_glthread"] = "false";
    environment["MESA_DEBUG"] = "silent";  // Or Mesa announces those two.
}

void printShaders(capture::Launch& launch) {
    launch.environment["MESA_SHADER_CACHE_DISABLE"] = "true";
    launch.environment["ST_DEBUG"] = "nir";
    // Mesa ignores the flags that it does not know: 22 needs "noir", and 24 needs "nir,asm,stats".
    launch.prepend("AMD_DEBUG", "vs,tcs,tes,gs,ps,cs,noir,nir,asm,stats");
    launch.prepend("R600_DEBUG", "vs,tcs,tes,gs,ps,cs");
}

void useMesa(capture::Launch& launch, const fs::path& prefix) {
    if (!fs::is_directory(prefix)) throw std::runtime_error(fmt::format("{} is not a folder", prefix.string()));
    const MesaFiles mesa = findMesaUnder(prefix);
    if (mesa.gl.empty() && mesa.driDrivers.empty() && mesa.openCl().empty())
        throw std::runtime_error(
            fmt::format("no Mesa driver is under {}; name the prefix that it was installed to", prefix.string()));
    if (mesa.gl.empty() && !mesa.driDrivers.empty() && !systemLoadsDriDrivers())
        throw std::runtime_error(fmt::format(
            "{} has only DRI drivers, which this machine's Mesa no longer loads; install its libEGL there too",
            prefix.string()));

    auto& environment = launch.environment;
    if (!mesa.gl.empty()) launch.prepend("LD_LIBRARY_PATH", mesa.gl);
    if (!mesa.driDrivers.empty()) environment["LIBGL_DRIVERS_PATH"] = mesa.driDrivers;
    if (!mesa.pipeDrivers.empty()) environment["GALLIUM_PIPE_SEARCH_DIR"] = mesa.pipeDrivers;
    useMesaForEgl(launch);
    // Where it has no OpenCL there is none, or the machine's own would pass for it.
    useOpenCl(launch, mesa.openCl());
    if (!environment.contains("RUSTICL_ENABLE") && !std::getenv("RUSTICL_ENABLE"))
        environment["RUSTICL_ENABLE"] = "radeonsi,llvmpipe";
}

}  // namespace gpuscope::inspect
