#include "tuning/tuners/hybrid/hybrid.hpp"

#include <algorithm>

#include "tuning/tuners/hybrid/model_search.hpp"
#include "tuning/tuners/hybrid/probe_search.hpp"
#include "tuning/tuners/hybrid/record.hpp"
#include "tuning/tuners/hybrid/tidier.hpp"

namespace rotund {
namespace {

constexpr double kMaxLoss = 1e300;          // leaves room for differences
constexpr std::size_t kMostModelled = 100;  // parameters; with more, the probes start at once
constexpr double kModelledResults = 300;    // beyond these, the model adds little to the probes

/// The first number of a receipt.
enum Source : std::uint8_t { kModel, kProbes, kRepeat };

class Hybrid final : public Tuner {
 public:
  Hybrid(const Space& space, const StudyOptions& options, const Random& random)
      : space_(space),
        sign_(options.maximize.value_or(false) ? -1 : 1),
        limits_(limits_of(options)),
        record_(space, limits_),
        tidier_(space),
        model_(space, limits_, random.branch(0)),
        probes_(space, limits_, random.branch(1)) {}

  bool propose(const Outlook& outlook, Span settings, Receipt& receipt,
               Random& /*rounding*/) override {
    if (!probing_ && is_time_to_probe(outlook)) start_probing(outlook);
    const ConstSpan repeat =
        !probing_ || probes_.between_groups() ? take_repeat(outlook) : ConstSpan();
    if (!probing_) {
      receipt = {kModel};
      model_.propose(outlook, repeat, tidier_.idle(), settings, receipt);
      modelled_ += 1;
    } else if (repeat.empty()) {
      receipt = {kProbes};
      probes_.propose(outlook, settings, receipt);
      if (record_.exact() && tidier_.knows_any())
        std::ranges::copy(space_.returned(settings, tidier_.idle()), settings.begin());
    } else {
      receipt = {kRepeat};
      std::ranges::copy(repeat, settings.begin());
    }
    return true;
  }

  void observe(const History& history, const Trial& trial) override {
    Archive::require(trial.settings.size() == space_.size() &&
                     (trial.receipt == nullptr || !trial.receipt->empty()));
    const ConstSpan receipt =
        trial.receipt != nullptr ? ConstSpan(*trial.receipt).subspan(1) : ConstSpan();
    if (trial.fate == Fate::kTold) record_.observe(trial, loss_of(trial), trial.receipt != nullptr);
    tidier_.observe(trial, loss_of(trial),
                    trial.result != nullptr && breach_of(limits_, trial.result->guards) == 0);
    if (!probing_ && trial.result != nullptr && trial.worker != kNoWorker)
      model_.shift(trial.worker, trial.result->offset, sign_);
    if (!probing_) return model_.observe(trial, receipt, loss_of(trial));
    if (trial.receipt != nullptr && trial.receipt->front() == static_cast<double>(kProbes))
      probes_.observe(history, trial, receipt,
                      [this](const Trial& member) { return loss_of(member); });
  }

  void forget(std::int64_t id) override {
    record_.forget(id);
    model_.forget(id);
    probes_.forget_guards();
  }

  void inherit(ConstSpan settings, std::int64_t results) override {
    if (static_cast<double>(results) < kModelledResults) return;
    inherited_.assign(settings.begin(), settings.end());
    Vector point(space_.size());
    space_.encode(settings, point);
    if (space_.fault_of(settings)) space_.decode(point, space_.start(), inherited_);
    inherited_results_ = static_cast<double>(results);
    convictions_.assign(space_.size(), {});
    for (std::size_t i = 0; i < space_.size(); ++i) {
      if (space_.is_moved(inherited_, i)) conviction_ = convictions_[i] = Conviction::certain();
    }
  }

