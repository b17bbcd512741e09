#include "inspect/shaders/run_shaders.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace gpuscope::inspect {
namespace {

using namespace decode;

std::string_view stageName(ShaderRole role) {
    constexpr std::string_view kNames[] = {"vertex",        "tess_ctrl", "tess_eval", "geometry",
                                           "geometry copy", "fragment",  "compute"};
    return kNames[size_t(role)];
}

// GL's version string ends with "Mesa 22.3.6", and OpenCL's is only the number.
std::string compilerOf(const storage::Run& run) {
    if (run.driver.empty()) return "";
    const size_t name = run.driver.find("Mesa");
    return name == std::string::npos ? "driver " + run.driver : run.driver.substr(name);
}

Allocation allocationOf(const Chip& chip, const ShaderLaunch& launch) {
    const uint32_t interpolants = chip.generation >= Generation::Gfx6 ? launch.interpolants : 0;
    return {launch.waveSize,
            launch.vgprs,
            launch.sgprs,
            launch.ldsBytes + interpolants * kLdsBytesPerInterpolant,
            launch.groupSize[0] * launch.groupSize[1] * launch.groupSize[2],
            launch.scratchBytesPerWave,
            launch.stage == HardwareStage::Cs || launch.stage == HardwareStage::Ps};
}

}  // namespace

struct RunShaders::Match {
    const PrintedListing* listing;
    std::vector<uint32_t> instructions;
    NirPairing pairing;
};

RunShaders::RunShaders(storage::CaptureFile& file, const storage::Run& run, const Chip& chip)
    : chip_(chip), driver_(compilerOf(run)) {
    std::string text;
    for (const DriverOutput& output : driverOutput(file, run.id)) text += output.text;
    log_ = parseDriverLog(text);
}

Shader RunShaders::readShader(const EventDraw& draw, const ShaderLaunch& launch) const {
    Shader shader{.chip = chip_,
                  .compiler = driver_,
                  .program = {chip_.generation, launch.waveSize},
                  .hardwareStage = std::string(nameOf(launch.stage)),
                  .address = launch.code};
    for (ShaderRole role : launch.roles) shader.name.append(shader.name.empty() ? "" : "+").append(stageName(role));
    if (launch.stage == HardwareStage::Fetch) shader.name = "fetch";
    // A fetch shader runs in its caller's registers.
    if (launch.stage != HardwareStage::Fetch) shader.allocation = allocationOf(chip_, launch);
    if (const auto& groups = draw.hardware.groups; groups && shader.allocation)
        shader.launchItems = uint64_t{(*groups)[0]} * (*groups)[1] * (*groups)[2] * shader.allocation->groupItems;
    if (draw.memory) {
        shader.program = disassemble(chip_, *draw.memory, launch.code, launch.waveSize);
        shader.resources = findResourceUses(shader.program, {launch.code, launch.userSgprs}, *draw.memory);
    }
    if (shader.program.instructions.empty()) {
        shader.notes.emplace_back("The memory that holds its code was not recorded.");
    } else if (shader.program.truncated) {
        shader.notes.emplace_back("The code has no end within the memory that was recorded.");
    }
    return shader;
}

// Different shaders can compile to the same code. The best is of the right stage and owner, then of the named program,
// and then the latest.
std::optional<RunShaders::Match> RunShaders::findMatch(const Shader& shader, const ShaderLaunch& launch,
                                                       bool byApplication, std::string_view programName) const {
    std::optional<Match> best;
    int bestScore = -1;
    for (const PrintedListing& listing : log_.listings) {
        std::optional<std::vector<uint32_t>> instructions = matchListing(listing, shader.program);
        if (!instructions) continue;
        Match match{&listing, std::move(*instructions), findNir(log_, listing, programName)};
        const NirShader* nir = match.pairing.compiled ? &log_.nir[*match.pairing.compiled].shader : nullptr;
        const bool isOfStage = nir && !launch.roles.empty() && nir->stage == stageName(launch.roles.back());
        const bool isNamed = !programName.empty() && programNameOf(log_, match.pairing) == programName;
        const int score = !isOfStage ? 0 : 4 + 2 * (isFromSource(*nir) == byApplication) + isNamed;
        if (!isOfStage) match.pairing = {};
        if (score < bestScore) continue;
        if (score == bestScore && isOfStage && !isNamed)
            match.pairing.isCertain &=
                best->pairing.isCertain && haveSameCode(*nir, log_.nir[*best->pairing.compiled].shader);
        best = std::move(match);
        bestScore = score;
    }
    return best;
}

std::vector<Shader> RunShaders::ofDraw(const EventDraw& draw) const { return ofDraw(draw, draw.byApplication); }

std::vector<Shader> RunShaders::ofDraw(const EventDraw& draw, bool byApplication) const {
    const std::vector<ShaderLaunch>& launches = draw.hardware.shaders;
    std::vector<Shader> shaders;
    // The stages of a draw are mostly of one program, so one that is certain settles the others.
    std::string_view programName;
    for (const ShaderLaunch& launch : launches) {
        shaders.push_back(readShader(draw, launch));
        const std::optional<Match> match = findMatch(shaders.back(), launch, byApplication, {});
        if (match && match->pairing.isCertain && programNameOf(log_, match->pairing).starts_with("GLSL"))
            programName = programNameOf(log_, match->pairing);
    }
    for (size_t i = 0; i < launches.size(); ++i) {
        const std::optional<Match> match = findMatch(shaders[i], launches[i], byApplication, programName);
        const std::string_view previous = launches[i].roles.size() > 1 ? stageName(launches[i].roles[0]) : "";
        if (match) addPrintedFacts(shaders[i], log_, *match->listing, match->instructions, match->pairing, previous);
    }
    return shaders;
}

std::vector<Shader> RunShaders::ofRun(const RunData& data) const {
    // Memory is reused, so code is known by its start as well as its address.
    using Identity = std::tuple<GpuAddress, uint32_t, std::array<std::byte, 256>>;
    std::set<Identity> seen;
    std::vector<Shader> shaders;
    HardwareRun run(data);
    for (const Submission& submission : data.submissions()) {
        for (const EventDraw& draw : run.submissions(std::span(&submission, 1)).draws) {
            std::vector<bool> isNew;
            for (const ShaderLaunch& launch : draw.hardware.shaders) {
                Identity identity{launch.code, launch.rsrc1, {}};
                draw.memory->read(launch.code, std::get<2>(identity));
                isNew.push_back(seen.insert(identity).second);
            }
            if (std::ranges::count(isNew, true) == 0) continue;
            size_t index = 0;
            for (Shader& shader : ofDraw(draw, true)) {
                const bool isDrivers = !shader.stages.empty() && !isFromSource(*shader.stages.back().compiled);
                if (!isNew[index++] || isDrivers || shader.name == "fetch") continue;
                shader.name = submission.event ? fmt::format("event {} {}", uint64_t(*submission.event), shader.name)
                                               : fmt::format("submission {} {}", submission.number, shader.name);
                shaders.push_back(std::move(shader));
            }
        }
    }
    return shaders;
}

}  // namespace gpuscope::inspect
