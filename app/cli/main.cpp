// The `gpuscope` executable. Each command is declared and run by the file of its name.
#include "app/cli/command.h"

namespace gpuscope::cli {

void declareAnalyze(const Command& root);
void declareDecode(const Command& root);
void declarePlugins(const Command& root);
void declareTile(const Command& root);

// In the order that --help lists them.
static void declareCommands(const Command& root) {
    declareAnalyze(root);
    declareDecode(root);
    declareTile(root);
    declarePlugins(root);
}

}  // namespace gpuscope::cli

int main(int argc, char** argv) { return gpuscope::cli::runCommandLine(argc, argv, gpuscope::cli::declareCommands); }
