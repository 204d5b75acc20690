// Where the engine meets `Safety`: controls, workers, guards and confirmations.
#include <algorithm>

#include "core/arguments.hpp"
#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/engine/engine.hpp"

namespace rotund {
namespace {

constexpr std::int64_t kUsualLimit = 4000;

std::int64_t usual_reserve(std::int64_t budget, bool exact) {
  if (exact) return budget >= 20 ? Confirmation::kExactAsks : 0;
  if (budget < 30) return 0;
  const std::int64_t least = budget < 50 ? Confirmation::kFewestAsks : Confirmation::kAmpleAsks;
  return std::clamp(budget / 4, least, kUsualLimit);
}

}  // namespace

Safety& StudyEngine::start_safety() {
  upgrade();
  if (!safety_) safety_ = std::make_unique<Safety>(definition().options, asked_);
  return *safety_;
}

Trials StudyEngine::trials() {
  return {asked_, [this](std::int64_t id) { return store_.glance(id); }};
}

[[gnu::noinline]] std::int32_t StudyEngine::enrol(std::string_view worker) {
  if (worker.size() > limits::kNameBytes)
    refuse("a worker's name is past the limit of {} bytes", limits::kNameBytes);
  return start_safety().workers().number_of(std::string(worker));
}

[[gnu::noinline]] Safety::Deal StudyEngine::deal_ask(const Outlook& outlook, std::int32_t worker,
                                                     Vector& settings) {
  if (paused()) {
    settings = edition_.today();
    return {Origin::kPaused};
  }
  aim_ = outlook.aim;
  if (!enqueued_.empty()) {
    settings = std::move(enqueued_.front());
    enqueued_.pop_front();
    return {Origin::kEnqueued};
  }
  Safety::Deal deal =
      safety_ ? safety_->deal(worker, *edition_.tuner) : Safety::Deal{Origin::kLearner};
  if (deal.origin == Origin::kLearner) {
    if (influence_ && place_check(outlook, settings)) deal.origin = Origin::kCheck;
  } else if (deal.origin == Origin::kConfirmNew) {
    settings = safety_->confirmation().plan().settings;
  } else {
    settings = is_control(deal.origin) ? edition_.today() : edition_.tuner->recommend().settings;
  }
  return deal;
}

bool StudyEngine::place_check(const Outlook& outlook, Vector& settings) {
  if (edition_.tuner->is_bandit() || edition_.tuner->exact() || outlook.left.value_or(10) < 10)
    return false;
  const std::optional<std::size_t> number = influence_->take_check();
  if (!number) return false;
  const std::optional<Vector> checked =
      settings_to_check(edition_.tuner->recommend(), *influence_, *number);
  if (checked) settings = *checked;
  return checked.has_value();
}

Vector StudyEngine::guards_of(std::int64_t id, const GuardValues& given,
                              const ConstSpan* known) const {
  const std::vector<Guard>& guards = definitions_[edition_of(id)].guards();
  Vector values(guards.size(), std::nan(""));
  for (const auto& [name, value] : given) {
    const auto is_named = [&](const Guard& guard) { return same_name(guard.name, name); };
    const auto place =
        static_cast<std::size_t>(std::ranges::find_if(guards, is_named) - guards.begin());
    if (place == guards.size()) {
      if (std::ranges::any_of(definition().guards(), is_named)) continue;  // it came after the ask
      refuse("'{}' is no guard of the study", excerpt(name));
    }
    if (!std::isfinite(value))
      refuse("the guard {} must be a finite number, not {}", excerpt(name), value);
    if (!std::isnan(values[place])) refuse("the guard {} is given twice", excerpt(name));
    values[place] = value;
  }
  for (std::size_t k = 0; k < guards.size(); ++k) {
    if (!std::isnan(values[k])) continue;
    if (known == nullptr)
      refuse("the result needs a value for the guard {}", excerpt(guards[k].name));
    if (k < known->size()) values[k] = (*known)[k];
  }
  return values;
}

Result StudyEngine::as_shown(const Trial& trial) const {
  const double offset = safety_ ? safety_->workers().offset(trial.worker) : 0;
  return {trial.result->loss - offset - trial.result->drift, trial.result->guards, offset};
}

// A comparison may use only what was known before the result. The tuner gets the best that is
// known.
[[gnu::noinline]] void StudyEngine::close_safely(Trial trial) {
  const bool today =
      is_control(trial.origin) || (edition_.space && same(trial.settings, edition_.space->start()));
  Result kept, shown;
  if (trial.result != nullptr) {
    kept = {trial.result->loss, trial.result->guards,
            safety_->workers().observe(trial.worker, trial.origin, trial.result->loss),
            safety_->drift()};
    trial.result = &kept;
    trial.result = &(shown = as_shown(trial));
  }
  Trial lesson = trial;
  if (trial.result != nullptr && safety_->shares_with_tuner(trial)) lesson.origin = Origin::kAdded;
  show(lesson);
  if (trial.result != nullptr) trial.result = &kept;
  store_.close(trial.id, trial.fate, trial.result);
  safety_->observe(trial, trials(), today);
}

void StudyEngine::begin_confirmation(Confirmation::Plan plan) {
  plan.first_id = asked_;
  plan.edition = definitions_.size() - 1;
  const bool equal = same(plan.settings, edition_.today());
  start_safety().confirm(std::move(plan));
  if (equal) safety_->confirmation().end_as_equal();
}

Confirmation::Plan StudyEngine::plan_for_recommendation() {
  Advice advice = counsel().advice;
  Confirmation::Plan plan{std::move(advice.settings)};
  if (edition_.tuner->exact() && (!safety_ || safety_->drift() == 0))
    plan.exact_loss = edition_.tuner->recommend().expected_loss;
  return plan;
}

void StudyEngine::confirm(const ConfirmOptions& options) {
  check_count("limit", options.limit.value_or(1), 1, limits::kRounds);
  Range::above(0).check("precision", options.precision.value_or(1));
  edition_.require_today("a confirmation");
  const bool given = !options.parameters.empty();
  Confirmation::Plan plan =
      given ? Confirmation::Plan{.settings = space().settings_of(options.parameters, true),
                                 .recommended = false}
            : plan_for_recommendation();
  if (safety_ && safety_->confirmation().running()) {
    Confirmation& running = safety_->confirmation();
    if (given && !same(plan.settings, running.plan().settings))
      refuse(ErrorCode::kConflict,
             "other settings are being confirmed; end that first, by confirming with a limit of 1");
    return running.replan(options.limit.value_or(running.plan().limit),
                          options.precision.value_or(running.plan().precision), safety_->limits());
  }
  plan.limit = options.limit.value_or(kUsualLimit);
  plan.precision = options.precision.value_or(0);
  begin_confirmation(std::move(plan));
}

void StudyEngine::pause(bool paused) {
  if (paused) edition_.require_today("a pause");
  if (paused || safety_) start_safety().pause(paused);
}

std::int64_t StudyEngine::spare_for_confirmation(std::int64_t budget, std::int64_t left,
                                                 std::optional<std::int64_t> reserve) {
  const Confirmation* latest = safety_ ? &safety_->confirmation() : nullptr;
  if ((latest != nullptr && (latest->running() || latest->plan().budget == budget)) ||
      edition_.without_today() != nullptr)
    return left;
  const bool exact = edition_.tuner->exact();
  const std::int64_t wanted = reserve.value_or(usual_reserve(budget, exact));
  if (left > wanted) return left - wanted;
  if (left < std::min(wanted, exact ? Confirmation::kExactAsks : Confirmation::kFewestAsks))
    return left;
  Confirmation::Plan plan = plan_for_recommendation();
  plan.limit = left;
  plan.budget = budget;
  // While there is nothing to confirm, the tuner may yet find something.
  if (!same(plan.settings, edition_.today())) begin_confirmation(std::move(plan));
  return left;
}

}  // namespace rotund
