// The words in which an event's state is shown.
#pragma once

#include <string>
#include <string_view>

#include "replay/protocol/event_state.h"

namespace gpuscope::inspect {

std::string_view nameOf(replay::Stage stage);
// As NIR names it: "tess_ctrl".
std::string_view nirNameOf(replay::Stage stage);
std::string_view nameOf(replay::Role role);
// "vertex, fragment".
std::string stagesText(replay::StageMask stages);

// "GL_TEXTURE_2D 256x256 GL_RGBA8, 9 levels"; "4096 bytes".
std::string resourceText(const replay::Resource& resource);

// One component of a value, counted through all its elements.
std::string componentText(const replay::Variable& variable, size_t component);
// "(1, 0.5, 0)"; a matrix column by column; at most `mostElements` of an array.
std::string valueText(const replay::Variable& variable, size_t mostElements = 8);

}  // namespace gpuscope::inspect
