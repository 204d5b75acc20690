#include <cmath>
#include <functional>

#include "core/refuse.hpp"
#include "numeric/roots.hpp"
#include "robust/problem/reweighting.hpp"
#include "robust/problem/worst_mean.hpp"
#include "robust/samplers/sampler.hpp"
#include "robust/samplers/sum_tree.hpp"

namespace rotund::robust {
namespace {

/// Mirror ascent on the row weights, with importance-weighted losses as the gradient. It steps and
/// projects once for each eighth of the rows, in which time few rows are met twice. That costs
/// O(log rows) a loss on average.
class AscentSampler : public Sampler {
 public:
  AscentSampler(const Ambiguity& set, std::size_t rows, const Random& random)
      : weights_(rows, 1.0),
        gains_(rows),
        tree_(rows),
        random_(random),
        tail_share_(set.tail_share()) {
    tree_.assign(weights_);
  }

  Draw draw() final {
    const double share = random_.uniform();
    const std::size_t row = share < kExploration
                                ? random_.below(weights_.size())
                                : tree_.find((share - kExploration) / (1 - kExploration));
    const double odds = kExploration + (1 - kExploration) * weights_[row];
    return {row, weights_[row] / odds, 1 / odds};
  }

  void tell(const Draw& draw, double loss) final {
    told_.push_back({draw, loss});
    if (told_.size() >= std::max<std::size_t>(weights_.size() / 8, 16)) ascend();
  }

  Vector row_weights() const final { return weights_; }

 private:
  static constexpr double kExploration = 0.25;
  struct Told {
    Draw draw;
    double loss;
  };

  /// Adds `gains` to the mirror image of the weights, and projects. May overwrite `gains`.
  virtual void step(Span gains, Span weights, const Workers& workers) = 0;

  /// The loss at which the tail begins. A projection ignores a constant, and with this one taken
  /// away, a draw moves a row the way that the projection will.
  double tail_start() {
    std::ranges::sort(told_, std::greater(), &Told::loss);
    double rest = 0;
    for (const Told& told : told_) rest += tail_share_ * told.draw.receipt;
    for (const auto& [draw, loss] : told_) {
      rest -= draw.receipt;
      if (rest <= 0) return loss;
    }
    return told_.back().loss;
  }

  void ascend() {
    const auto count = static_cast<double>(told_.size());
    const double centre = tail_start();
    double mass = 0;
    double mean = 0;
    double squares = 0;
    for (const auto& [draw, loss] : told_) {
      mass += draw.receipt;
      mean += draw.receipt * (loss - centre);
      squares += draw.receipt * (loss - centre) * (loss - centre);
    }
    seen_ += count;
    const double variance = (squares - mean * mean / mass) / mass;
    variance_ += std::min(4 * count / seen_, 1.0) * (variance - variance_);
    if (variance_ > 1e-24 * centre * centre + 1e-200) {
      const double passes = seen_ / static_cast<double>(weights_.size());
      const double rate = 0.5 / std::sqrt(variance_ * (1 + passes));
      std::ranges::fill(gains_, 0.0);
      for (const auto& [draw, loss] : told_)
        gains_[draw.row] += rate * draw.receipt * (loss - centre);
      Watch unwatched;
      step(gains_, weights_, {1, &unwatched});
      scale(static_cast<double>(weights_.size()) / total(weights_), weights_, weights_);
      tree_.assign(weights_);
    }
    told_.clear();
  }

  Vector weights_, gains_;
  SumTree tree_;
  Random random_;
  std::vector<Told> told_;
  double tail_share_;
  double seen_ = 0, variance_ = 0;
};

/// The mirror map is the set's own divergence, which is Euclidean for chi2.
class MirrorSampler final : public AscentSampler {
 public:
  MirrorSampler(const Ambiguity& set, std::size_t rows, const Random& random)
      : AscentSampler(set, rows, random), projection_(set), marginals_(rows, 1.0) {
    projection_.smooth(1);
    const double heavy = std::min(1 / set.tail_share(), static_cast<double>(rows));
    reach_ = set.is_ball() ? std::sqrt(set.moment - 1) * std::sqrt(std::min(set.k - 1, 1.0))
                           : std::sqrt(heavy - 1);
  }

 private:
  void step(Span gains, Span weights, const Workers& workers) override {
    add_scaled(reach_, gains, marginals_);
    projection_.solve(marginals_, workers);
    for (double& marginal : marginals_) marginal = projection_.marginal(marginal);
    std::ranges::copy(projection_.weights(), weights.begin());
  }

  Reweighting projection_;
  Vector marginals_;
  /// About the radius of the set, in marginals.
  double reach_;
};

class Exp3Sampler final : public AscentSampler {
 public:
  Exp3Sampler(const Ambiguity& set, std::size_t rows, const Random& random)
      : AscentSampler(set, rows, random), cap_(set.cap) {}

 private:
  void step(Span gains, Span weights, const Workers& workers) override {
    // A row that was easy once must be able to come back, and one draw must not decide everything.
    constexpr double kFloor = 1e-4;
    constexpr double kMostGain = 2;
    constexpr double kReach = 3;  // about the spread of the log weights that matter
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (gains[i] != 0) weights[i] *= std::exp(std::min(kReach * gains[i], kMostGain));
      weights[i] = std::max(weights[i], kFloor);
    }
    // The entropic projection scales all weights by one factor, and caps them.
    const auto excess = [&](double factor) {
      const WeightSums means = weight_means({.cap = cap_}, weights, 0, 1 / factor, {}, {}, workers);
      return Tangent{means.mass - 1, means.rate_y / factor};
    };
    const double factor = newton_root(excess, 1, std::exp(-kMostGain) / 2, 1 / kFloor, 1e-12);
    for (double& weight : weights) weight = std::min(factor * weight, cap_);
  }

  double cap_;
};

}  // namespace

SamplerPtr make_mirror_sampler(const Ambiguity& set, std::size_t rows, const Random& random) {
  if (set.is_mean()) return make_even_sampler(set, rows, random);
  return std::make_unique<MirrorSampler>(set, rows, random);
}

SamplerPtr make_exp3_sampler(const Ambiguity& set, std::size_t rows, const Random& random) {
  if (set.is_mean()) return make_even_sampler(set, rows, random);
  if (set.is_ball()) refuse("exp3 is for cvar and simplex; for {} use bmd or auto", set.spec);
  return std::make_unique<Exp3Sampler>(set, rows, random);
}

}  // namespace rotund::robust
