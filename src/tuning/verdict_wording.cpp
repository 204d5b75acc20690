#include "tuning/verdict_wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"
#include "page/text_table.hpp"

namespace rotund {
namespace {

/// Three digits, and no exponent for the sizes that metrics usually have.
std::string figure(double number) {
  return std::abs(number) >= 100 && std::abs(number) < 1e12 ? readable(std::round(number))
                                                            : fmt::format("{:.3g}", number + 0.0);
}

bool is_bounded(const Gain& gain) { return std::isfinite(gain.high - gain.low); }

/// "4.1 (95% interval 3.1 to 5.2), which is 4.1% of today's 100". `way` is -1 to give it as a loss.
std::string amount(const Gain& gain, double way, std::string_view unit = "") {
  const auto [low, high] = std::minmax({way * gain.low, way * gain.high});
  std::string text = figure(way * gain.gain) + std::string(unit);
  if (!is_bounded(gain))
    return std::isfinite(low) ? fmt::format("{} (at 95%, at least {})", text, figure(low)) : text;
  if (low != high) text += fmt::format(" (95% interval {} to {})", figure(low), figure(high));
  // A share means nothing of a metric whose level is near 0.
  const double today = std::abs(gain.today.value_or(0));
  if (today < std::abs(gain.gain) / 10 || today <= high - low) return text;
  return fmt::format("{}, which is {:.3g}% of today's {}", text, 100 * way * gain.gain / today,
                     figure(gain.today.value_or(0)));
}

std::string between(const Gain& gain) {
  if (!is_bounded(gain)) return "";
  return fmt::format(" The gain lies between {} and {}.", figure(gain.low), figure(gain.high));
}

std::string so_far_sentence(const Gain& gain, double share) {
  const std::string tuned = fmt::format("{:.3g}% of the asks are being tuned.", 100 * share);
  if (gain.low > 0)
    return fmt::format("So far, tuning has gained {}. {}", amount(gain, 1, " an ask"), tuned);
  if (gain.high < 0)
    return fmt::format("So far, tuning has cost {}. {}", amount(gain, -1, " an ask"), tuned);
  if (!is_bounded(gain))
    return "There are too few results to compare the asks so far with today's settings. " + tuned;
  return fmt::format(
      "The asks so far show no clear difference from today's settings: the gain an ask lies "
      "between {} and {}. {}",
      figure(gain.low), figure(gain.high), tuned);
}

std::string why_worse(const Verdict& verdict) {
  if (!verdict.broken_guards.empty())
    return "break the guard " + excerpt(joined(verdict.broken_guards), 200);
  if (verdict.high < 0) return "are worse than today's by " + amount(verdict, -1);
  return "fail more often than today's";
}

std::string limit_of(const Guard& guard) {
  if (guard.min && guard.max) return fmt::format("{:g} to {:g}", *guard.min, *guard.max);
  return guard.max ? fmt::format("at most {:g}", *guard.max)
                   : fmt::format("at least {:g}", guard.min.value_or(0));
}

std::string guard_sentence(const GuardStatus& guard, const GuardValues& on_trial) {
  const std::string name = excerpt(guard.name), limit = limit_of(guard);
  if (guard.broken_today)
    return fmt::format(
        "Today's settings already break the guard {}: its mean there is {:.4g}, and should be {}.",
        name, guard.today.value_or(0), limit);
  if (!guard.mean)
    return fmt::format("The guard {} should be {}. No ask in this space has measured it yet.", name,
                       limit);
  const auto tried = std::ranges::find(on_trial, guard.name, &GuardValues::value_type::first);
  return fmt::format(
      "The guard {} should be {}, and has a mean of {}{:.4g} over all that was played.", name,
      limit,
      tried == on_trial.end() ? ""
                              : fmt::format("{:.4g} at the settings on trial, and ", tried->second),
      *guard.mean);
}

std::string outdated_sentence(Verdict verdict) {
  verdict.today.reset();  // it may be another day's
  std::string found = "no clear gain";
  if (verdict.state == Verdict::State::kBetter) found = "a gain of " + amount(verdict, 1);
  if (verdict.state == Verdict::State::kWorse) found = "that the settings on trial were worse";
  return fmt::format(
      "Nothing is confirmed since the space was changed. Before that, a confirmation found {}.",
      found);
}

}  // namespace

const char* name_of(Verdict::State state) {
  constexpr std::array kStates{"none", "running", "better", "worse", "unclear"};
  return kStates.at(static_cast<std::size_t>(state));
}

std::string verdict_sentence(const StudyStatus& status) {
  using enum Verdict::State;
  const Verdict& verdict = status.verdict;
  const std::string results = counted(verdict.results);
  const bool exact = verdict.low == verdict.high;
  if (verdict.outdated) return outdated_sentence(verdict);
  if (verdict.state == kBetter) {
    return fmt::format("Confirmed: the new settings are better than today's by {}, {}.",
                       amount(verdict, 1),
                       exact ? "and repeats show no noise" : "over " + results + " results");
  }
  if (verdict.state == kWorse)
    return fmt::format("Refuted: the new settings {}, over {} results.", why_worse(verdict),
                       results);
  if (verdict.state == kRunning)
    return fmt::format(
        "A confirmation is running, with {} results so far.{}{}", results, between(verdict),
        verdict.low > 0 && !verdict.guards.empty() ? " It ends only once the guards are clear too."
                                                   : "");
  if (verdict.state == kUnclear && exact && verdict.results == 0)
    return "There was nothing to confirm: the settings were today's own.";
  if (verdict.state == kUnclear && verdict.low > 0)
    return fmt::format(
        "Not confirmed: the new settings gain {}, but may break a guard or lose more results than "
        "today's.",
        amount(verdict, 1));
  if (verdict.state == kUnclear && !is_bounded(verdict))
    return fmt::format(
        "Not confirmed: {} results are too few for an interval, however large the gain. Confirm "
        "again with a higher limit.",
        results);
  if (verdict.state == kUnclear)
    return fmt::format(
        "Not confirmed: {} results show no clear difference from today's settings.{}", results,
        between(verdict));
  if (status.so_far) return so_far_sentence(*status.so_far, status.tuned_share);
  return "No gain is proven yet: that takes controls or a confirmation.";
}

std::vector<std::string> safety_sentences(const StudyStatus& status) {
  std::vector<std::string> lines;
  if (status.paused) lines.emplace_back("The study is paused: every ask is today's settings.");
  const Verdict& verdict = status.verdict;
  if (verdict.missing + verdict.missing_today > 0) {
    lines.push_back(fmt::format(
        "In the confirmation, {} of the new settings' asks and {} of today's gave no result.",
        counted(verdict.missing), counted(verdict.missing_today)));
  }
  if (verdict.outlier)
    lines.push_back(fmt::format(
        "The result of ask {} lies far beyond all the others, and is left out of the confirmation.",
        *verdict.outlier));
  if (status.so_far && verdict.state != Verdict::State::kNone)
    lines.push_back(so_far_sentence(*status.so_far, status.tuned_share));
  if (status.so_far && status.so_far->outlier)
    lines.push_back(fmt::format(
        "The result of ask {} lies far beyond all the others. If it is wrong, correct it.",
        *status.so_far->outlier));
  for (const GuardStatus& guard : status.guards)
    lines.push_back(guard_sentence(guard, verdict.outdated ? GuardValues() : verdict.guards));
  if (status.new_workers >= 10 && status.new_workers > status.told / 3) {
    lines.push_back(
        fmt::format("{} workers have given one result each, which only sets a worker's level. Name "
                    "hosts that stay.",
                    counted(status.new_workers)));
  }
  return lines;
}

}  // namespace rotund
