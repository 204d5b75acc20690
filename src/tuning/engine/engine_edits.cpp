#include <cmath>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/engine/engine.hpp"

namespace rotund {
namespace {

/// The latest trials that a new tuner sees, besides the best one and the old recommendation.
constexpr std::int64_t kReplayed = 2000;

void check_finite(double loss) {
  if (!std::isfinite(loss)) refuse("the loss must be a finite number, not {}", loss);
}

}  // namespace

void StudyEngine::add(std::span<const Measurement> measurements) {
  const ConstSpan unknown;
  std::vector<Vector> all, guards;
  all.reserve(measurements.size());
  for (const Measurement& measurement : measurements) {
    check_finite(measurement.loss.value_or(0));
    all.push_back(space().settings_of(measurement.parameters, false));
    guards.push_back(guards_of(asked_, measurement.guards, &unknown));
  }
  upgrade();
  const Receipt none;
  for (std::size_t k = 0; k < all.size(); ++k) {
    Trial trial{.id = asked_++,
                .origin = Origin::kAdded,
                .asked_at = clock_(),
                .settings = all[k],
                .receipt = &none};
    store_.add(trial);
    const std::optional<double> loss = measurements[k].loss;
    const Result result{loss.value_or(0), guards[k]};
    close(trial, loss ? Fate::kTold : Fate::kFailed, loss ? &result : nullptr);
  }
}

void StudyEngine::enqueue(const NamedValues& values) {
  Vector settings = space().settings_of(values, true);
  if (enqueued_.size() >= limits::kEnqueued)
    refuse("{} settings are enqueued, which is the limit; ask for some first",
           readable(limits::kEnqueued));
  upgrade();
  enqueued_.push_back(std::move(settings));
}

void StudyEngine::teach_stored(Edition& edition, Trial trial, Influence* influence) const {
  Result shown;
  if (trial.result != nullptr) trial.result = &(shown = as_shown(trial));
  teach(edition, trial, influence);
}

void StudyEngine::teach_again(Edition& edition, std::int64_t id) {
  if (id < 0) return;
  if (id >= store_.first_kept())
    return store_.visit(id, 1, [&](const Trial& trial) { teach_stored(edition, trial); });
  if (id != best().id) return;
  const Result result{best().loss};
  teach(edition, {.id = id, .fate = Fate::kTold, .settings = best().settings, .result = &result});
}

void StudyEngine::correct(std::int64_t id, double loss, const GuardValues& guards) {
  check_finite(loss);
  const Trial trial = known_trial(id);
  if (trial.fate != Fate::kTold) refuse(ErrorCode::kConflict, "ask {} has no loss to correct", id);
  const Vector values = guards_of(id, guards, &trial.result->guards);
  const Result result{loss, values, trial.result->offset, trial.result->drift};
  check_loss(trial, loss);
  store_.close(id, Fate::kTold, &result);
  if (safety_) safety_->recount(trials());
  // Subtracting a wild value would leave its rounding error behind.
  trend_ = {};
  store_.visit_losses([&](std::int64_t told, double value) { trend_.add(told, value); });
  const Best before = best_.value_or(Best());
  best_.reset();
  if (best().id == before.id && best().settings.empty()) best_->settings = before.settings;
  for (const std::int64_t changed : {id, best().id}) {
    edition_.tuner->forget(changed);
    teach_again(edition_, changed);
  }
}

void StudyEngine::change(Edition next) {
  if (paused()) next.require_today("a paused study");
  next.definition.first_id = asked_;
  std::deque<Vector> still_enqueued;
  std::unique_ptr<Influence> influence = new_influence(next);
  if (next.space) {
    const std::int64_t first = std::max(store_.first_kept(), asked_ - kReplayed);
    if (best().id < first) teach_again(next, best().id);
    store_.visit(first, kReplayed, [&](const Trial& trial) {
      if (trial.fate != Fate::kOpen) teach_stored(next, trial, influence.get());
    });
    const Counsel earlier = counsel();
    const auto advised = next.space->carried_over(spaces_.back(), earlier.advice.settings);
    if (influence) influence->inherit(earlier.matter);
    if (advised) next.tuner->inherit(*advised, told_);
    for (const Vector& settings : enqueued_) {
      const std::optional<Vector> carried = next.space->carried_over(spaces_.back(), settings);
      if (carried && !next.space->fault_of(*carried)) still_enqueued.push_back(*carried);
    }
  }
  const StudyOptions& after = next.definition.options;
  upgrade();
  if (safety_ || next.definition.control() > 0 || after.guards)
    start_safety().change(after, asked_, same_space(definition().options, after));
  store_.redefine(next.definition);
  unsure_of_edition_ = true;
  std::vector<Definition> all = definitions_;
  all.push_back(next.definition);
  enqueued_ = std::move(still_enqueued);
  influence_ = std::move(influence);
  adopt(std::move(all), std::move(next));
  aim_ = outlook().aim;
}

}  // namespace rotund
