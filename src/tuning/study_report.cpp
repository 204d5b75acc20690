#include "tuning/study_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "page/page.hpp"
#include "tuning/space/values.hpp"
#include "tuning/study_wording.hpp"

namespace rotund {
namespace {

constexpr std::int64_t kStretches = 150;
constexpr std::size_t kMostCharts = 200, kMostFailuresShown = 10, kMostWorkersShown = 50;

Series series_of(const std::vector<Moments>& track, std::int64_t asks_per_stretch,
                 std::string name) {
  Series series{.name = std::move(name),
                .style = asks_per_stretch == 1 ? Series::Style::kPoints : Series::Style::kLine};
  for (std::size_t k = 0; k < track.size(); ++k) {
    if (track[k].count == 0) continue;
    const double spread = std::sqrt(track[k].squares / track[k].count);
    series.x.push_back(static_cast<double>(k) * static_cast<double>(asks_per_stretch));
    series.y.push_back(track[k].mean);
    if (asks_per_stretch == 1) continue;
    series.low.push_back(track[k].mean - spread);
    series.high.push_back(track[k].mean + spread);
  }
  return series;
}

/// The mean over each of about twenty spells, with two standard errors either side.
Series spells_of(const std::vector<Moments>& track, std::int64_t asks_per_stretch,
                 std::int64_t asks) {
  const double wanted = std::max(static_cast<double>(asks) / 20, 5.0);
  Series series{.name = "mean of all that was played", .style = Series::Style::kMarkedLine};
  Moments spell;
  for (std::size_t k = 0; k < track.size(); ++k) {
    spell.merge(track[k]);
    if (spell.count < wanted) continue;
    series.x.push_back(static_cast<double>(k + 1) * static_cast<double>(asks_per_stretch));
    series.y.push_back(spell.mean);
    series.low.push_back(spell.mean - 2 * spell.standard_error());
    series.high.push_back(spell.mean + 2 * spell.standard_error());
    spell = {};
  }
  return series;
}

}  // namespace

void StudyReport::Tally::add(const PastAsk& ask) {
  ++asks;
  failed += ask.fate == Fate::kFailed ? 1 : 0;
  lost += ask.fate == Fate::kAbandoned || ask.fate == Fate::kExpired ? 1 : 0;
}

StudyReport::StudyReport(StudyEngine& engine)
    : definition_(engine.definition()),
      status_(engine.status()),
      gains_(gain_charts(engine)),
      effects_(effect_charts(engine, status_)),
      // Whole pairs and triples, so that opposite probes cancel in a stretch's mean.
      asks_per_stretch_(
          status_.asked <= 2 * kStretches ? 1 : 6 * (1 + status_.asked / (6 * kStretches))),
      tracks_(1 + std::min<std::size_t>(definition_.dimension, kMostCharts),
              std::vector<Moments>(2 * kStretches)) {}

void StudyReport::add(const PastAsk& ask) {
  if (ask.id >= status_.asked) return;
  const auto stretch = static_cast<std::size_t>(ask.id / asks_per_stretch_);
  if (ask.loss) tracks_[0][stretch].add(*ask.loss);
  for (const auto& [name, value] : ask.guards)
    guards_.try_emplace(name, 2 * kStretches).first->second[stretch].add(value);
  (is_control(ask.origin) ? controls_ : tuned_).add(ask);
  if (!ask.worker.empty()) workers_[ask.worker].add(ask);
  if (ask.fate == Fate::kFailed) latest_failures_.push_back(ask);
  if (latest_failures_.size() > kMostFailuresShown) latest_failures_.pop_front();
  if (is_control(ask.origin)) return;
  if (ask.id >= definition_.first_id && ask.action.size() == definition_.dimension) {
    for (std::size_t i = 0; i + 1 < tracks_.size(); ++i) track(i, stretch, ask.action[i]);
    return;
  }
  const std::vector<Parameter>& parameters = definition_.options.parameters;
  for (const auto& [name, value] : ask.parameters()) {
    const auto i = static_cast<std::size_t>(std::ranges::find(parameters, name, &Parameter::name) -
                                            parameters.begin());
    if (i < parameters.size() && i + 1 < tracks_.size())
      track(i, stretch, setting_of(parameters[i], value).value_or(std::nan("")));
  }
}

void StudyReport::track(std::size_t coordinate, std::size_t stretch, double setting) {
  if (!std::isnan(setting))
    tracks_[coordinate + 1][stretch].add(
        height_of(definition_.options.parameters, coordinate, setting));
}

std::string StudyReport::html(const std::string& name) const {
  Page page("rotund study " + name);
  const std::vector<std::string> sentences = study_verdicts(status_);
  page.lead(sentences[0]);
  page.table(study_table(status_));
  for (const std::string& sentence : std::span(sentences).subspan(1)) page.paragraph(sentence);
  page.paragraph(study_counts(definition_, status_));
  if (!gains_.empty()) {
    page.heading("The gain");
    page.paragraph(
        "A coin chose between today's settings and the others for each ask, so whatever else "
        "changed meanwhile fell on both alike. Above 0 is better.");
  }
  for (const Chart& chart : gains_) page.chart(chart);
  write_guards(page);
  if (!effects_.empty()) {
    page.heading("What each parameter does");
    page.paragraph(
        "The gain against today's value, by a curve fitted to the results, with two standard "
        "errors either side. It is a guide and no proof.");
  }
  for (const Chart& chart : effects_) page.chart(chart);
  write_failures(page);
  write_history(page);
  return page.html();
}

void StudyReport::write_guards(Page& page) const {
  if (status_.guards.empty()) return;
  page.heading("Guards");
  const auto end = static_cast<double>(status_.asked);
  for (const GuardStatus& guard : status_.guards) {
    Chart chart{.title = guard.name, .x_label = "ask", .small = true};
    if (const auto found = guards_.find(guard.name); found != guards_.end())
      chart.series.push_back(spells_of(found->second, asks_per_stretch_, status_.asked));
    if (guard.max) chart.series.push_back(level_line("max", *guard.max, 0, end, 1));
    if (guard.min) chart.series.push_back(level_line("min", *guard.min, 0, end, 1));
    if (guard.today)
      chart.series.push_back(level_line("today", *guard.today, 0, end, Series::kGrey));
    page.chart(chart);
  }
}

void StudyReport::write_failures(Page& page) const {
  page.heading("Failures");
  const auto row = [](const std::string& name, const Tally& tally) {
    return std::vector{name, counted(tally.asks), counted(tally.failed), counted(tally.lost)};
  };
  TextTable table{{"asks of", "all", "failed", "lost"}, row("tuned settings", tuned_)};
  if (controls_.asks > 0) table.push_back(row("today's settings", controls_));
  for (const auto& [name, tally] : workers_) {
    if (table.size() < kMostWorkersShown) table.push_back(row("worker " + name, tally));
  }
  page.table(table);
  if (latest_failures_.empty() || !status_.space) return;
  table = {{"the latest that failed", "settings"}};
  for (const PastAsk& ask : latest_failures_) {
    std::vector<std::string> pairs;
    for (const auto& [name, value] : ask.parameters()) pairs.push_back(name + "=" + shown(value));
    table.push_back({fmt::format("ask {}", ask.id), excerpt(joined(pairs), 400)});
  }
  page.table(table);
}

void StudyReport::write_history(Page& page) const {
  page.heading("Over time");
  if (asks_per_stretch_ > 1) {
    page.paragraph(fmt::format(
        "Each line is the mean of {} asks at a time, with a band of one standard deviation.",
        asks_per_stretch_));
  }
  page.chart({definition_.maximizes() ? "Reward" : "Loss",
              "ask",
              "",
              {series_of(tracks_[0], asks_per_stretch_, "told")}});
  for (std::size_t i = 0; i + 1 < tracks_.size(); ++i) {
    const Series recommended = level_line(
        "recommended", height_of(definition_.options.parameters, i, status_.recommendation[i]), 0,
        static_cast<double>(status_.asked), 1);
    page.chart({.title = name_of(definition_.options.parameters, i),
                .x_label = "ask",
                .y_label = choices_label(definition_.options.parameters, i),
                .series = {series_of(tracks_[i + 1], asks_per_stretch_, "asked"), recommended},
                .small = true});
  }
}

}  // namespace rotund
