// What a study says of itself.
#include "tuning/engine/engine.hpp"

namespace rotund {

std::unique_ptr<Influence> new_influence(const Edition& edition) {
  const Space* space = edition.space.get();
  if (space == nullptr || space->size() > 10 * Influence::kMostTerms ||
      Terms(*space).size() > Influence::kMostTerms)
    return nullptr;
  return std::make_unique<Influence>(*space, edition.definition.options);
}

PastAsk StudyEngine::past_ask(const Trial& trial) const {
  check_size(trial);
  PastAsk ask{trial.id,
              trial.fate,
              trial.explore,
              trial.asked_at,
              trial.result != nullptr ? std::optional(trial.result->loss) : std::nullopt,
              trial.origin,
              Vector(trial.settings.begin(), trial.settings.end()),
              parameters_of(trial.id)};
  if (!safety_) return ask;
  ask.worker = safety_->workers().name(trial.worker);
  const std::vector<Guard>& guards = definitions_[edition_of(trial.id)].guards();
  const ConstSpan values = trial.result != nullptr ? trial.result->guards : ConstSpan();
  for (std::size_t k = 0; k < std::min(guards.size(), values.size()); ++k) {
    if (!std::isnan(values[k])) ask.guards.emplace_back(guards[k].name, values[k]);
  }
  return ask;
}

std::vector<PastAsk> StudyEngine::past_asks(std::int64_t first, std::int64_t count) {
  const std::int64_t end = std::min(first + count, asked_);
  first = std::max(first, store_.first_kept());
  std::vector<PastAsk> asks;
  if (first >= end) return asks;
  store_.visit(first, end - first, [&](const Trial& trial) { asks.push_back(past_ask(trial)); });
  Archive::require(std::ssize(asks) == end - first);
  return asks;
}

Verdict StudyEngine::verdict() const {
  if (!safety_ || safety_->confirmation().state() == Verdict::State::kNone) return {};
  const std::size_t edition = safety_->confirmation().plan().edition;
  Verdict verdict = safety_->confirmation().verdict(definitions_[edition].guards());
  verdict.space = spaces_[edition];
  verdict.outdated = !same_space(definitions_[edition].options, definition().options);
  return verdict;
}

Counsel StudyEngine::counsel() {
  using enum Verdict::State;
  Counsel all{edition_.tuner->recommend()};
  const Verdict latest = verdict();
  const bool own = latest.state != kNone && !latest.outdated &&
                   safety_->confirmation().plan().recommended &&
                   latest.action.size() == dimension();
  const bool compares = definition().control() > 0,
             today_will_do = !safety_ || safety_->today_will_do();
  if ((own && latest.state == kBetter) || (compares && safety_->so_far().gain().low > 0))
    all.advice.conviction = Conviction::certain();
  if (safety_ && all.advice.expected_loss)
    *all.advice.expected_loss += safety_->workers().mean_offset() + safety_->drift();
  if (influence_)
    all = weigh_advice(std::move(all.advice), *influence_, compares || aim_ == Aim::kLive,
                       today_will_do);
  if (!own) return all;

  // Settings that were shown to be worse stay refuted until the tuner has had time to move on.
  const std::int64_t decided = safety_->confirmation().comparison().cursor();
  const bool current = safety_->confirmation().plan().edition + 1 == definitions_.size();
  const bool refuted =
      latest.state == kWorse && today_will_do && current &&
      (asked_ < decided + decided / 4 + 20 || same(all.advice.settings, latest.action));
  if (latest.state != kRunning && !refuted) return all;
  Vector settings = refuted ? edition_.today() : latest.action;
  if (!same(settings, all.advice.settings)) all = {{}, all.matter};
  all.advice.reach =
      edition_.space ? edition_.space->reach(settings) : edition_.set->gauge(settings);
  all.advice.settings = std::move(settings);
  return all;
}

StudyStatus StudyEngine::status() {
  auto [advice, matter, idle, widen] = counsel();
  StudyStatus status{.asked = asked_,
                     .told = told_,
                     .pending = asked_ - told_ - abandoned_ - expired_ - failed_,
                     .abandoned = abandoned_,
                     .expired = expired_,
                     .recommendation = std::move(advice.settings),
                     .trend = trend_.trend(definition().maximizes()),
                     .reach = advice.reach,
                     .at_edge = advice.reach.value_or(0) >= kEdgeReach,
                     .failed = failed_,
                     .expected_loss = advice.expected_loss,
                     .learner = definition().options.learner,
                     .space = spaces_.back(),
                     .verdict = verdict(),
                     .matter = std::move(matter),
                     .idle = std::move(idle),
                     .widen = std::move(widen)};
  if (edition_.space) status.at_bounds = edition_.space->at_bounds(status.recommendation);
  if (const Best& seen = best(); seen.id >= 0) {
    const Result result{seen.loss};
    status.best_seen = past_ask({seen.id, Fate::kTold, seen.origin, seen.explore, kNoWorker,
                                 seen.asked_at, seen.settings, nullptr, &result});
  }
  if (!safety_) return status;
  if (definition().control() > 0) status.so_far = safety_->so_far().gain();
  status.paused = paused();
  status.tuned_share = paused() ? 0 : safety_->tuned_share();
  status.guards = safety_->guards(definition().guards(), edition_.tuner->exact());
  status.new_workers = static_cast<std::int64_t>(safety_->workers().strangers());
  return status;
}

}  // namespace rotund
