// Rows for decoded words and for constants, which several panes show.
#pragma once

#include <span>

#include "decode/constants/constant_words.h"
#include "decode/registers/word_format.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::inspect {
struct EventReport;
}

namespace gpuscope::viewers {

// Name, value and bits, with a child for each field. What differs from `before` is marked.
Row wordRow(const decode::DecodedWord& word, std::optional<uint32_t> before = {});

struct ConstantRows {
    // The first word of each row, and then the end.
    static std::vector<size_t> startsOf(std::span<const decode::ConstantWord> words);

    // Name and value: a row for each vector, with a child for each word. The spans must outlive the rows.
    // `before` goes word for word. `shader` is the one whose instructions read them, and `firstByte` is where they lie.
    static Rows of(std::span<const decode::ConstantWord> words, std::span<const decode::ConstantWord> before = {},
                   std::optional<size_t> shader = {}, const std::optional<Link>& firstByte = {},
                   const inspect::EventReport* report = nullptr);
};

// "lights[1]" for "lights[1].x".
std::string_view vectorNameOf(const decode::ConstantWord& word);

}  // namespace gpuscope::viewers
