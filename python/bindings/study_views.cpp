#include "study_views.hpp"

#include <cmath>

#include "convert.hpp"
#include "tuning/open_study.hpp"
#include "tuning/study_report.hpp"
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

}  // namespace

nb::dict fields_of(const StudyStatus& status, const AskMaker& maker) {
  nb::dict fields;
  fields["asked"] = status.asked;
  fields["told"] = status.told;
  fields["pending"] = status.pending;
  fields["abandoned"] = status.abandoned;
  fields["expired"] = status.expired;
  fields["recommendation"] = new_array(status.recommendation);
  fields["parameters"] = maker.named(status.recommendation);
  fields["trend"] = status.trend ? nb::object(fields_of(*status.trend)) : nb::none();
  fields["reach"] = status.reach;
  fields["at_edge"] = status.at_edge;
  fields["at_bounds"] = nb::tuple(new_list(status.at_bounds));
  fields["_verdicts"] = nb::tuple(new_list(study_verdicts(status)));
  return fields;
}

HistoryColumns::HistoryColumns(Study& study)
    : names_(history_columns(internals(study).definition())) {
  study.history([this](const PastAsk& ask) {
    ids_.push_back(static_cast<double>(ask.id));
    fates_.push_back(ask.fate);
    losses_.push_back(ask.loss.value_or(std::nan("")));
    explores_.push_back(ask.explore ? 1 : 0);
    times_.push_back(ask.asked_at);
    actions_.insert(actions_.end(), ask.action.begin(), ask.action.end());
  });
}

nb::dict HistoryColumns::fields() const {
  nb::list states;
  for (const Fate fate : fates_) states.append(name_of(fate));
  nb::dict fields;
  fields["names"] = new_list(names_);
  fields["id"] = new_array(ids_);
  fields["state"] = states;
  fields["loss"] = new_array(losses_);
  fields["explore"] = new_array(explores_);
  fields["asked_at"] = new_array(times_);
  fields["actions"] = new_array(actions_);
  return fields;
}

}  // namespace rotund::python
