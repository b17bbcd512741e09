// Finds the NIR that a printed listing was compiled from.
//
// radeonsi prints a main part's NIR when the program is linked, and listings when they are first drawn with. Only the
// hash of the source ties the two, and up to Mesa 25 it is zero for the driver's own shaders.
#include <algorithm>

#include "decode/nir/driver_log.h"

namespace gpuscope::decode {
namespace {

// Mesa 25 prints a hash of zero in a listing's key, and leaves it out of the NIR.
std::string_view unlessZero(std::string_view hash) { return hash.find_first_not_of("{0x, }") == hash.npos ? "" : hash; }

std::string_view hashOf(const NirShader& shader) {
    return unlessZero(shader.property(shader.properties.contains("source_blake3") ? "source_blake3" : "source_sha1"));
}

bool hasHash(const NirShader& shader) { return !hashOf(shader).empty(); }

std::string_view stageOf(const PrintedListing& listing) {
    constexpr std::pair<std::string_view, std::string_view> kStages[] = {{"Vertex", "vertex"},
                                                                         {"Tessellation Control", "tess_ctrl"},
                                                                         {"Tessellation Evaluation", "tess_eval"},
                                                                         {"Geometry", "geometry"},
                                                                         {"Pixel", "fragment"},
                                                                         {"Compute", "compute"}};
    for (const auto& [title, stage] : kStages)
        if (listing.title.starts_with(title)) return stage;
    return "none";
}

// Between a variant's NIR and its listing, radeonsi may print that of the stage before it, and of a copy shader.
bool mayBeNirOf(const PrintedNir& nir, const PrintedListing& listing) {
    return listing.isVliw || nir.shader.stage == stageOf(listing);
}

// The last that starts before a line of the log.
template <class Test>
std::optional<size_t> lastNir(const DriverLog& log, uint32_t before, Test test) {
    const auto lineOf = [](const PrintedNir& nir) { return nir.shader.firstLogLine; };
    for (size_t i = size_t(std::ranges::lower_bound(log.nir, before, {}, lineOf) - log.nir.begin()); i-- > 0;)
        if (test(log.nir[i])) return i;
    return std::nullopt;
}

// The last that fits and has the name, or else the last that fits.
template <class Test>
std::optional<size_t> lastNir(const DriverLog& log, uint32_t before, std::string_view name, Test fits) {
    const auto isNamed = [&](const PrintedNir& nir) { return fits(nir) && nir.shader.property("name") == name; };
    const std::optional<size_t> named = name.empty() ? std::nullopt : lastNir(log, before, isNamed);
    return named ? named : lastNir(log, before, fits);
}

// A main part keeps its program's name. NIR that was serialised for a variant may have lost it.
void addHandedOver(const DriverLog& log, std::string_view programName, NirPairing& pairing) {
    if (!pairing.compiled) return;
    const NirShader& compiled = log.nir[*pairing.compiled].shader;
    if (!compiled.property("name").empty()) programName = compiled.property("name");
    pairing.handedOver = lastNir(log, compiled.firstLogLine, programName, [&](const PrintedNir& nir) {
        return nir.isHandedOver && nir.shader.stage == compiled.stage && hashOf(nir.shader) == hashOf(compiled) &&
               (hasHash(compiled) || nir.shader.property("name") == compiled.property("name"));
    });
}

}  // namespace

// r600 prints NIR for each variant, and radeonsi for each monolithic one; it comes just before the listing.
void markVariantNir(DriverLog& log) {
    auto next = log.nir.begin();
    for (const PrintedListing& listing : log.listings) {
        if (listing.title.starts_with("GS Copy")) continue;
        auto own = log.nir.end();
        for (; next != log.nir.end() && next->shader.firstLogLine < listing.logLine; ++next)
            if (mayBeNirOf(*next, listing)) own = next;
        if (!listing.isVliw && !listing.isMonolithic) continue;
        for (; own < next; ++own) own->isForOneVariant = !own->isHandedOver;
    }
}

bool haveSameCode(const NirShader& a, const NirShader& b) {
    const auto isSameLine = [](const NirLine& x, const NirLine& y) {
        return x.text == y.text || x.kind == NirLine::Kind::Property;
    };
    return std::ranges::equal(a.lines, b.lines, isSameLine);
}

// Those that the driver translates from TGSI are called TTN, and are not marked.
bool isFromSource(const NirShader& shader) {
    return hasHash(shader) && shader.property("internal") != "true" && !shader.property("name").starts_with("TTN");
}

std::string_view programNameOf(const DriverLog& log, const NirPairing& pairing) {
    const std::optional<size_t> named = pairing.handedOver ? pairing.handedOver : pairing.compiled;
    return named ? log.nir[*named].shader.property("name") : "";
}

NirPairing findNir(const DriverLog& log, const PrintedListing& listing, std::string_view programName) {
    NirPairing pairing;
    if (listing.title.starts_with("GS Copy")) return pairing;
    if (listing.isVliw || listing.isMonolithic) {
        const auto last =
            lastNir(log, listing.logLine, [&](const PrintedNir& nir) { return mayBeNirOf(nir, listing); });
        // r600 prints a geometry shader's copy shader after it, with no NIR of its own.
        const bool followsAnother = listing.isVliw && last && &listing != log.listings.data() &&
                                    (&listing - 1)->logLine > log.nir[*last].shader.firstLogLine;
        if (last && log.nir[*last].isForOneVariant && !followsAnother) pairing.compiled = last;
    } else {
        const auto fits = [&](const PrintedNir& nir) {
            return !nir.isHandedOver && !nir.isForOneVariant && nir.shader.stage == stageOf(listing) &&
                   hashOf(nir.shader) == unlessZero(listing.sourceHash);
        };
        pairing.compiled = lastNir(log, listing.logLine, programName, fits);
        if (!pairing.compiled) return pairing;
        const NirShader& chosen = log.nir[*pairing.compiled].shader;
        const auto isRival = [&](const PrintedNir& nir) {
            const bool isOtherProgram = !hasHash(chosen) || nir.shader.property("name") != chosen.property("name");
            return fits(nir) && isOtherProgram && !haveSameCode(nir.shader, chosen);
        };
        pairing.isCertain =
            (!programName.empty() && chosen.property("name") == programName) || !lastNir(log, listing.logLine, isRival);
    }
    addHandedOver(log, programName, pairing);
    return pairing;
}

NirPairing findPreviousStageNir(const DriverLog& log, const NirPairing& second, std::string_view stage) {
    NirPairing pairing{.isCertain = second.isCertain};
    const std::string_view name = programNameOf(log, second);
    if (name.empty()) return pairing;
    pairing.compiled = lastNir(log, UINT32_MAX, [&](const PrintedNir& nir) {
        return !nir.isHandedOver && !nir.isForOneVariant && nir.shader.stage == stage &&
               nir.shader.property("name") == name;
    });
    addHandedOver(log, name, pairing);
    return pairing;
}

}  // namespace gpuscope::decode
