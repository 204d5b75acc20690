#include "tuning/tuners/hybrid/model_search.hpp"

#include <algorithm>

namespace rotund::hybrid {
namespace {

constexpr double kMostOpen = 48;  // beyond these, the model has nothing more to say
constexpr std::uint64_t kLongWay = 1500;
constexpr double kNarrowestInNoise = 0.015;
constexpr std::size_t kReceiptSize = 6;

double free_axes(const Space& space) {
  return static_cast<double>(std::ranges::count_if(
      space.axes(), [](const Axis& axis) { return axis.kind() != Axis::Kind::kFixed; }));
}

}  // namespace

double time_to_explore(const Outlook& outlook) {
  if (!outlook.left) return 1;
  const auto left = static_cast<double>(*outlook.left - 1);
  return std::min(1.0, 4 * left / (left + 1 + static_cast<double>(outlook.spent)));
}

ModelSearch::ModelSearch(const Space& space, const std::vector<Limit>& limits, const Random& random)
    : space_(space),
      axes_(free_axes(space)),
      has_numbers_(std::ranges::any_of(space.axes(), &Axis::numeric)),
      readings_(space, limits),
      random_(random),
      wide_(1 + limits.size(), Beliefs(space)),
      close_(wide_),
      centre_(space.size()),
      trust_(axes_) {
  space.encode(space.start(), centre_);
  start_ = centre_;
}

void ModelSearch::propose(const Outlook& outlook, ConstSpan repeat, const std::vector<bool>& idle,
                          Span settings, Receipt& receipt) {
  const Survey survey(readings_);
  // With noise and a long way to go, the model should only give the probes a safe start.
  const bool wary = outlook.tolerance > 0;
  trust_.steer(wary || outlook.aim == Aim::kLive || (!survey.quiet() && outlook.left > kLongWay),
               wary);
  StepNote note;
  if (repeat.empty()) {
    const Candidate next = choose(outlook, survey, note);
    std::ranges::copy(
        note.step == Step::kClose ? space_.returned(next.settings, idle) : next.settings,
        settings.begin());
  } else {
    std::ranges::copy(repeat, settings.begin());
  }
  receipt.insert(receipt.end(), {readings_.open(settings), static_cast<double>(note.step),
                                 note.reference, note.allowance, note.noise, note.length});
}

Candidate ModelSearch::choose(const Outlook& outlook, const Survey& survey, StepNote& note) {
  if (readings_.count() == 0) return {space_.start(), start_};
  if (const ConstSpan doubted = readings_.unfairly_failed(); !doubted.empty())
    return {{doubted.begin(), doubted.end()}};
  if (needs_blind_steps(survey)) return blind_step(survey);
  if (!trust_.can_risk_a_failure()) {
    note.step = Step::kSafe;
    return safe_step(survey);
  }
  if (needs_the_start_again(survey)) return candidate_at(survey.sites().front());
  std::optional<Candidate> next;
  if (survey.quiet()) next = stay_close(outlook, survey, note);
  if (!next) next = wide_step(outlook, survey, note);
  if (next) return *next;
  note = {};
  return trust_.thrifty() && survey.open() == 0 ? candidate_at(*survey.ranked().front())
                                                : blind_step(survey);
}

bool ModelSearch::needs_blind_steps(const Survey& survey) const {
  if (survey.ranked().empty() || survey.open() > kMostOpen) return true;
  const double wanted = trust_.thrifty() ? 3 : std::min(axes_ + 1, 5.0);
  // A space may have too few settings that work.
  return static_cast<double>(survey.ranked().size()) < wanted && readings_.closed() < 4 * wanted;
}

/// A few repeats keep the model from taking noise for shape.
bool ModelSearch::needs_the_start_again(const Survey& survey) const {
  const Site& first = survey.sites().front();
  return !survey.quiet() && survey.open() == 0 &&
         survey.repeats() < std::min(3.0, readings_.closed() / 8) && !first.losses.empty() &&
         first.legal;
}

/// A close step, or the best settings again where no step is worth its cost. Nothing if it is the
/// turn of a wide step.
std::optional<Candidate> ModelSearch::stay_close(const Outlook& outlook, const Survey& survey,
                                                 StepNote& note) {
  const bool thrifty = trust_.thrifty(), paying = trust_.close_steps_pay();
  double wide_chance = thrifty ? trust_.wide_chance() : 1;
  if (has_numbers_) wide_chance = trust_.wide_chance() * time_to_explore(outlook);
  if (random_.uniform() <= wide_chance) return std::nullopt;
  std::optional<Candidate> next;
  if (has_numbers_ && (paying || !thrifty || trust_.close_radius() > 1e-4))
    next = close_step(outlook, survey, note);
  const bool worthwhile = next && (paying || note.length <= 2 * trust_.close_radius());
  if (worthwhile || !thrifty || survey.open() > 0) return next;
  note = {};
  return candidate_at(*survey.ranked().front());
}

void ModelSearch::observe(const Trial& trial, ConstSpan receipt, double loss) {
  const bool breaks =
      trial.result != nullptr && breach_of(readings_.limits(), trial.result->guards) > 0;
  const bool had_kept =
      std::exchange(kept_guards_, kept_guards_ || (trial.result != nullptr && !breaks));
  Archive::require(receipt.empty() || receipt.size() == kReceiptSize);
  readings_.close(receipt.empty() ? std::nullopt : std::optional(receipt[0]), trial, loss);
  if (readings_.pardon()) return void(trust_ = Trust(axes_));
  if (receipt.empty()) return;
  const StepNote note{static_cast<Step>(stored_index(receipt[1], 4)), receipt[2], receipt[3],
                      receipt[4], receipt[5]};
  // Until the guards are kept the loss says nothing of a step, and a gain that breaks one is none.
  if (!had_kept && !readings_.limits().empty()) {
    loss = note.reference;
  } else if (breaks && note.noise == 0) {
    loss = std::max(loss, std::nextafter(note.reference, HUGE_VAL));
  }
  trust_.judge(note, trial.fate, loss);
}

double ModelSearch::noise_share() const { return std::exp(wide_[0].shapes[wide_[0].warp].back()); }

void ModelSearch::forget(std::int64_t id) {
  readings_.forget(id);
  std::ranges::fill(wide_, Beliefs(space_));
  close_ = wide_;
}

std::optional<ModelSearch::Estimate> ModelSearch::recommend() const {
  const Survey survey(readings_);
  if (survey.ranked().empty()) return std::nullopt;
  std::vector<Beliefs> beliefs = wide_;
  Models models = wide_models(survey, beliefs);
  Candidate centre = find_centre(survey, models);
  const Surface& surface = models.loss.surface();
  std::vector<Conviction> all = convictions(models.loss, centre.point);
  const Conviction whole = all.back();
  all.pop_back();
  return Estimate{std::move(centre.settings), models.loss.loss_of(surface.mean(centre.point)),
                  surface.noise_variance(), whole, std::move(all)};
}

Vector ModelSearch::returns(ConstSpan settings) const {
  const Survey survey(readings_);
  Vector shares(start_.size(), HUGE_VAL), point(start_.size());
  if (survey.ranked().empty()) return shares;
  std::vector<Beliefs> beliefs = wide_;
  const Models models = wide_models(survey, beliefs);
  const auto loss_at = [&](ConstSpan place) {
    return models.loss.loss_of(models.loss.surface().mean(place));
  };
  space_.encode(settings, point);
  const double level = loss_at(point), gain = std::abs(survey.first_loss() - level);
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double own = std::exchange(point[i], start_[i]);
    shares[i] = std::abs(loss_at(point) - level) / gain;
    point[i] = own;
  }
  return shares;
}

