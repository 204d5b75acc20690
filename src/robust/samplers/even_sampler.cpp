#include "robust/samplers/loss_window.hpp"
#include "robust/samplers/sampler.hpp"

namespace rotund::robust {
namespace {

class EvenSampler final : public Sampler {
 public:
  EvenSampler(const Ambiguity& set, std::size_t rows, const Random& random)
      : rows_(rows), random_(random), window_(set, rows) {}

  Draw draw() override { return {.row = random_.below(rows_)}; }
  void tell(const Draw& /*draw*/, double loss) override { window_.add(loss); }
  double weight(const Draw& /*draw*/, double loss) const override { return window_.weight(loss); }
  Vector row_weights() const override {
    Vector even(rows_, 1.0);
    return even;
  }

 private:
  std::size_t rows_;
  Random random_;
  LossWindow window_;
};

}  // namespace

SamplerPtr make_even_sampler(const Ambiguity& set, std::size_t rows, const Random& random) {
  return std::make_unique<EvenSampler>(set, rows, random);
}

}  // namespace rotund::robust
