// A program that uses libdrm_amdgpu alone. Its argument names a scenario, and it prints what the kernel answered.
#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <xf86drm.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using Words = std::vector<uint32_t>;

void must(int result) {
    if (result < 0) throw std::runtime_error(std::strerror(-result));
}

void report(const char* what, int result) { fmt::print("{}: {}\n", what, result ? strerrorname_np(-result) : "ok"); }

struct Buffer {
    amdgpu_bo_handle bo = nullptr;
    uint64_t address = 0;
    uint32_t* words = nullptr;

    uint32_t low() const { return uint32_t(address); }
    uint32_t high() const { return uint32_t(address >> 32); }
    uint32_t fill(const Words& contents) const { return uint32_t(std::ranges::copy(contents, words).out - words); }
};

struct Gpu {
    int fd = open("/dev/dri/renderD128", O_RDWR);
    amdgpu_device_handle device = nullptr;
    amdgpu_context_handle context = nullptr;
    uint64_t nextAddress = uint64_t{1} << 32;
    std::vector<amdgpu_bo_handle> buffers;

    Gpu() {
        uint32_t major = 0, minor = 0;
        must(fd < 0 ? -errno : amdgpu_device_initialize(fd, &major, &minor, &device));
        must(amdgpu_cs_ctx_create(device, &context));
    }

    Buffer allocate(uint64_t flags = 0, uint64_t size = 4096) {
        amdgpu_bo_alloc_request request{size, 4096, AMDGPU_GEM_DOMAIN_VRAM, flags};
        Buffer buffer{.address = nextAddress};
        nextAddress += std::max<uint64_t>(size, 1 << 20);
        must(amdgpu_bo_alloc(device, &request, &buffer.bo));
        buffers.push_back(buffer.bo);
        must(amdgpu_bo_va_op(buffer.bo, 0, size, buffer.address, 0, AMDGPU_VA_OP_MAP));
        if (!(flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS))
            must(amdgpu_bo_cpu_map(buffer.bo, reinterpret_cast<void**>(&buffer.words)));
        return buffer;
    }

    void close() {
        for (amdgpu_bo_handle bo : buffers) must(amdgpu_bo_free(bo));
        must(amdgpu_cs_ctx_free(context));
        must(amdgpu_device_deinitialize(device));
        ::close(fd);
    }

    // Submits and waits.
    int run(uint32_t block, const Words& commands, std::vector<amdgpu_bo_handle> listed) {
        const Buffer ib = allocate();
        listed.push_back(ib.bo);
        amdgpu_cs_ib_info info{0, ib.address, ib.fill(commands)};
        amdgpu_cs_request request{.ip_type = block, .number_of_ibs = 1, .ibs = &info};
        must(amdgpu_bo_list_create(device, listed.size(), listed.data(), nullptr, &request.resources));
        if (const int error = amdgpu_cs_submit(context, 0, &request, 1)) return error;
        amdgpu_cs_fence fence{context, block, 0, 0, request.seq_no};
        uint32_t expired = 0;
        return amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &expired);
    }
};

Words packet(uint32_t opcode, Words body) {
    body.insert(body.begin(), 0xc0000000 | uint32_t(body.size() - 1) << 16 | opcode << 8);
    return body;
}

Words writeData(const Buffer& to, uint32_t value) { return packet(0x37, {5 << 8, to.low(), to.high(), value}); }

Words dmaData(const Buffer& from, const Buffer& to, uint32_t bytes) {
    return packet(0x50, {0, from.low(), from.high(), to.low(), to.high(), bytes});
}

// One submission on each ring. The first chains to a second buffer, and reaches one that is in no list.
void copies(Gpu& gpu) {
    const Buffer source = gpu.allocate(AMDGPU_GEM_CREATE_VM_ALWAYS_VALID);
    const Buffer hidden = gpu.allocate(AMDGPU_GEM_CREATE_NO_CPU_ACCESS, 8192);
    const Buffer result = gpu.allocate();
    const Buffer chained = gpu.allocate();
    source.fill({0x11111111, 0x22222222});
    const uint32_t size = chained.fill(dmaData(source, hidden, 8));
    must(gpu.run(AMDGPU_HW_IP_GFX, packet(0x3f, {chained.low(), chained.high(), size | 1 << 20 | 1 << 23}),
                 {chained.bo, hidden.bo}));
    must(gpu.run(AMDGPU_HW_IP_DMA, {1, 8, 0, hidden.low(), hidden.high(), result.low(), result.high()},
                 {hidden.bo, result.bo}));
    fmt::print("{:08x} {:08x}\n", result.words[0], result.words[1]);

    // The source's address goes to another buffer.
    must(amdgpu_bo_va_op(source.bo, 0, 4096, source.address, 0, AMDGPU_VA_OP_UNMAP));
    gpu.nextAddress = source.address;
    const Buffer successor = gpu.allocate();
    gpu.nextAddress = uint64_t{2} << 32;
    successor.fill({0x33333333});
    must(gpu.run(AMDGPU_HW_IP_COMPUTE, writeData(result, 0x44444444), {result.bo, successor.bo}));
    fmt::print("{:08x}\n", result.words[0]);
}

