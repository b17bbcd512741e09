/* The interface of gpuscope's plugins: shared libraries that add tilings, texel formats, constant-buffer layouts and
 * command streams. Plain C99, and nothing to link against.
 *
 * A plugin exports one function, gpuscope_plugin. What it returns must stay valid until the process ends. Its callbacks
 * may be called from several threads at once, and the bytes that they get are untrusted. */
#ifndef GPUSCOPE_PLUGIN_H
#define GPUSCOPE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises with every change to this file's types. A plugin of another version is reported and skipped. */
#define GPUSCOPE_PLUGIN_VERSION 1

#define GPUSCOPE_MAX_BLOCK_BITS 30

/* Equal blocks, laid in rows. Bit i of a byte's offset in its block is the XOR of the bits x_terms[i] of the element's
 * x and y_terms[i] of its y. The bits that count the bytes of one element have no terms. */
typedef struct GpuscopeBlock {
    uint32_t width; /* In elements; powers of two. */
    uint32_t height;
    uint32_t bits; /* The block has 2^bits bytes. */
    uint16_t x_terms[GPUSCOPE_MAX_BLOCK_BITS];
    uint16_t y_terms[GPUSCOPE_MAX_BLOCK_BITS];
} GpuscopeBlock;

typedef struct GpuscopeTiling {
    const char* name;
    const char* description;
    uint64_t modifier;      /* Its DRM format modifier, or 0. */
    uint64_t modifier_mask; /* The bits of a modifier that must match; 0 means all. */
    /* `block` comes zeroed. Returns 0 if there is no such tiling for elements of this size. */
    int (*describe)(const struct GpuscopeTiling* self, uint32_t bytes_per_element, GpuscopeBlock* block);
    const void* data; /* The plugin's own, here and below. */
} GpuscopeTiling;

typedef struct GpuscopeTexelFormat {
    const char* name; /* One that ends in _SRGB holds sRGB colours: decode them as stored, and gpuscope linearises. */
    const char* description;
    uint32_t block_width; /* In pixels, 1 to 12. */
    uint32_t block_height;
    uint32_t block_bytes; /* 1 to 16. */
    /* Writes each of `count` blocks as rows of red, green, blue and alpha. Returns 0 on failure. */
    int (*decode)(const struct GpuscopeTexelFormat* self, const uint8_t* blocks, size_t count, float* rgba);
    const void* data;
} GpuscopeTexelFormat;

/* The strings are copied before `add` returns. `value` and `note` may be null. */
typedef struct GpuscopeField {
    size_t offset; /* In bytes. */
    size_t size;
    uint32_t depth; /* 0 for a member or packet, 1 for a part of the one before, and so on. */
    const char* name;
    const char* value;
    const char* note;
} GpuscopeField;

typedef struct GpuscopeOutput {
    void (*add)(const struct GpuscopeOutput* self, const GpuscopeField* field);
    void* host;
} GpuscopeOutput;

/* A constant-buffer layout or a command stream. */
typedef struct GpuscopeWordDecoder {
    const char* name;
    const char* description;
    /* `hint` is text from the user, and may be empty. Returns null, or a constant string that says what is wrong. */
    const char* (*decode)(const struct GpuscopeWordDecoder* self, const uint32_t* words, size_t count, const char* hint,
                          const GpuscopeOutput* output);
    const void* data;
} GpuscopeWordDecoder;

typedef struct GpuscopePlugin {
    uint32_t version; /* GPUSCOPE_PLUGIN_VERSION. The first member in every version. */
    const char* name;
    const char* description;
    const GpuscopeTiling* tilings;
    size_t tiling_count;
    const GpuscopeTexelFormat* texel_formats;
    size_t texel_format_count;
    const GpuscopeWordDecoder* constant_layouts;
    size_t constant_layout_count;
    const GpuscopeWordDecoder* command_streams;
    size_t command_stream_count;
} GpuscopePlugin;

__attribute__((visibility("default"))) const GpuscopePlugin* gpuscope_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
