#pragma once

#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "core/archive.hpp"

namespace rotund {

/// Gathers the losses of asks that belong together, in whatever order they come. Only groups that
/// are partly reported take up room.
template <std::size_t kSize>
class ReportGroups {
 public:
  using Losses = std::array<double, kSize>;

  /// Records a member's loss, or NaN for one that will never come. Returns the group's losses once
  /// every member is accounted for.
  std::optional<Losses> add(double group, std::size_t member, double loss) {
    if (group != latest_.group) {
      if (latest_.reported > 0) waiting_.emplace(latest_.group, latest_);
      const auto node = waiting_.extract(group);
      latest_ = node ? node.mapped() : Entry{.group = group};
    }
    latest_.losses[member] = loss;
    if (++latest_.reported < kSize) return std::nullopt;
    latest_.reported = 0;
    return latest_.losses;
  }

  void archive(Archive& archive) {
    std::vector<Entry> entries;
    entries.reserve(waiting_.size());
    for (const auto& [group, entry] : waiting_) entries.push_back(entry);
    archive(latest_);
    archive.resizable(entries);
    if (!archive.loading()) return;
    waiting_.clear();
    for (const Entry& entry : entries) waiting_.emplace_hint(waiting_.end(), entry.group, entry);
  }

 private:
  struct Entry {
    double group = -1;
    std::uint64_t reported = 0;
    Losses losses{};

    void archive(Archive& archive) {
      archive(group, reported);
      for (double& loss : losses) archive(loss);
      Archive::require(!std::isnan(group));
    }
  };

  /// Reports that come in order never touch the map.
  Entry latest_;
  std::map<double, Entry> waiting_;
};

}  // namespace rotund
