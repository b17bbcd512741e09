#include "inspect/runs/chip_environment.h"

#include <fmt/core.h>

#include "inspect/install_paths.h"

namespace gpuscope::inspect {

namespace fs = std::filesystem;

void useVirtualChip(capture::Launch& launch, const decode::Chip& chip, Unexecutable unexecutable) {
    launch.preload(privateFile("libgpuscope-vgpu.so"));
    launch.prepend("ASAN_OPTIONS", "verify_asan_link_order=0");  // Or a sanitized program refuses the preload.
    auto& environment = launch.environment;
    environment["GPUSCOPE_VGPU_CHIP"] = chip.name;
    environment["GPUSCOPE_VGPU_SKIP"] = unexecutable == Unexecutable::IsSkipped ? "1" : "0";

    // The executor neither reads nor writes compressed surfaces.
    if (unexecutable == Unexecutable::LosesDevice) launch.prepend("AMD_DEBUG", "nodcc,nohyperz,nofmask");

    // Whatever chose the host's driver must not choose here.
    for (const char* choice : {"LIBGL_ALWAYS_SOFTWARE", "GALLIUM_DRIVER", "MESA_LOADER_DRIVER_OVERRIDE", "DRI_PRIME",
                               "__NV_PRIME_RENDER_OFFLOAD", "__EGL_VENDOR_LIBRARY_FILENAMES", "OCL_ICD_FILENAMES"}) {
        environment[choice] = std::nullopt;
    }
    if (const fs::path mesa = "/usr/share/glvnd/egl_vendor.d/50_mesa.json"; fs::exists(mesa)) {
        environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = mesa;
    }
    environment["VK_LOADER_DRIVERS_SELECT"] = "*radeon*";
    // A window cannot present from a virtual chip.
    environment["EGL_PLATFORM"] = "surfaceless";

    // Mesa 25.2 dropped Clover, and leaves rusticl.
    const fs::path clover = "/etc/OpenCL/vendors/mesa.icd";
    environment["OCL_ICD_VENDORS"] = fs::exists(clover) ? clover : "/etc/OpenCL/vendors/rusticl.icd";
    // Clover's compiler knows OpenCL C 1.2, but refuses the -cl-std that most programs pass on a device of version 1.1.
    environment["CLOVER_DEVICE_CLC_VERSION_OVERRIDE"] = "1.2";
    environment["RUSTICL_ENABLE"] = chip.usesAmdgpu() ? "radeonsi" : "r600";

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
    bool hasDriver = false;
    const auto options = fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry(fs::absolute(prefix), options), end; entry != end; ++entry) {
        if (entry.depth() >= 3) entry.disable_recursion_pending();  // As deep as lib/x86_64-linux-gnu/dri.
        const fs::path& path = entry->path();
        const std::string name = path.filename();
        if (name == "radeonsi_dri.so" || name == "r600_dri.so" || name == "swrast_dri.so") {
            launch.environment["LIBGL_DRIVERS_PATH"] = path.parent_path();
            hasDriver = true;
        } else if (name == "libEGL_mesa.so.0") {
            launch.prepend("LD_LIBRARY_PATH", path.parent_path());
            hasDriver = true;
        } else if (name == "libMesaOpenCL.so.1" || name == "libRusticlOpenCL.so.1") {
            launch.environment["OCL_ICD_VENDORS"] = path;
            hasDriver = true;
        }
    }
    if (hasDriver) return;
    throw std::runtime_error(
        fmt::format("no Mesa driver is under {}; name the prefix that it was installed to", prefix.string()));
}

}  // namespace gpuscope::inspect