// Submits 200 times with one full buffer of 16 MiB, of which one word changes each time.
void smallChanges(Gpu& gpu) {
    constexpr uint32_t kWords = 4 << 20;
    const Buffer large = gpu.allocate(0, uint64_t{kWords} * 4);
    std::fill_n(large.words, kWords, ~0U);
    for (uint32_t round = 0; round < 200; ++round) {
        large.words[kWords - 1] = round;
        must(gpu.run(AMDGPU_HW_IP_GFX, packet(0x10, {0}), {large.bo}));
    }
}

void refusals(Gpu& gpu) {
    const Buffer buffer = gpu.allocate();
    const auto map = [&](uint64_t offset, uint64_t size, uint64_t address, uint32_t operation = AMDGPU_VA_OP_MAP) {
        return amdgpu_bo_va_op_raw(gpu.device, buffer.bo, offset, size, address, AMDGPU_VM_PAGE_READABLE, operation);
    };
    void* pointer = nullptr;
    report("map without CPU access", amdgpu_bo_cpu_map(gpu.allocate(AMDGPU_GEM_CREATE_NO_CPU_ACCESS).bo, &pointer));
    report("overlapping address", map(0, 4096, buffer.address));
    report("reserved address", map(0, 4096, 4096));
    report("misaligned address", map(0, 4096, gpu.nextAddress + 8));
    report("past the buffer", map(4096, 4096, gpu.nextAddress));
    report("unmap of nothing", map(0, 4096, gpu.nextAddress, AMDGPU_VA_OP_UNMAP));
    amdgpu_bo_alloc_request huge{uint64_t{1} << 40, 4096, AMDGPU_GEM_DOMAIN_VRAM};
    amdgpu_bo_handle bo = nullptr;
    report("a terabyte", amdgpu_bo_alloc(gpu.device, &huge, &bo));
    report("video ring", gpu.run(AMDGPU_HW_IP_UVD, packet(0x10, {0}), {}));
    uint32_t object = 0;
    must(drmSyncobjCreate(gpu.fd, 0, &object));
    report("wait with no fence", drmSyncobjWait(gpu.fd, &object, 1, 0, 0, nullptr));
    report("wait for a submission",
           drmSyncobjWait(gpu.fd, &object, 1, 0, DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, nullptr));
    report("wait for nothing", drmSyncobjWait(gpu.fd, &object, 0, 0, 0, nullptr));
    report("wait with an unknown flag", drmSyncobjWait(gpu.fd, &object, 1, 0, 1 << 9, nullptr));
    report("readable and sparse", amdgpu_bo_va_op_raw(gpu.device, nullptr, 0, 4096, gpu.nextAddress,
                                                      AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_PRT, AMDGPU_VA_OP_MAP));
    amdgpu_bo_alloc_request mixed{4096, 4, AMDGPU_GEM_DOMAIN_VRAM | AMDGPU_GEM_DOMAIN_GDS};
    report("on the chip and off it", amdgpu_bo_alloc(gpu.device, &mixed, &bo));
    report("another device", open("/dev/dri/card0", O_RDONLY) < 0 ? -errno : 0);
}

void endlessWait(Gpu& gpu) {
    const Buffer flag = gpu.allocate();
    report("first", gpu.run(AMDGPU_HW_IP_GFX, writeData(flag, 1), {flag.bo}));
    report("wait", gpu.run(AMDGPU_HW_IP_GFX, packet(0x3c, {0x13, flag.low(), flag.high(), 2, ~0U, 4}), {flag.bo}));
    report("next", gpu.run(AMDGPU_HW_IP_GFX, writeData(flag, 2), {flag.bo}));
}

// A DMA packet starts the device's process, which ends with its socket.
void reopens(Gpu& gpu) {
    std::vector<ptrdiff_t> descriptors;
    for (uint32_t round = 0; round < 8; ++round) {
        gpu.close();
        gpu = Gpu();
        ::close(open("/dev/dri/renderD128", O_RDWR));
        const Buffer from = gpu.allocate(), to = gpu.allocate();
        from.fill({round});
        must(gpu.run(AMDGPU_HW_IP_DMA, {1, 4, 0, from.low(), from.high(), to.low(), to.high()}, {from.bo, to.bo}));
        fmt::print("{} ", to.words[0]);
        descriptors.push_back(std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd")));
    }
    fmt::print("and {} more descriptors\n", descriptors.back() - descriptors.front());
}

}  // namespace

int main(int argc, char** argv) try {
    const std::map<std::string, void (*)(Gpu&)> scenarios = {{"copies", copies},
                                                             {"small-changes", smallChanges},
                                                             {"refusals", refusals},
                                                             {"endless-wait", endlessWait},
                                                             {"reopens", reopens}};
    Gpu gpu;
    scenarios.at(argc > 1 ? argv[1] : "")(gpu);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "libdrm_client: {}\n", error.what());
    return 1;
}
