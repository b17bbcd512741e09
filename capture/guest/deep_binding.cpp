#include "capture/guest/deep_binding.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <span>

#include "capture/guest/linking.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

__attribute__((tls_model("initial-exec"))) constinit thread_local bool deepBindingSeen = false;

uintptr_t dynamicEntry(const link_map& library, ElfW(Sxword) tag) {
    for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

void rebind(const link_map& library, ElfW(Sxword) tableTag, ElfW(Sxword) sizeTag) {
    const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(dynamicEntry(library, DT_SYMTAB));
    const auto* names = reinterpret_cast<const char*>(dynamicEntry(library, DT_STRTAB));
    const std::span relocations(reinterpret_cast<const ElfW(Rela)*>(dynamicEntry(library, tableTag)),
                                dynamicEntry(library, sizeTag) / sizeof(ElfW(Rela)));
    for (const ElfW(Rela) & relocation : relocations) {
        const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
        void* replacement = symbol.st_shndx == SHN_UNDEF ? replacementFor(names + symbol.st_name) : nullptr;
        if (!replacement) continue;
        const uintptr_t slot = library.l_addr + relocation.r_offset, page = getpagesize();
        if (mprotect(reinterpret_cast<void*>(slot / page * page), page, PROT_READ | PROT_WRITE) == 0)
            *reinterpret_cast<void**>(slot) = replacement;
    }
}

}  // namespace

void noteDeepBinding() { deepBindingSeen = true; }

void rebindDeepBoundLibraries(void* handle) {
    if (!deepBindingSeen || thisThread.insideCall || handle == RTLD_DEFAULT || handle == RTLD_NEXT) return;
    deepBindingSeen = false;
    link_map* library = nullptr;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &library) != 0) return;
    // What the plugin brought with it follows it in the list.
    for (; library; library = library->l_next) {
        if (isApiLibrary(library->l_name)) continue;
        rebind(*library, DT_JMPREL, DT_PLTRELSZ);
        rebind(*library, DT_RELA, DT_RELASZ);
    }
}

}  // namespace gpuscope::capture
