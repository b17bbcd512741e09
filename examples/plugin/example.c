/* A plugin with one decoder of each kind. It needs only the installed header; see docs/plugins.md. */
#include <gpuscope/plugin.h>
#include <stdio.h>

/* A tiling: blocks of 16x16 elements in Morton order. */
static int describe_morton(const GpuscopeTiling* self, uint32_t bytes_per_element, GpuscopeBlock* block) {
    (void)self;
    if (bytes_per_element & (bytes_per_element - 1)) return 0;
    while ((1u << block->bits) < bytes_per_element) ++block->bits;
    for (int bit = 0; bit < 4; ++bit) {
        block->x_terms[block->bits++] = (uint16_t)(1 << bit);
        block->y_terms[block->bits++] = (uint16_t)(1 << bit);
    }
    block->width = block->height = 16;
    return 1;
}

/* A texel format: eight black or white pixels in a byte, the leftmost in the top bit. */
static int decode_bitmap(const GpuscopeTexelFormat* self, const uint8_t* blocks, size_t count, float* rgba) {
    (void)self;
    for (size_t pixel = 0; pixel < count * 8; ++pixel, rgba += 4) {
        rgba[0] = rgba[1] = rgba[2] = (float)(blocks[pixel / 8] >> (7 - pixel % 8) & 1);
        rgba[3] = 1;
    }
    return 1;
}

static void add_word(const GpuscopeOutput* output, const uint32_t* words, size_t index, uint32_t depth,
                     const char* name) {
    char value[16];
    snprintf(value, sizeof value, "%u", (unsigned)words[index]);
    const GpuscopeField field = {.offset = index * 4, .size = 4, .depth = depth, .name = name, .value = value};
    output->add(output, &field);
}

/* A constant-buffer layout: a frame number and a light count. */
static const char* decode_frame(const GpuscopeWordDecoder* self, const uint32_t* words, size_t count, const char* hint,
                                const GpuscopeOutput* output) {
    (void)self, (void)hint;
    if (count < 2) return "it takes two words";
    add_word(output, words, 0, 0, "frame");
    add_word(output, words, 1, 0, "lights");
    return NULL;
}

/* A command stream: each packet is a count, then that many operands. */
static const char* decode_counted(const GpuscopeWordDecoder* self, const uint32_t* words, size_t count,
                                  const char* hint, const GpuscopeOutput* output) {
    (void)self, (void)hint;
    for (size_t at = 0; at < count; at += 1 + (size_t)words[at]) {
        if (words[at] >= count - at) return "a packet runs past the end";
        add_word(output, words, at, 0, "packet");
        for (size_t operand = 1; operand <= words[at]; ++operand) add_word(output, words, at + operand, 1, "operand");
    }
    return NULL;
}

static const GpuscopeTiling tiling = {
    .name = "morton16", .description = "16x16 in Morton order", .describe = describe_morton};
static const GpuscopeTexelFormat format = {.name = "BITMAP",
                                           .description = "One bit a pixel",
                                           .block_width = 8,
                                           .block_height = 1,
                                           .block_bytes = 1,
                                           .decode = decode_bitmap};
static const GpuscopeWordDecoder layout = {.name = "frame", .description = "Frame and lights", .decode = decode_frame};
static const GpuscopeWordDecoder stream = {
    .name = "counted", .description = "Counted packets", .decode = decode_counted};

const GpuscopePlugin* gpuscope_plugin(void) {
    static const GpuscopePlugin plugin = {
        .version = GPUSCOPE_PLUGIN_VERSION,
        .name = "example",
        .description = "One decoder of each kind",
        .tilings = &tiling,
        .tiling_count = 1,
        .texel_formats = &format,
        .texel_format_count = 1,
        .constant_layouts = &layout,
        .constant_layout_count = 1,
        .command_streams = &stream,
        .command_stream_count = 1,
    };
    return &plugin;
}
