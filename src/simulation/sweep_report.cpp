#include "simulation/sweep_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "page/page.hpp"

namespace rotund {
namespace {

/// The learner, with whatever is unusual in what it observes.
std::string player_of(const SweepRow& row) {
  std::string text = row.learner;
  if (row.observation.noise != 0) text += fmt::format(", noise {}", row.observation.noise);
  if (row.observation.offset != 0) text += fmt::format(", offset {}", row.observation.offset);
  if (row.observation.delay != 0) text += fmt::format(", delay {}", row.observation.delay);
  return row.observation.starved ? text + ", starved" : text;
}

std::string held_fixed(const SweepRow& row, bool along_n) {
  return along_n ? "T = " + readable(static_cast<double>(row.rounds))
                 : "n = " + readable(static_cast<double>(row.dimension));
}

void add_line(Chart& chart, const SweepSummary& summary, const Exponent& exponent) {
  const auto colour = static_cast<int>(
      std::ranges::count(chart.series, Series::Style::kMarkedLine, &Series::style));
  const std::string player = player_of(summary.rows[exponent.rows[0]]);
  Series regret{.name = fmt::format("{} (slope {:.2f})", player, exponent.value),
                .style = Series::Style::kMarkedLine,
                .colour = colour};
  Series bound{.name = player + " bound", .style = Series::Style::kDashed, .colour = colour};
  Series sharper{
      .name = player + " sharper bound", .style = Series::Style::kDotted, .colour = colour};
  Series idle{.name = "doing nothing", .colour = Series::kGrey};
  for (const std::size_t k : exponent.rows) {
    const SweepRow& row = summary.rows[k];
    const auto add = [&](Series& series, std::optional<double> y) {
      if (!y) return;
      series.x.push_back(exponent.variable == "n" ? static_cast<double>(row.dimension)
                                                  : static_cast<double>(row.rounds));
      series.y.push_back(*y);
    };
    add(regret, row.regret.mean);
    regret.low.push_back(row.regret.p05);
    regret.high.push_back(row.regret.p95);
    add(bound, row.bound);
    add(sharper, row.sharper_bound);
    add(idle, row.do_nothing_regret);
  }
  if (chart.series.empty()) chart.series.push_back(idle);
  for (const Series& series : {regret, bound, sharper}) {
    if (!series.x.empty()) chart.series.push_back(series);
  }
}

std::vector<Chart> charts_of(const SweepSummary& summary) {
  constexpr std::size_t kMostCharts = 200;
  std::vector<Chart> charts;
  for (const Exponent& exponent : summary.exponents) {
    const SweepRow& row = summary.rows[exponent.rows[0]];
    const std::string title =
        fmt::format("{}{}{} against {}, {}", row.grid, row.grid.empty() ? "" : ": ", row.set,
                    row.losses, held_fixed(row, exponent.variable == "n"));
    auto chart = std::ranges::find(charts, title, &Chart::title);
    if (chart == charts.end()) {
      if (charts.size() == kMostCharts) continue;
      chart = charts.insert(chart, {title, exponent.variable, "regret", {}, true});
    }
    add_line(*chart, summary, exponent);
  }
  return charts;
}

}  // namespace

TextTable exponent_table(const SweepSummary& summary) {
  TextTable table{{"set", "losses", "learner", "at", "exponent of", "estimate", "95% interval"}};
  for (const Exponent& exponent : summary.exponents) {
    const SweepRow& row = summary.rows[exponent.rows[0]];
    const bool along_n = exponent.variable == "n";
    table.push_back({row.set, row.losses, player_of(row), held_fixed(row, along_n),
                     along_n ? "n" : "T", fmt::format("{:.3f}", exponent.value),
                     std::isnan(exponent.low)
                         ? "-"
                         : fmt::format("{:.3f} to {:.3f}", exponent.low, exponent.high)});
  }
  return table;
}

std::string sweep_html(const SweepSummary& summary) {
  Page page("rotund sweep");
  page.paragraph(fmt::format(
      "{} of {} cells are finished. Lines show mean regret, and bands 5% to 95% of the replicates.",
      summary.rows.size(), summary.cells));
  for (const Chart& chart : charts_of(summary)) page.chart(chart);
  if (!summary.exponents.empty()) {
    page.heading("Exponents");
    page.table(exponent_table(summary));
  }
  page.heading("Cells");
  TextTable cells{
      {"set", "losses", "learner", "n", "T", "regret", "stderr", "doing nothing", "bound"}};
  for (const SweepRow& row : summary.rows) {
    cells.push_back(
        {row.set, row.losses, player_of(row), readable(static_cast<double>(row.dimension)),
         readable(static_cast<double>(row.rounds)), readable(row.regret.mean),
         or_dash(row.regret.standard_error), readable(row.do_nothing_regret), or_dash(row.bound)});
  }
  page.table(cells);
  return page.html();
}

}  // namespace rotund
