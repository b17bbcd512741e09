// Gives an event's shaders their source, which the API has and the hardware does not.
#pragma once

#include "inspect/session/session.h"
#include "inspect/shaders/shader.h"

namespace gpuscope::inspect {

// For the shaders of the application's own draw. An OpenCL kernel is built again for its LLVM IR, arguments and line
// table, which are kept only if the code comes out the same.
void addSources(std::vector<Shader>& shaders, const replay::EventState& state);
// The same, from a replay. If that fails, the shaders get a note that says why.
void addSources(std::vector<Shader>& shaders, Session& session, EventId event);

// The same for one kernel, and for the functions that it calls. Returns its arguments' types, with typedefs resolved.
std::vector<std::string> addKernelSource(Shader& shader, const replay::EventState& state,
                                         std::span<Shader> callees = {});

std::vector<SourceFile> sourcesOf(const replay::EventState& state);

// A capture is not trusted to give a compiler other options than these, some of which load code or write files.
std::string harmlessOptions(std::string_view options);

// For a program that ran on NVIDIA's driver: see host_assembly.h.
bool isNvidias(const storage::Run& run);
std::vector<SourceFile> hostAssemblyOf(const replay::EventState& state);

}  // namespace gpuscope::inspect
