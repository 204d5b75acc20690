#pragma once

#include "sets/geometry.hpp"

namespace rotund {

/// x = shift + M u, for an invertible M. Inputs and outputs must not overlap.
class AffineMap {
 public:
  /// M is diagonal. An empty shift is 0.
  explicit AffineMap(Vector stretch, Vector shift = {});
  /// M is dense, and given by its columns. There is no shift.
  AffineMap(Matrix columns, Matrix inverse_columns);

  bool diagonal() const { return !stretch_.empty(); }
  ConstSpan stretch() const { return stretch_; }
  ConstSpan shift() const { return shift_; }

  void forward(const Action& u, Span x) const;
  void backward(ConstSpan x, Span u) const;
  /// out = M' direction
  void pull_back(ConstSpan direction, Span out) const;
  /// Bounds on how much M lengthens a vector; exact where it is diagonal.
  Radii gains() const;

 private:
  Vector stretch_, shift_;
  Matrix columns_, inverse_columns_;
};

/// The image of a set. Its gauge is taken about the image of 0.
class Image : public Geometry {
 public:
  explicit Image(Frame frame) : Geometry(frame.base->dimension()), frame_(std::move(frame)) {}

  double support(ConstSpan direction, Span maximiser) const final;
  std::optional<double> gauge(ConstSpan point) const final;
  SetConstants constants() const override;
  bool symmetric() const final;
  Vector centre() const final;
  Radii euclidean_radii() const override;

 protected:
  const Frame& frame() const { return frame_; }

 private:
  Frame frame_;
};

/// A set that the user shifted or stretched.
class Placed final : public Image {
 public:
  using Image::Image;
  std::optional<Frame> placement() const override { return frame(); }
};

}  // namespace rotund
