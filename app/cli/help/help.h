// What `gpuscope help` makes of the commands' description.
#pragma once

#include <span>

#include "app/cli/description.h"

namespace gpuscope::cli {

void printManPage(const CommandDescription& root);
void printMarkdownReference(const CommandDescription& root);

// `words` follow "gpuscope", and the last is being typed. The first line says what to offer: "files", "folders",
// "program N" when word N starts a command line of its own, or "words", which follow, each with a tab and its help.
void printCompletions(const CommandDescription& root, std::span<const std::string> words);

}  // namespace gpuscope::cli
