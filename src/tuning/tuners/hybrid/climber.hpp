#pragma once

#include "learners/change_detectors.hpp"
#include "learners/loss_scales.hpp"
#include "rotund/study/study_types.hpp"
#include "tuning/tuners/hybrid/cliff.hpp"
#include "tuning/tuners/hybrid/ellipsoid.hpp"
#include "tuning/tuners/hybrid/handover.hpp"

namespace rotund::hybrid {

/// What a mirrored pair of probes and their middle gave. A loss is NaN if it is missing.
struct Triple {
  double up, middle, down;
  /// The middle was asked for.
  bool has_middle;
  /// Half the way from the down probe to the up probe, as they were played.
  ConstSpan offset;
  /// Where the centre was then.
  ConstSpan centre;
};

/// Moves a centre downhill by the slopes of triples, and shapes the ellipsoid by their costs, so
/// that probing costs the same in every direction. Its coordinates are the numeric axes.
class Climber {
 public:
  Climber(Vector start, Vector cells);

  void begin(ConstSpan centre, ConstSpan widths, const Handover& handover);
  void steer(Aim aim, double tolerance) {
    live_ = aim == Aim::kLive;
    tolerance_ = tolerance;
  }
  void learn(const Triple& triple);
  /// The centre may lie a little outside the space, whose nearest point is given.
  void hold_near(ConstSpan inside);
  void move_to(ConstSpan centre) { centre_.assign(centre.begin(), centre.end()); }
  /// The choices have changed, and the best numbers may have moved with them.
  void unsettle();

  const Vector& centre() const { return centre_; }
  Vector recommend() const;
  const Ellipsoid& shape() const { return shape_; }
  double age() const { return age_; }
  double noise() const { return noise_; }
  void archive(Archive& archive);

 private:
  /// So many like triples in a row are no chance.
  static constexpr double kRun = 8;
  /// Of a grid's step: narrower probes would seldom differ once they are rounded.
  static constexpr double kCellShare = 0.25;

  bool is_wild(double rise) const;
  void learn_of_pair(const Triple& triple, bool middle_lost);
  void learn_of_loss(const Triple& triple, bool up_lost, bool down_lost);
  bool update_scale(double slope, double cost);
  double budget() const;
  void step(const Triple& triple, double slope);
  void weigh_cost(double cost);
  void watch_middle(double loss);

  // These are in climber_generation.cpp.
  void end_generation();
  void judge_travel();
  void draw_home();
  double wanted_growth();

  double axes_;
  Vector start_, cells_, round_, work_;

  bool live_ = true;
  double tolerance_ = 0, start_loss_ = 0, level_ = 0;
  /// `progress_` is the recommendation's distance from the start, along a typical axis.
  double triples_ = 0, progress_ = 0;
  /// The centre now, at the handover, on average, and where a middle last worked.
  Vector centre_, home_, mean_centre_, safe_centre_;
  /// The centre when the generation began, and all its travel in round coordinates.
  Vector mark_, travelled_;
  /// A fading sum of its steps, about 1 long by chance.
  Vector path_;
  Ellipsoid shape_;
  /// The ellipsoid's mean width, but for a constant.
  double size_ = 1, mean_width_ = 1;
  /// The age counts the triples that still hold. Steps shrink as it grows.
  double age_ = 0, in_generation_ = 0, step_variance_ = 0;
  /// The variance that noise has given the centre, along a round axis.
  double wander_ = 0;
  /// Over an edge, in this generation.
  double falls_ = 0;
  /// Triples in a row without a difference (below 0: without a probe), with tiny or huge ones.
  double flat_run_ = 0, small_run_ = 0, wild_run_ = 0;
  double last_middle_ = 0, noise_ = 0, middles_ = 0;
  SlopeScale slopes_;
  Curvature curvature_;
  TravelDetector travel_;
  RiseDetector rise_;
  Cliff cliff_;
};

}  // namespace rotund::hybrid
