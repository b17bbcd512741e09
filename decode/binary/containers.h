// The readers behind readCodeObject.
#pragma once

#include "decode/binary/code_object.h"
#include "decode/binary/elf_file.h"

namespace gpuscope::decode {

// Nothing when the file is not Catalyst's.
std::optional<CodeObject> readCatalystBinary(const ElfFile& elf);

// From the MessagePack note of an HSA code object, version 3 or later.
void addHsaMetadata(CodeObject& object, std::string_view messagePack);

}  // namespace gpuscope::decode
