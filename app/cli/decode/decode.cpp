// `gpuscope decode`: dumps from elsewhere, with no capture.
#include "app/cli/command.h"

namespace gpuscope::cli {

void declareDecodeWords(const Command& decode);
void declareDecodeIsa(const Command& decode);
void declareDecodeNir(const Command& decode);

void declareDecode(const Command& root) {
    const Command decode = root.subcommand("decode", "Decode a dump from elsewhere");
    declareDecodeWords(decode);
    declareDecodeIsa(decode);
    declareDecodeNir(decode);
}

}  // namespace gpuscope::cli
