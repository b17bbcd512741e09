// Shaders as text and as JSON, for `show`, `analyze`, `decode` and `diff`.
#pragma once

#include "app/cli/json.h"
#include "inspect/shaders/shader_usage.h"

namespace gpuscope::cli {

// "fragment (PS) of event 3, on polaris10, by Mesa 22.3.6", and then the shader's notes.
void printShaderTitle(const inspect::Shader& shader);
// With `usage`, each line has its live registers and what is known of it: source, descriptor, pointer, NIR.
void printListing(const inspect::Shader& shader, const inspect::ShaderUsage* usage, bool describesOpcodes);
void printSources(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
void printStages(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
void printNir(const decode::NirShader& nir, const std::map<uint32_t, std::string>& remarks);
void printIndirectAccesses(std::span<const decode::IndirectAccess> accesses);
void printUsage(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
void printRanges(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
void printAdvice(const inspect::Shader& shader, const inspect::ShaderUsage& usage);

// "0x01a4, 0x01b0 and 3 more".
std::string offsetsText(const inspect::Shader& shader, std::span<const uint32_t> instructions);

Json titleJson(const inspect::Shader& shader);
Json listingJson(const inspect::Shader& shader, const inspect::ShaderUsage* usage);
Json sourcesJson(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
Json stagesJson(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
Json nirJson(const decode::NirShader& nir);
Json indirectAccessesJson(std::span<const decode::IndirectAccess> accesses);
Json usageJson(const inspect::Shader& shader, const inspect::ShaderUsage& usage);
Json rangesJson(const inspect::Shader& shader, const inspect::ShaderUsage& usage);

// A statistic's name as a key: "live VGPRs" is "live_vgprs".
std::string keyOf(std::string_view name);

// What can be asked of a shader.
inline const std::vector<std::string> kShaderViews = {"source", "nir", "isa", "usage", "ranges"};

// One of those views: as text, or as keys to add to the title's.
void printView(const inspect::Shader& shader, const inspect::ShaderUsage& usage, std::string_view view,
               bool describesOpcodes);
void addView(Json& json, const inspect::Shader& shader, const inspect::ShaderUsage& usage, std::string_view view);

}  // namespace gpuscope::cli
