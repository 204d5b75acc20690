#include "tuning/tuners/hybrid/probe_search.hpp"

#include <algorithm>
#include <numbers>

namespace rotund::hybrid {
namespace {

enum Member : std::uint8_t { kUp, kDown, kMiddle };
constexpr double kRoomForAChoice = 0.15;  // of a range: how far the numbers go for one
constexpr std::array kSigns{1.0, -1.0, 0.0};
// A receipt holds these, and then the group's notes.
enum Field : std::uint8_t { kDuel, kMembers, kMember, kNotes };

std::vector<std::size_t> numeric_axes(const Space& space) {
  std::vector<std::size_t> axes;
  for (std::size_t i = 0; i < space.size(); ++i) {
    if (space.axes()[i].numeric()) axes.push_back(i);
  }
  return axes;
}

Climber new_climber(const Space& space) {
  Vector point(space.size()), start, cells;
  space.encode(space.start(), point);
  for (const std::size_t i : numeric_axes(space)) {
    start.push_back(point[i]);
    cells.push_back(space.axes()[i].cell_at(point[i]));
  }
  return {start, cells};
}

}  // namespace

ProbeSearch::ProbeSearch(const Space& space, const std::vector<Limit>& limits, const Random& random)
    : space_(space),
      numeric_(numeric_axes(space)),
      point_(space.size()),
      other_(space.size()),
      draw_(numeric_.size()),
      random_(random),
      climber_(new_climber(space)),
      bandit_(space),
      fences_(limits.empty() ? Terms(Vector()) : Terms(space), limits),
      anchor_(space.start()) {
  planned_.fill(anchor_);
}

void ProbeSearch::gather(ConstSpan point, Span numbers) const {
  for (std::size_t k = 0; k < numeric_.size(); ++k) numbers[k] = point[numeric_[k]];
}

void ProbeSearch::begin(const Handover& handover) {
  Vector widths(numeric_.size());
  gather(handover.widths, widths);
  gather(handover.centre.point, draw_);
  climber_.begin(draw_, widths, handover);
  bandit_.begin(handover);
  anchor_ = handover.centre.settings;
  if (!fences_.empty()) first_advice_ = anchor_;
}

void ProbeSearch::place_centre() {
  for (std::size_t k = 0; k < numeric_.size(); ++k) point_[numeric_[k]] = climber_.centre()[k];
  bandit_.write_best(point_);
}

Fences::Moves ProbeSearch::moves() const {
  const auto spread = [this](Span slopes) {
    Vector numbers(numeric_.size());
    gather(slopes, numbers);
    climber_.shape().spread(numbers);
    for (std::size_t k = 0; k < numeric_.size(); ++k) slopes[numeric_[k]] = numbers[k];
  };
  return {spread, [this](Span point) { space_.confine(point); }};
}

// A young fence may have any slope, so it is not followed far.
void ProbeSearch::hold_within(ConstSpan from, double widths, double share, Span point) const {
  double kept = 1;
  for (std::size_t k = 0; k < numeric_.size(); ++k) {
    const double way = std::abs(point[numeric_[k]] - from[numeric_[k]]);
    if (way > 0) kept = std::min(kept, std::max(widths * climber_.shape().width(k), share) / way);
  }
  if (kept == 1) return;
  for (const std::size_t i : numeric_) point[i] = std::lerp(from[i], point[i], kept);
}

void ProbeSearch::make_room() {
  const Vector from = point_;
  fences_.steer(point_, moves());
  hold_within(from, 2, kRoomForAChoice, point_);
}

void ProbeSearch::keep_guards() {
  place_centre();
  if (fences_.is_due()) fences_.survey(point_);
  const Vector from = point_;
  make_room();
  if (bandit_.size() > 0 && fences_.overshoot(point_) > 0) {
    space_.encode(first_advice_, other_);
    if (bandit_.fall_back_on(other_)) return;
  }
  hold_within(from, 1, 0, point_);
  gather(point_, draw_);
  climber_.move_to(draw_);
}

/// Whether the numbers cannot make room for these choices, as they can for the best ones.
bool ProbeSearch::rules_out(ConstSpan choices) {
  place_centre();
  make_room();
  const double usual = std::max(fences_.overshoot(point_), 0.0);
  place_centre();
  bandit_.write_noted(choices, point_);
  make_room();
  return fences_.overshoot(point_) > usual;
}

void ProbeSearch::propose(const Outlook& outlook, Span settings, Receipt& receipt) {
  if (between_groups()) {
    next_ = 0;
    notes_.clear();
    if (!fences_.empty()) keep_guards();
    duel_ = plan_duel(outlook);
    if (!duel_) plan_triple(outlook);
  }
  std::ranges::copy(planned_[next_], settings.begin());
  receipt.push_back(duel_ ? 1 : 0);
  receipt.push_back(static_cast<double>(members_));
  receipt.push_back(static_cast<double>(next_++));
  receipt.insert(receipt.end(), notes_.begin(), notes_.end());
}

bool ProbeSearch::plan_duel(const Outlook& outlook) {
  if (bandit_.size() == 0 || !fences_.stand() || (duels_due_ < 1 && !numeric_.empty()))
    return false;
  duels_due_ = std::max(duels_due_ - 1, 0.0);
  for (std::size_t side = 0; side < 2; ++side) {
    place_centre();
    bandit_.write_draw(outlook.aim == Aim::kLive ? 1 : 1.7, random_, point_);
    if (!fences_.empty()) make_room();  // a choice pays for what it takes of a guard
    space_.decode(point_, anchor_, planned_[side]);
    bandit_.note(planned_[side], notes_);
  }
  members_ = 2;
  for (std::size_t k = 0; k < bandit_.size(); ++k) {
    if (std::abs(notes_[k] - notes_[k + bandit_.size()]) > 0) return true;
  }
  bandit_.fade(0.3);  // or a choice that has once lost clearly would never be tried again
  notes_.clear();
  return false;
}

void ProbeSearch::plan_triple(const Outlook& outlook) {
  place_centre();
  if (numeric_.empty()) {
    members_ = 1;
    return space_.decode(point_, anchor_, planned_[0]);
  }
  const auto axes = static_cast<double>(numeric_.size());
  // A middle shows what probing costs, but nothing of the slope.
  const double middles =
      std::max(outlook.aim == Aim::kLive ? 0.4 : 0.25, 3 * axes / climber_.age());
  members_ = random_.uniform() < middles ? 3 : 2;
  duels_due_ += std::min(1.5 * static_cast<double>(bandit_.size()) / axes, 8.0);
  climber_.steer(outlook.aim, outlook.tolerance);
  other_ = point_;
  space_.confine(other_);
  gather(other_, draw_);
  climber_.hold_near(draw_);
  place_centre();

  random_.fill_normal(draw_);
  if (numeric_.size() < 4)
    scale(std::sqrt(axes / dot(draw_, draw_)), draw_, draw_);  // short draws would be wasted
  climber_.shape().stretch(draw_);
  if (!fences_.empty()) {
    std::ranges::fill(other_, 0.0);
    for (std::size_t k = 0; k < numeric_.size(); ++k) other_[numeric_[k]] = draw_[k];
    fences_.narrow(other_, moves());
    gather(other_, draw_);
  }
  // A pair that a bound cuts on one side would measure the slope somewhere else.
  for (std::size_t k = 0; k < numeric_.size(); ++k) {
    const double at = climber_.centre()[k],
                 room = std::max(0.9 * std::min(at, 1 - at), 0.4 * std::abs(draw_[k]));
    draw_[k] = std::clamp(draw_[k], -room, room);
  }
  // All three are rounded alike, so that the centre's own fraction of a step adds no noise.
  const Random rounding = random_.branch(random_.bits());
  for (std::size_t member = 0; member < members_; ++member) {
    other_ = point_;
    for (std::size_t k = 0; k < numeric_.size(); ++k)
      other_[numeric_[k]] += kSigns[member] * draw_[k];
    Random same = rounding;
    space_.decode(other_, anchor_, planned_[member], &same);
  }
  space_.encode(planned_[kUp], point_);
  space_.encode(planned_[kDown], other_);
  for (const std::size_t i : numeric_) notes_.push_back((point_[i] - other_[i]) / 2);
  notes_.insert(notes_.end(), climber_.centre().begin(), climber_.centre().end());
}

void ProbeSearch::note_middle(ConstSpan settings, double loss) {
  anchor_.assign(settings.begin(), settings.end());
  middles_ += 1;
  level_ += (loss - level_) /
            std::min(middles_, 1 + std::max(climber_.age() / 4, numeric_.empty() ? 100.0 : 0));
}

void ProbeSearch::observe(const History& history, const Trial& trial, ConstSpan receipt,
                          const std::function<double(const Trial&)>& loss_of) {
  Archive::require(receipt.size() >= kNotes);
  const std::size_t members = stored_index(receipt[kMembers], 4),
                    own = stored_index(receipt[kMember], members);
  const ConstSpan notes = receipt.subspan(kNotes);
  const bool duel = receipt[kDuel] != 0;
  const std::size_t half = duel ? bandit_.size() : numeric_.size();
  Archive::require(notes.size() == 2 * half);
  if (!fences_.empty() && trial.result != nullptr) {
    space_.encode(trial.settings, other_);
    fences_.observe(other_, trial.result->guards);
  }
  // A triple ends with its middle, and a group of one is the centre.
  if (members != 2 && own == members - 1 && trial.fate == Fate::kTold)
    note_middle(trial.settings, loss_of(trial));
  bool unfair = false;
  std::array<double, 3> losses{0, 0, std::nan("")};
  for (std::size_t k = members; k-- > 0;) {
    const auto member = k == own ? trial
                                 : history.neighbour(trial.id, static_cast<std::int64_t>(k) -
                                                                   static_cast<std::int64_t>(own));
    if (!member || member->fate == Fate::kOpen) return;
    losses[k] = loss_of(*member);
    unfair = unfair ||
             (duel && member->result != nullptr && fences_.was_far_out(member->result->guards));
  }
  if (!duel && members > 1)
    climber_.learn({losses[kUp], losses[kMiddle], losses[kDown], members == 3, notes.first(half),
                    notes.last(half)});
  for (std::size_t side = 0; duel && !fences_.empty() && side < 2; ++side) {
    if (!rules_out(notes.subspan(side * half, half))) continue;
    losses[side] = std::nan("");
    unfair = false;
  }
  if (unfair) return;  // the fences learn from it, and make more room next time
  if (!duel || (std::isnan(losses[0]) && std::isnan(losses[1]))) return;
  if (bandit_.learn(notes.first(half), notes.last(half), losses[0], losses[1],
                    climber_.noise() * std::numbers::sqrt2))
    climber_.unsettle();
}

Vector ProbeSearch::recommend() const {
  Vector point(space_.size()), settings(space_.size());
  const Vector numbers = climber_.recommend();
  for (std::size_t k = 0; k < numeric_.size(); ++k) point[numeric_[k]] = numbers[k];
  bandit_.write_best(point);
  if (!fences_.empty()) {
    const Vector from = point;
    if (!fences_.secure(point, moves())) return first_advice_;
    Vector near = point;
    hold_within(from, 4, kRoomForAChoice, near);
    if (near != point) return first_advice_;
  }
  space_.decode(point, anchor_, settings);
  return settings;
}

void ProbeSearch::archive(Archive& archive) {
  archive(random_, climber_, bandit_, anchor_, duel_, members_, next_, duels_due_, level_,
          middles_);
  for (Vector& settings : planned_) archive(settings);
  archive.resizable(notes_);
  if (!fences_.empty()) {
    first_advice_.resize(space_.size());
    archive(fences_, first_advice_);
  }
  Archive::require(members_ <= 3 && next_ <= members_);
}

}  // namespace rotund::hybrid
