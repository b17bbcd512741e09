#include "capture/guest/gl/mappings.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "api/gl.h"
#include "api/gl_formats.h"
#include "capture/guest/host_memory.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

struct Mapping {
    const std::byte* address;
    size_t size;
    GLbitfield access;
    std::optional<Shadow> shadow;

    bool writable() const { return access & GL_MAP_WRITE_BIT; }
};

using Key = std::pair<uint32_t, GLuint>;  // Share group and buffer.

struct Mappings {
    std::mutex mutex;
    std::map<Key, Mapping> byBuffer;
};

// A buffer on the program's own memory (AMD_pinned_memory) is like a coherent mapping, beside any real one.
constexpr GLuint kPinned = 1u << 31;

// Let the many programs that map nothing skip the lock and the queries.
constinit std::atomic<size_t> mappedCount = 0, shadowedCount = 0;

bool namesTarget(const Call& call) { return call.function->first[0].meaning != api::Meaning::Buffer; }

Key keyOf(const Call& call, const GlContext& context) {
    if (!namesTarget(call)) return {context.shareGroup, call.at<GLuint>(0)};
    const GLenum binding = api::glBufferBindingOf(call.at<GLenum>(0));
    return {context.shareGroup, binding ? api::glInteger(binding) : 0};
}

GLbitfield accessOf(const Call& call) {
    const auto access = call.named<GLenum>("access");
    if (call.function->indexOf("length") >= 0) return access;
    return (access != GL_WRITE_ONLY ? GL_MAP_READ_BIT : 0) | (access != GL_READ_ONLY ? GL_MAP_WRITE_BIT : 0);
}

size_t sizeOf(const Call& call) {
    if (call.function->indexOf("length") >= 0) return call.named("length");
    GLint size = 0;
    if (namesTarget(call))
        DRIVER(glGetBufferParameteriv)(call.at<GLenum>(0), GL_BUFFER_SIZE, &size);
    else if (call.function->id == Fn::glMapNamedBufferEXT)
        DRIVER(glGetNamedBufferParameterivEXT)(call.at<GLuint>(0), GL_BUFFER_SIZE, &size);
    else
        DRIVER(glGetNamedBufferParameteriv)(call.at<GLuint>(0), GL_BUFFER_SIZE, &size);
    return GLuint(size);
}

// visit(Mapping&) returns true to end the mapping.
template <class Visit>
void visitMappings(Key first, Key last, Visit visit) {
    auto& [mutex, byBuffer] = immortal<Mappings>();
    const std::lock_guard lock(mutex);
    for (auto entry = byBuffer.lower_bound(first); entry != byBuffer.end() && entry->first <= last;) {
        if (!visit(entry->second)) {
            ++entry;
            continue;
        }
        recordOwn(Fn::gpuscopeUnmapped, entry->second.address);
        shadowedCount -= entry->second.shadow.has_value();
        --mappedCount;
        entry = byBuffer.erase(entry);
    }
}

void add(Key key, Mapping mapping) {
    auto& [mutex, byBuffer] = immortal<Mappings>();
    const std::lock_guard lock(mutex);
    shadowedCount += mapping.shadow.has_value();
    mappedCount += byBuffer.insert_or_assign(key, std::move(mapping)).second;
}

// A deleted buffer lives on where it is still attached, so its last writes matter.
bool endMapping(Mapping& mapping) {
    if (mapping.shadow && mapping.writable()) mapping.shadow->recordChanges(Fn::gpuscopeWritten);
    return true;
}

void recordPersistent(const GlContext& context, bool writable, Fn what) {
    if (shadowedCount.load(std::memory_order_relaxed) == 0) return;
    visitMappings({context.shareGroup, 0}, {context.shareGroup, UINT32_MAX}, [&](Mapping& mapping) {
        if (mapping.shadow && mapping.writable() == writable) mapping.shadow->recordChanges(what);
        return false;
    });
}

}  // namespace

void beforeMap(Call& call) {
    if (!(accessOf(call) & GL_MAP_READ_BIT)) call.flag(api::kNoEvent);
}

void afterMap(const Call& call, const GlContext& context) {
    if (!call.result()) return;
    Mapping mapping{call.result<const std::byte*>(), sizeOf(call), accessOf(call)};
    recordOwn(Fn::gpuscopeMapped, mapping.address, mapping.size);
    // A buffer that is mapped for writing too is often fresh, and its contents undefined.
    if (!mapping.writable()) recordMemory(Fn::gpuscopeObserved, mapping.address, {mapping.size});
    const bool flushesTellAll = mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT && !(mapping.access & GL_MAP_COHERENT_BIT);
    if (mapping.access & GL_MAP_PERSISTENT_BIT && !flushesTellAll)
        mapping.shadow.emplace(mapping.address, mapping.size, mapping.writable());
    add(keyOf(call, context), std::move(mapping));
}

void beforeFlushMapped(const Call& call, const GlContext& context) {
    const Key key = keyOf(call, context);
    visitMappings(key, key, [&](Mapping& mapping) {
        const uint64_t offset = call.named("offset"), length = call.named("length", call.named("size"));
        if (mapping.shadow)
            mapping.shadow->recordChanges(Fn::gpuscopeWritten);
        else if (mapping.writable() && offset <= mapping.size && length <= mapping.size - offset)
            recordMemory(Fn::gpuscopeWritten, mapping.address + offset, {length});
        return false;
    });
}

void beforeUnmap(Call& call, const GlContext& context) {
    const Key key = keyOf(call, context);
    visitMappings(key, key, [&](Mapping& mapping) {
        if (!mapping.writable())
            call.flag(api::kNoEvent);
        else if (!mapping.shadow && !(mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT))
            recordMemory(Fn::gpuscopeWritten, mapping.address, {mapping.size});
        return endMapping(mapping);
    });
}

void beforeNewStorage(const Call& call, const GlContext& context) {
    if (namesTarget(call) && call.at(0) == GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD && context.pinnedBinding) {
        const auto* memory = call.at<const std::byte*>(2);
        const size_t size = readableBytes(memory, std::max<int64_t>(call.at<int64_t>(1), 0));
        return add({context.shareGroup, context.pinnedBinding | kPinned},
                   {memory, size, GL_MAP_WRITE_BIT, Shadow(memory, size, false)});
    }
    if (mappedCount == 0) return;
    const Key key = keyOf(call, context);
    // Only immutable storage is mapped persistently, and there the call fails.
    visitMappings(key, key, [](const Mapping& mapping) { return !(mapping.access & GL_MAP_PERSISTENT_BIT); });
}

void beforeDeleteBuffers(const Call& call, const GlContext& context) {
    if (mappedCount == 0) return;
    const auto* names = call.at<const GLuint*>(1);
    for (const GLuint name :
         std::span(names, readableBytes(names, api::countedBytes(call.function->first[1], call.slots)) / 4))
        for (const Key& key : {Key{context.shareGroup, name}, Key{context.shareGroup, name | kPinned}})
            visitMappings(key, key, endMapping);
}

void forgetMappings(uint32_t shareGroup) {
    visitMappings({shareGroup, 0}, {shareGroup, UINT32_MAX}, [](const Mapping&) { return true; });
}

void recordPersistentWrites(const GlContext& context) { recordPersistent(context, true, Fn::gpuscopeWritten); }

void recordPersistentReads(const GlContext& context) { recordPersistent(context, false, Fn::gpuscopeObserved); }

}  // namespace gpuscope::capture
