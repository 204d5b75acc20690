#pragma once

#include <functional>

namespace rotund::robust {

struct LinePoint {
  double length = 0, value = 0, slope = 0;
};

/// Follows a convex function downhill from `start`, first to a length of 1, until its slope is at
/// most `flatness` of what it was. The last call of `visit` is at the point returned, whose length
/// is 0 if rounding hides every gain.
LinePoint search_line(const std::function<LinePoint(double)>& visit, const LinePoint& start,
                      double flatness);

}  // namespace rotund::robust
