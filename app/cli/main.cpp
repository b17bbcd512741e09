// The `gpuscope` executable. Each command is declared and run by a file in the folders beside this one.
#include "app/cli/command.h"

namespace gpuscope::cli {

void declareAnalyze(const Command& root);
void declareCapture(const Command& root);
void declareCheck(const Command& root);
void declareChips(const Command& root);
void declareCut(const Command& root);
void declareDebug(const Command& root);
void declareDecode(const Command& root);
void declareDiff(const Command& root);
void declareDoctor(const Command& root);
void declareEdit(const Command& root);
void declareExport(const Command& root);
void declareHelp(const Command& root);
void declareHistory(const Command& root);
void declareInfo(const Command& root);
void declareListings(const Command& root);
void declareTimings(const Command& root);
void declareMessages(const Command& root);
void declareOpen(const Command& root);
void declareOverlay(const Command& root);
void declarePlugins(const Command& root);
void declareReplay(const Command& root);
void declareRun(const Command& root);
void declareShow(const Command& root);
void declareSql(const Command& root);
void declareTile(const Command& root);
void declareUses(const Command& root);

// In the order that --help lists them.
static void declareCommands(const Command& root) {
    declareCapture(root);
    declareRun(root);
    declareReplay(root);
    declareOpen(root);
    declareInfo(root);
    declareListings(root);
    declareShow(root);
    declareExport(root);
    declareUses(root);
    declareHistory(root);
    declareOverlay(root);
    declareEdit(root);
    declareDebug(root);
    declareTimings(root);
    declareMessages(root);
    declareCut(root);
    declareCheck(root);
    declareDiff(root);
    declareSql(root);
    declareAnalyze(root);
    declareDecode(root);
    declareTile(root);
    declareChips(root);
    declarePlugins(root);
    declareDoctor(root);
    declareHelp(root);
}

}  // namespace gpuscope::cli

int main(int argc, char** argv) { return gpuscope::cli::runCommandLine(argc, argv, gpuscope::cli::declareCommands); }
