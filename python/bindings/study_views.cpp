#include "study_views.hpp"

#include <cmath>

#include "convert.hpp"
#include "tuning/backend.hpp"
#include "tuning/study_wording.hpp"

namespace rotund::python {
namespace {

nb::dict fields_of(const Trend& trend) {
  nb::dict fields;
  fields["verdict"] = name_of(trend.verdict);
  fields["early_count"] = trend.early_count;
  fields["early_mean"] = trend.early_mean;
  fields["recent_count"] = trend.recent_count;
  fields["recent_mean"] = trend.recent_mean;
  fields["stderr"] = trend.standard_error;
  return fields;
}

nb::dict fields_of(const Gain& gain) {
  nb::dict fields;
  fields["gain"] = gain.gain;
  fields["low"] = gain.low;
  fields["high"] = gain.high;
  fields["results"] = gain.results;
  fields["today"] = gain.today;
  fields["outlier"] = gain.outlier;
  return fields;
}

nb::dict fields_of(const Verdict& verdict, AskMaker& maker) {
  nb::dict fields = fields_of(static_cast<const Gain&>(verdict));
  fields["state"] = name_of(verdict.state);
  fields["action"] = new_array(verdict.action);
  fields["parameters"] = verdict.space ? maker.named(verdict.space, verdict.action) : nb::dict();
  fields["broken_guards"] = nb::tuple(new_list(verdict.broken_guards));
  fields["missing"] = verdict.missing;
  fields["missing_today"] = verdict.missing_today;
  nb::dict guards;
  for (const auto& [name, mean] : verdict.guards) guards[new_str(name)] = mean;
  fields["guards"] = guards;
  fields["outdated"] = verdict.outdated;
  return fields;
}

nb::dict fields_of(const std::vector<GuardStatus>& guards) {
  nb::dict all;
  for (const GuardStatus& guard : guards) {
    nb::dict fields;
    fields["min"] = guard.min;
    fields["max"] = guard.max;
    fields["mean"] = guard.mean;
    fields["today"] = guard.today;
    fields["broken_today"] = guard.broken_today;
    all[new_str(guard.name)] = fields;
  }
  return all;
}

}  // namespace

nb::dict fields_of(const StudyStatus& status, AskMaker& maker) {
  nb::dict fields;
  fields["asked"] = status.asked;
  fields["told"] = status.told;
  fields["pending"] = status.pending;
  fields["abandoned"] = status.abandoned;
  fields["expired"] = status.expired;
  fields["recommendation"] = new_array(status.recommendation);
  fields["parameters"] = maker.named(status.space, status.recommendation);
  fields["failed"] = status.failed;
  fields["expected_loss"] = status.expected_loss;
  fields["best_seen"] = nb::none();
  if (const auto& best = status.best_seen) {
    nb::dict seen;
    seen["id"] = best->id;
    seen["action"] = new_array(best->action);
    seen["parameters"] = maker.named(best->action.empty() ? nullptr : best->space, best->action);
    seen["loss"] = best->loss;
    fields["best_seen"] = seen;
  }
  fields["trend"] = status.trend ? nb::object(fields_of(*status.trend)) : nb::none();
  fields["reach"] = status.reach;
  fields["at_edge"] = status.at_edge;
  fields["at_bounds"] = nb::tuple(new_list(status.at_bounds));
  fields["so_far"] = status.so_far ? nb::object(fields_of(*status.so_far)) : nb::none();
  fields["verdict"] = fields_of(status.verdict, maker);
  fields["tuned_share"] = status.tuned_share;
  fields["guards"] = fields_of(status.guards);
  fields["matter"] = nb::tuple(new_list(status.matter));
  fields["idle"] = nb::tuple(new_list(status.idle));
  fields["widen"] = nb::tuple(new_list(status.widen));
  fields["new_workers"] = status.new_workers;
  fields["paused"] = status.paused;
  fields["_verdicts"] = nb::tuple(new_list(study_verdicts(status)));
  return fields;
}

HistoryTable::HistoryTable(Study& study) {
  std::optional<HistoryColumns> columns;
  const auto begin = [&](const HistoryColumns& given) {
    const std::vector<std::string>& all = columns.emplace(given).names();
    names_.assign(all.begin() + HistoryColumns::kOwn, all.end());
    settings_.resize(names_.size());
  };
  internals(study).history(begin, [&](const PastAsk& ask) {
    ids_.push_back(static_cast<double>(ask.id));
    fates_.push_back(ask.fate);
    losses_.push_back(ask.loss.value_or(std::nan("")));
    explores_.push_back(ask.explore ? 1 : 0);
    times_.push_back(ask.asked_at);
    const auto& values = columns->values(ask);
    for (std::size_t k = 0; k < values.size(); ++k) settings_[k].push_back(values[k]);
  });
}

nb::dict HistoryTable::fields() const {
  nb::list states;
  for (const Fate fate : fates_) states.append(name_of(fate));
  nb::dict fields;
  fields["id"] = new_array(ids_);
  fields["state"] = states;
  fields["loss"] = new_array(losses_);
  fields["explore"] = new_array(explores_);
  fields["asked_at"] = new_array(times_);
  nb::dict settings;
  for (std::size_t k = 0; k < names_.size(); ++k) {
    nb::list column;
    for (const auto& value : settings_[k]) column.append(value ? object_of(*value) : nb::none());
    settings[new_str(names_[k])] = column;
  }
  fields["settings"] = settings;
  return fields;
}

}  // namespace rotund::python
