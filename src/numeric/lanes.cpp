#include "numeric/lanes.hpp"

#include <hwy/targets.h>

namespace rotund {

bool has_lane_loops() {
  // Highway asks the CPU anew at each call, which a virtual machine makes slow.
  static const bool able = HWY_ARCH_X86 == 0 || (hwy::SupportedTargets() & HWY_AVX2) != 0;
  return able;
}

}  // namespace rotund
