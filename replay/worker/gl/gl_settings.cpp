#include "replay/worker/gl/gl_settings.h"

#include <fmt/core.h>

#include "api/enumerants.h"
#include "api/gl.h"

namespace gpuscope::replay {
namespace {

enum class Form : uint8_t { Switch, Enum, Numbers, Mask };

struct Row {
    const char* group;
    const char* name;
    GLenum query;
    Form form;
    int count = 1;
    GLenum onlyWith = 0;
};

constexpr const char* kFixedFunction = "Fixed function";

#define NAMED(query) #query, query
constexpr Row kRows[] = {
    {"Input assembly", NAMED(GL_PRIMITIVE_RESTART), Form::Switch},
    {"Input assembly", NAMED(GL_PRIMITIVE_RESTART_INDEX), Form::Mask, 1, GL_PRIMITIVE_RESTART},
    {"Input assembly", NAMED(GL_PATCH_VERTICES), Form::Numbers},
    {"Rasteriser", NAMED(GL_RASTERIZER_DISCARD), Form::Switch},
    {"Rasteriser", NAMED(GL_VIEWPORT), Form::Numbers, 4},
    {"Rasteriser", NAMED(GL_DEPTH_RANGE), Form::Numbers, 2},
    {"Rasteriser", NAMED(GL_DEPTH_CLAMP), Form::Switch},
    {"Rasteriser", NAMED(GL_SCISSOR_TEST), Form::Switch},
    {"Rasteriser", NAMED(GL_SCISSOR_BOX), Form::Numbers, 4, GL_SCISSOR_TEST},
    {"Rasteriser", NAMED(GL_CULL_FACE), Form::Switch},
    {"Rasteriser", NAMED(GL_CULL_FACE_MODE), Form::Enum, 1, GL_CULL_FACE},
    {"Rasteriser", NAMED(GL_FRONT_FACE), Form::Enum},
    {"Rasteriser", NAMED(GL_POLYGON_MODE), Form::Enum},
    {"Rasteriser", NAMED(GL_POLYGON_OFFSET_FILL), Form::Switch},
    {"Rasteriser", NAMED(GL_POLYGON_OFFSET_FACTOR), Form::Numbers, 1, GL_POLYGON_OFFSET_FILL},
    {"Rasteriser", NAMED(GL_POLYGON_OFFSET_UNITS), Form::Numbers, 1, GL_POLYGON_OFFSET_FILL},
    {"Rasteriser", NAMED(GL_LINE_WIDTH), Form::Numbers},
    {"Rasteriser", NAMED(GL_SAMPLES), Form::Numbers},
    {"Rasteriser", NAMED(GL_SAMPLE_ALPHA_TO_COVERAGE), Form::Switch},
    {kFixedFunction, NAMED(GL_LIGHTING), Form::Switch},
    {kFixedFunction, NAMED(GL_FOG), Form::Switch},
    {kFixedFunction, NAMED(GL_ALPHA_TEST), Form::Switch},
    {kFixedFunction, NAMED(GL_ALPHA_TEST_FUNC), Form::Enum, 1, GL_ALPHA_TEST},
    {kFixedFunction, NAMED(GL_ALPHA_TEST_REF), Form::Numbers, 1, GL_ALPHA_TEST},
    {kFixedFunction, NAMED(GL_MODELVIEW_MATRIX), Form::Numbers, 16},
    {kFixedFunction, NAMED(GL_PROJECTION_MATRIX), Form::Numbers, 16},
    {"Depth", NAMED(GL_DEPTH_TEST), Form::Switch},
    {"Depth", NAMED(GL_DEPTH_FUNC), Form::Enum, 1, GL_DEPTH_TEST},
    {"Depth", NAMED(GL_DEPTH_WRITEMASK), Form::Switch},
    {"Depth", NAMED(GL_DEPTH_CLEAR_VALUE), Form::Numbers},
    {"Stencil", NAMED(GL_STENCIL_TEST), Form::Switch},
    {"Stencil", NAMED(GL_STENCIL_FUNC), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_REF), Form::Numbers, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_VALUE_MASK), Form::Mask, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_WRITEMASK), Form::Mask, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_FAIL), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_PASS_DEPTH_FAIL), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_PASS_DEPTH_PASS), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_BACK_FUNC), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_BACK_REF), Form::Numbers, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_BACK_FAIL), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_BACK_PASS_DEPTH_FAIL), Form::Enum, 1, GL_STENCIL_TEST},
    {"Stencil", NAMED(GL_STENCIL_BACK_PASS_DEPTH_PASS), Form::Enum, 1, GL_STENCIL_TEST},
    {"Colour", NAMED(GL_BLEND), Form::Switch},
    {"Colour", NAMED(GL_BLEND_EQUATION_RGB), Form::Enum, 1, GL_BLEND},
    {"Colour", NAMED(GL_BLEND_SRC_RGB), Form::Enum, 1, GL_BLEND},
    {"Colour", NAMED(GL_BLEND_DST_RGB), Form::Enum, 1, GL_BLEND},
    {"Colour", NAMED(GL_BLEND_EQUATION_ALPHA), Form::Enum, 1, GL_BLEND},
    {"Colour", NAMED(GL_BLEND_SRC_ALPHA), Form::Enum, 1, GL_BLEND},
    {"Colour", NAMED(GL_BLEND_DST_ALPHA), Form::Enum, 1, GL_BLEND},
    {"Colour", NAMED(GL_BLEND_COLOR), Form::Numbers, 4, GL_BLEND},
    {"Colour", NAMED(GL_COLOR_LOGIC_OP), Form::Switch},
    {"Colour", NAMED(GL_LOGIC_OP_MODE), Form::Enum, 1, GL_COLOR_LOGIC_OP},
    {"Colour", NAMED(GL_COLOR_WRITEMASK), Form::Switch, 4},
    {"Colour", NAMED(GL_FRAMEBUFFER_SRGB), Form::Switch},
    {"Colour", NAMED(GL_COLOR_CLEAR_VALUE), Form::Numbers, 4},
};

std::string valueText(Form form, GLint integer, GLfloat real) {
    switch (form) {
    case Form::Switch: return integer ? "on" : "off";
    case Form::Enum:
        return integer == 0 ? "GL_ZERO" : integer == 1 ? "GL_ONE" : api::describeEnum(api::Api::Gl, integer);
    case Form::Mask: return fmt::format("{:#x}", GLuint(integer));
    default: return fmt::format("{}", real);
    }
}

}  // namespace

std::vector<Setting> glPipelineSettings(bool fixedFunction) {
    std::vector<Setting> settings;
    for (const Row& row : kRows) {
        if (row.group == kFixedFunction && !fixedFunction) continue;
        if (row.onlyWith && !api::glInteger(row.onlyWith)) continue;
        GLint integers[16] = {};
        GLfloat reals[16] = {};
        DRIVER(glGetError)();
        DRIVER(glGetIntegerv)(row.query, integers);
        DRIVER(glGetFloatv)(row.query, reals);
        if (DRIVER(glGetError)() != GL_NO_ERROR) continue;
        Setting& setting = settings.emplace_back(Setting{row.group, row.name});
        for (int i = 0; i < row.count; ++i)
            setting.value += (i ? ", " : "") + valueText(row.form, integers[i], reals[i]);
    }
    return settings;
}

}  // namespace gpuscope::replay
