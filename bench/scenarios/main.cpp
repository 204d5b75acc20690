// Prints the regret tables of docs/auto.md.
//
//   rotund_scenarios PATIENTS.csv [WORD]     # WORD keeps the scenarios whose names contain it
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/text.hpp"
#include "numeric/statistics.hpp"
#include "scenarios.hpp"

namespace rotund::scenarios {
namespace {

// Nothing was ever tuned on the reported seeds.
constexpr std::uint64_t kReportedSeeds = 500'000, kTuningSeeds = 900'000;

Moments measure(const Scenario& scenario, const Player& player, std::uint64_t first_seed,
                std::uint64_t seeds) {
  Moments moments;
  for (std::uint64_t k = 0; k < seeds; ++k) moments.add(regret(scenario, player, first_seed + k));
  return moments;
}

/// The best of a grid of 48 pairs of gains, for this scenario alone.
Player tuned_spsa(const Scenario& scenario) {
  Player best;
  double least = std::numeric_limits<double>::infinity();
  for (const double a : {0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0}) {
    for (const double length : {0.01, 0.05, 0.15, 0.3, 0.6, 1.2}) {
      const Player player{fmt::format("spsa:a={},c={},horizon={}", a,
                                      length / std::sqrt(scenario.n), scenario.rounds)};
      const double mean = measure(scenario, player, kTuningSeeds, 2).mean;
      if (mean < least) least = mean, best = player;
    }
  }
  return best;
}

/// With the theorem's steps, and the range that holds 98% of the losses of a pilot that roams the
/// set.
Player informed_bmd(const Scenario& scenario) {
  Vector losses;
  regret(scenario, {"spsa:a=10,c=1"}, kTuningSeeds, &losses);
  std::ranges::sort(losses);
  const double low = quantile(losses, 0.01);
  const double high = std::max(quantile(losses, 0.99), low + 1e-9);
  return {fmt::format("bmd:horizon={},low={},high={}", scenario.rounds, low, high), low, high};
}

std::string cell(const Moments& moments) {
  return fmt::format("{} ± {}", readable(moments.mean),
                     readable(std::stod(fmt::format("{:.2g}", moments.standard_error()))));
}

void print_table(const std::vector<Scenario>& list, const std::string& word, bool with_rivals) {
  fmt::print("| Scenario | `auto` | Tuned SPSA | `bmd` | Doing nothing | `auto` / SPSA |{}\n",
             with_rivals ? " `auto` / best rival |" : "");
  fmt::print("|---|--:|--:|--:|--:|--:|{}\n", with_rivals ? "--:|" : "");
  Moments log_spsa;
  Moments log_rival;
  for (const Scenario& scenario : list) {
    if (scenario.name.find(word) == std::string::npos) continue;
    const Moments own = measure(scenario, {"auto"}, kReportedSeeds, 40);
    const Moments spsa = measure(scenario, tuned_spsa(scenario), kReportedSeeds, 10);
    const Moments bmd = measure(scenario, informed_bmd(scenario), kReportedSeeds, 10);
    const double idle = measure(scenario, {}, kReportedSeeds, 10).mean;
    const double ratio = own.mean / spsa.mean;  // against an adversary, regret may be negative
    if (ratio > 0) log_spsa.add(std::log(ratio));
    fmt::print("| {} | {} | {} | {} | {} | {} |", scenario.name, cell(own), cell(spsa), cell(bmd),
               readable(idle), ratio > 0 ? fmt::format("{:.2f}", ratio) : "");
    if (with_rivals) log_rival.add(std::log(own.mean / scenario.rival));
    fmt::print("{}\n", with_rivals ? fmt::format(" {:.2f} |", own.mean / scenario.rival) : "");
  }
  fmt::print("| Geometric mean | | | | | {:.2f} |{}\n\n", std::exp(log_spsa.mean),
             with_rivals ? fmt::format(" {:.2f} |", std::exp(log_rival.mean)) : "");
}

}  // namespace
}  // namespace rotund::scenarios

int main(int argc, char** argv) try {
  using namespace rotund::scenarios;
  if (argc < 2) return 2;
  const std::string word = argc > 2 ? argv[2] : "";
  std::vector<Scenario> list = scored();
  list.push_back(real_rows(rotund::read_table(argv[1])));
  print_table(list, word, true);
  list = extra();
  list.insert(list.begin(), rare_events());
  print_table(list, word, false);
} catch (const std::exception& error) {
  (void)std::fputs(error.what(), stderr);
  return 1;
}
