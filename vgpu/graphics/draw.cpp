#include "vgpu/graphics/draw.h"

#include <fmt/core.h>

#include "vgpu/graphics/pixel_stage.h"

namespace gpuscope::vgpu {
namespace {

// A draw is simple only while each of these fields has the value given.
struct Requirement {
    std::string_view name;
    std::string_view field;
    std::string_view otherwise;
    uint32_t value = 0;
};

constexpr Requirement kRequirements[] = {
    {"VGT_SHADER_STAGES_EN", "HS_EN", "tessellation"},
    {"VGT_SHADER_STAGES_EN", "GS_EN", "a geometry shader"},
    {"VGT_SHADER_STAGES_EN", "PRIMGEN_EN", "a primitive shader"},
    {"VGT_STRMOUT_CONFIG", "STREAMOUT_0_EN", "transform feedback"},
    {"VGT_DRAW_INITIATOR", "USE_OPAQUE", "a count from transform feedback"},
    {"PA_CL_VS_OUT_CNTL", "USE_VTX_VIEWPORT_INDX", "several viewports"},
    {"PA_CL_VS_OUT_CNTL", "USE_VTX_KILL_FLAG", "killed vertices"},
    {"PA_SU_SC_MODE_CNTL", "POLY_MODE", "polygons drawn as lines or points"},
    {"PA_SU_SC_MODE_CNTL", "POLY_OFFSET_FRONT_ENABLE", "a polygon offset"},
    {"PA_SU_SC_MODE_CNTL", "POLY_OFFSET_BACK_ENABLE", "a polygon offset"},
    {"PA_SU_SC_MODE_CNTL", "PERSP_CORR_DIS", "perspective correction switched off"},
    {"PA_SC_AA_CONFIG", "MSAA_NUM_SAMPLES", "multisampling"},
    {"PA_SC_WINDOW_OFFSET", "WINDOW_X_OFFSET", "a window offset"},
    {"PA_SC_WINDOW_OFFSET", "WINDOW_Y_OFFSET", "a window offset"},
    {"PA_SC_CLIPRECT_RULE", "CLIP_RULE", "window rectangles", 0xffff},
    {"PA_SC_EDGERULE", "ER_TRI", "a fill rule other than top left", 0xa},
    {"DB_ALPHA_TO_MASK", "ALPHA_TO_MASK_ENABLE", "alpha to coverage"},
    {"DB_SHADER_CONTROL", "MASK_EXPORT_ENABLE", "a sample mask from the shader"},
    {"DB_DEPTH_CONTROL", "DEPTH_BOUNDS_ENABLE", "a depth bounds test"},
    {"DB_RENDER_CONTROL", "DEPTH_CLEAR_ENABLE", "a fast clear of depth"},
    {"DB_RENDER_CONTROL", "STENCIL_CLEAR_ENABLE", "a fast clear of stencil"},
    {"DB_RENDER_CONTROL", "DEPTH_COPY", "a copy of depth to colour"},
    {"DB_RENDER_CONTROL", "STENCIL_COPY", "a copy of stencil to colour"},
};

}  // namespace

void refuseDraw(std::string_view what) {
    throw std::runtime_error(
        fmt::format("a draw with {} was submitted, which this virtual chip does not execute", what));
}

uint64_t execute(const Draw& draw) {
    for (const Requirement& each : kRequirements) {
        if (draw.hardware.registers.field(each.name, each.field).value_or(each.value) != each.value)
            refuseDraw(each.otherwise);
    }
    if (!draw.hardware.vertices) refuseDraw("its counts in memory");
    if (draw.hardware.shaders.size() != 2) throw std::runtime_error("a draw was submitted before its shaders were set");

    VertexStage vertices(draw);
    const Rasteriser rasteriser(draw);
    PixelStage pixels(draw);
    const bool discards = draw.field("PA_CL_CLIP_CNTL", "DX_RASTERIZATION_KILL") || pixels.onlyExpandsClears();
    for (uint32_t instance = 0; instance < std::max(draw.hardware.instances.value_or(1), 1U); ++instance) {
        for (const Primitive& primitive : vertices.run(instance)) {
            if (!discards) rasteriser.draw(primitive, pixels);
        }
    }
    const bool counts = draw.chip.generation == decode::Generation::Gfx6
                            ? !draw.field("DB_COUNT_CONTROL", "ZPASS_INCREMENT_DISABLE")
                            : draw.field("DB_COUNT_CONTROL", "ZPASS_ENABLE");
    return counts ? pixels.passed() : 0;
}

}  // namespace gpuscope::vgpu
