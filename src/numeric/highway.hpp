// What vector kernels share. Highway includes it once for each instruction set, hence this guard.
#if defined(ROTUND_CORE_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef ROTUND_CORE_LANES
#undef ROTUND_CORE_LANES
#else
#define ROTUND_CORE_LANES
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace rotund::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::ScalableTag<double>;
using Single = hn::CappedTag<double, 1>;

/// Calls `step(tag, index)` on whole vectors, then on the elements left over.
template <class Step>
HWY_INLINE void sweep(size_t size, const Step& step) {
  const size_t lanes = hn::Lanes(Wide());
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) step(Wide(), i);
  for (; i < size; ++i) step(Single(), i);
}

/// Like `sweep`, and adds up the vectors that `step` returns.
template <class Step>
HWY_INLINE double sweep_sum(size_t size, const Step& step) {
  const Wide d;
  const size_t lanes = hn::Lanes(d);
  auto wide = hn::Zero(d);
  size_t i = 0;
  for (; i + lanes <= size; i += lanes) wide = hn::Add(wide, step(d, i));
  double sum = hn::GetLane(hn::SumOfLanes(d, wide));
  for (; i < size; ++i) sum += hn::GetLane(step(Single(), i));
  return sum;
}

/// exp(x) for x <= 0, flushed to zero short of the slow subnormal range.
template <class D, class V>
HWY_INLINE V decay(D d, V x) {
  const auto floor = hn::Set(d, -600.0);
  return hn::IfThenZeroElse(hn::Lt(x, floor), hn::Exp(d, hn::Max(x, floor)));
}

}  // namespace rotund::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
