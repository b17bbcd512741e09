// Myers, "An O(ND) Difference Algorithm and Its Variations" (1986), in stretches of a bounded number of edits.
#include "inspect/alignment.h"

#include <algorithm>
#include <unordered_map>

namespace gpuscope::inspect {
namespace {

constexpr int64_t kMostEdits = 2048;
constexpr int64_t kUnreachable = -1;

using Numbers = std::span<const uint32_t>;

enum class Move : uint8_t { Keep, Remove, Add };

// reach_[d][r] is how far into `a` a path gets with d edits, of which r are removals.
class Stretch {
public:
    Stretch(Numbers a, Numbers b) : a_(a), b_(b) {
        for (int64_t edits = 0; edits <= kMostEdits && furthest_ < std::ssize(a) + std::ssize(b); ++edits)
            extend(edits);
    }

    // From the furthest point that was reached back to the start.
    std::vector<Move> backwards() const {
        std::vector<Move> moves;
        int64_t removals = bestRemovals_;
        for (int64_t edits = bestEdits_; edits >= 0; --edits) {
            const auto [start, removes] = step(edits, removals);
            moves.insert(moves.end(), reach_[edits][removals] - start, Move::Keep);
            if (edits > 0) moves.push_back(removes ? Move::Remove : Move::Add);
            removals -= removes;
        }
        return moves;
    }

private:
    // Where the path is after its last edit, and whether that is a removal.
    std::pair<int64_t, bool> step(int64_t edits, int64_t removals) const {
        if (edits == 0) return {0, false};
        const int64_t above = removals > 0 ? reach_[edits - 1][removals - 1] : kUnreachable;
        const int64_t beside = removals < edits ? reach_[edits - 1][removals] : kUnreachable;
        const int64_t byRemoving = above != kUnreachable && above < std::ssize(a_) ? above + 1 : kUnreachable;
        const int64_t byAdding = beside - (2 * removals - edits) <= std::ssize(b_) ? beside : kUnreachable;
        return {std::max(byRemoving, byAdding), byRemoving > byAdding};
    }

    void extend(int64_t edits) {
        reach_.emplace_back(edits + 1, kUnreachable);
        for (int64_t removals = 0; removals <= edits; ++removals) {
            int64_t x = step(edits, removals).first;
            if (x == kUnreachable) continue;
            const int64_t lag = 2 * removals - edits;
            while (x < std::ssize(a_) && x - lag < std::ssize(b_) && a_[x] == b_[x - lag]) ++x;
            reach_[edits][removals] = x;
            // Where nothing matches, keep to the middle, so that both sides move on.
            if (2 * x - lag < furthest_ || (2 * x - lag == furthest_ && (edits > bestEdits_ || lag > 0))) continue;
            furthest_ = 2 * x - lag;
            bestEdits_ = edits;
            bestRemovals_ = removals;
        }
    }

    Numbers a_, b_;
    std::vector<std::vector<int64_t>> reach_;
    int64_t furthest_ = -1;  // Lines of both sides.
    int64_t bestEdits_ = 0;
    int64_t bestRemovals_ = 0;
};

}  // namespace

std::vector<AlignedLine> alignLines(std::span<const std::string> before, std::span<const std::string> after) {
    std::unordered_map<std::string_view, uint32_t> known;
    const auto numbered = [&](std::span<const std::string> lines) {
        std::vector<uint32_t> numbers;
        for (const std::string& line : lines)
            numbers.push_back(known.emplace(line, uint32_t(known.size())).first->second);
        return numbers;
    };
    const std::vector<uint32_t> a = numbered(before);
    const std::vector<uint32_t> b = numbered(after);
    std::vector<AlignedLine> aligned;
    for (size_t x = 0, y = 0; x < a.size() || y < b.size();) {
        const std::vector<Move> moves = Stretch(Numbers(a).subspan(x), Numbers(b).subspan(y)).backwards();
        for (auto move = moves.rbegin(); move != moves.rend(); ++move) {
            AlignedLine& line = aligned.emplace_back();
            if (*move != Move::Add) line.before = x++;
            if (*move != Move::Remove) line.after = y++;
        }
    }
    return aligned;
}

}  // namespace gpuscope::inspect