  Advice recommend() override {
    Advice advice{space_.start()};
    const hybrid::Record::Entry* best = record_.best();
    bool believes_best = best != nullptr && !record_.noisy();
    if (probing_) {
      advice = {probes_.recommend(), {}, probes_.recent_loss()};
    } else if (auto estimate = record_.exact() ? std::nullopt : model_.recommend()) {
      advice = {std::move(estimate->settings),
                {},
                estimate->loss,
                estimate->conviction,
                std::move(estimate->convictions)};
      believes_best =
          believes_best && (model_.readings().closed() < 30 || estimate->noise_share < 0.1);
    }
    if (!inherited_.empty() && !believes_best) advice = {inherited_};
    if (probing_ || !inherited_.empty()) {
      advice.conviction = conviction_;
      advice.convictions = convictions_;
    }
    if (believes_best)
      advice = {best->settings,
                {},
                best->loss,
                Conviction::certain(),
                std::vector(space_.size(), Conviction::certain()),
                tidier_.idle()};
    if (advice.expected_loss) *advice.expected_loss *= sign_;
    advice.reach = space_.reach(advice.settings);
    return advice;
  }

  bool exact() const override { return record_.surely_exact(); }
  bool quick() const override { return probing_; }

  void archive(Archive& archive) override {
    archive(probing_, modelled_, inherited_results_, record_, tidier_, conviction_);
    archive.resizable(convictions_);
    Archive::require(convictions_.empty() || convictions_.size() == space_.size());
    archive.resizable(inherited_);
    Archive::require(inherited_.empty() || inherited_.size() == space_.size());
    probing_ ? archive(probes_) : archive(model_);
  }

 private:
  double loss_of(const Trial& trial) const {
    return trial.result != nullptr ? sign_ * std::clamp(trial.result->loss, -kMaxLoss, kMaxLoss)
                                   : std::nan("");
  }

  ConstSpan take_repeat(const Outlook& outlook) {
    const ConstSpan repeat = record_.take_repeat();
    if (!repeat.empty() || !record_.exact() || record_.best() == nullptr) return repeat;
    const auto returns = [this](ConstSpan settings) { return model_.returns(settings); };
    return tidier_.propose(
        outlook, *record_.best(),
        probing_ || space_.size() > kMostModelled ? hybrid::Tidier::Returns() : returns);
  }

  bool is_time_to_probe(const Outlook& outlook) const {
    if (space_.size() > kMostModelled) return modelled_ > 0;
    if (!inherited_.empty() && record_.noisy()) return true;
    // A short rest of the budget is better spent on the model.
    if (outlook.left && *outlook.left < (record_.noisy() ? 120U : 250U)) return false;
    // The more noise hides the shape, the sooner the model has told all that it can.
    const double enough = record_.noisy()
                              ? std::clamp(50 / std::sqrt(model_.noise_share()), 60.0, 250.0)
                              : kModelledResults;
    return std::min(modelled_, model_.readings().closed()) >= enough;
  }

  void start_probing(const Outlook& outlook) {
    std::optional<hybrid::Handover> handover;
    if (space_.size() <= kMostModelled) {
      if (const auto estimate = convictions_.empty() ? model_.recommend() : std::nullopt) {
        conviction_ = estimate->conviction;
        convictions_ = estimate->convictions;
      }
      handover = model_.hand_over(outlook);
      if (!handover) return;
    } else {
      handover = {{record_.best() != nullptr ? record_.best()->settings : space_.start(),
                   Vector(space_.size())},
                  Vector(space_.size(), outlook.aim == Aim::kLive ? 0.02 : 0.05)};
    }
    if (!inherited_.empty() && !record_.exact()) {
      handover->centre.settings = inherited_;
      handover->results = inherited_results_;
    }
    space_.encode(handover->centre.settings, handover->centre.point);
    probes_.begin(*handover);
    inherited_.clear();
    probing_ = true;
  }

  const Space& space_;
  double sign_;
  std::vector<Limit> limits_;
  hybrid::Record record_;
  hybrid::Tidier tidier_;
  hybrid::ModelSearch model_;
  hybrid::ProbeSearch probes_;
  bool probing_ = false;
  double modelled_ = 0;
  /// What an earlier tuner recommended after so many results that the model cannot better it.
  Vector inherited_;
  double inherited_results_ = 0;
  /// As in `Advice`, of the centre from which the probes start.
  Conviction conviction_;
  std::vector<Conviction> convictions_;
};

}  // namespace

TunerPtr make_hybrid(const Space& space, const StudyOptions& options) {
  return std::make_unique<Hybrid>(space, options, Random(options.seed.value_or(0)));
}

}  // namespace rotund