std::optional<Handover> ModelSearch::hand_over(const Outlook& outlook) {
  const Survey survey(readings_);
  if (survey.ranked().empty()) return std::nullopt;
  Models models = wide_models(survey, wide_);
  Handover handover{find_centre(survey, models)};
  LossModel& model = models.loss;
  Surface& surface = model.surface();
  surface.set_base(handover.centre.point);
  const double level = surface.mean(handover.centre.point), results = readings_.closed();
  handover.noise =
      model.loss_of(level + std::sqrt(surface.noise_variance())) - model.loss_of(level);
  handover.start_loss = model.loss_of(surface.mean(start_));
  handover.lost_by_chance = trust_.chance_of_failure();
  const bool live = outlook.aim == Aim::kLive;
  // Probes may cost a share of the noise or, without any, of what has been gained.
  if (!survey.quiet()) {
    handover.results = results;
    const double cost = handover.noise * (live ? 0.3 / std::sqrt(results) : 0.3);
    measure(space_, model, models.guards, std::max(cost, outlook.tolerance / axes_),
            (live ? 0.08 : 0.1) * daring(outlook.tolerance, handover.noise), handover);
    // Probes soon feel that they are too wide, but noise hides that they are too narrow.
    for (double& width : handover.widths) width = std::max(width, kNarrowestInNoise);
  } else if (live) {
    const double gain = survey.first_loss() - survey.ranked().front()->mean();
    measure(space_, model, models.guards, gain * 0.1 / axes_,
            std::min(trust_.close_radius() * 0.3, 0.03), handover);
  } else {
    measure(space_, model, models.guards, HUGE_VAL, 0.1, handover);
  }
  // The model knows nothing of what lies beyond its own steps, and a first probe there may cost
  // much.
  for (double& width : handover.widths)
    width = outlook.tolerance > 0 ? std::min(width, trust_.wide_radius()) : width;
  readings_.clear();
  return handover;
}

void ModelSearch::archive(Archive& archive) {
  archive(readings_, random_, wide_, close_, kept_guards_, centre_, trust_);
}

}  // namespace rotund::hybrid
