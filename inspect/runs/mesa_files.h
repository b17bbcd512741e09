// Where the parts of a Mesa are: of the machine's own, or of one that was installed under a prefix.
#pragma once

#include <filesystem>
#include <optional>

namespace gpuscope::inspect {

// Each is empty where that part is missing.
struct MesaFiles {
    std::filesystem::path gl;           // The folder of libEGL and, from Mesa 24.2 on, of libgallium.
    std::filesystem::path driDrivers;   // The folder of radeonsi_dri.so and its like.
    std::filesystem::path pipeDrivers;  // The folder of Clover's drivers.
    std::filesystem::path clover, rusticl;

    // Clover while there is one, since it gives line tables, unless RUSTICL_ENABLE names radeonsi.
    std::filesystem::path openCl() const;
};

MesaFiles findMesaUnder(const std::filesystem::path& prefix);

// The library of the machine's own Mesa that openCl() would choose.
std::filesystem::path systemOpenCl();
// Of the Mesa under a prefix, or else of the machine's own.
bool usesRusticl(const std::optional<std::filesystem::path>& prefix = {});
// Up to Mesa 24.1, libEGL finds its drivers through LIBGL_DRIVERS_PATH. Later it is linked to them.
bool systemLoadsDriDrivers();

}  // namespace gpuscope::inspect
