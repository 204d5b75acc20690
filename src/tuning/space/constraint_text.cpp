#include <algorithm>
#include <map>

#include "core/limits.hpp"
#include "core/refuse.hpp"
#include "core/text.hpp"
#include "tuning/space/constraint.hpp"

namespace rotund {
namespace {

struct Sum {
  std::map<std::size_t, double> factors;
  double constant = 0;

  void add(const Sum& other, double weight) {
    for (const auto& [axis, factor] : other.factors) factors[axis] += weight * factor;
    constant += weight * other.constant;
  }
  Sum times(double weight) const {
    Sum product;
    product.add(*this, weight);
    return product;
  }
};

bool is_word_character(char c) {
  return c == '_' || c == '.' || (c & 0x80) != 0 || std::isalnum(c) != 0;
}

class Parser {
 public:
  Parser(const std::string& text, const std::vector<Parameter>& parameters)
      : text_(text), rest_(trimmed(text)), parameters_(parameters) {}

  std::vector<Constraint> chain() {
    using enum Constraint::Relation;
    std::vector<Constraint> all;
    for (Sum left = sum(0); !rest_.empty() || all.empty();) {
      const bool falls = rest_.starts_with('>') || rest_.starts_with("≥");
      Constraint::Relation relation = kAtMost;
      if (!take("<=") && !take(">=") && !take("≤") && !take("≥")) {
        relation = take("<") || take(">") ? kBelow : kEqual;
        if (relation == kEqual && !take("==") && !take("=")) expected("<=, >=, <, > or ==");
      }
      const Sum right = sum(0);
      left.add(right, -1);
      all.push_back(constraint_of(left.times(falls ? -1 : 1), relation));
      left = right;
    }
    return all;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    refuse("the constraint '{}' {}", excerpt(text_, 200), cause);
  }
  [[noreturn]] void expected(std::string_view what) const {
    fail(fmt::format("needs {} at {}", what,
                     rest_.empty() ? "its end" : fmt::format("'{}'", excerpt(rest_, 20))));
  }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_ = trimmed(rest_.substr(word.size()));
    return true;
  }

  Constraint constraint_of(const Sum& excess, Constraint::Relation relation) const {
    Constraint made{.text = text_, .relation = relation, .limit = -excess.constant};
    double size = std::abs(made.limit);
    for (const auto& [axis, factor] : excess.factors) {
      if (factor != 0) made.terms.push_back({axis, factor});
      size += std::abs(factor);
    }
    if (!(size <= 1e100)) fail("has a number that is not finite, or is past 1e100");
    if (made.terms.empty()) fail("does not depend on any parameter");
    return made;
  }

  Sum sum(int depth) {
    if (depth > limits::kNesting) fail("is nested too deeply");
    Sum total = product(depth);
    while (rest_.starts_with('+') || rest_.starts_with('-')) total.add(product(depth), 1);
    return total;
  }

  Sum product(int depth) {
    Sum result = factor(depth);
    for (;;) {
      const bool divides = take("/");
      // As in "2a".
      const bool implied = result.factors.empty() && (rest_.starts_with('(') || next_parameter());
      if (!divides && !take("*") && !implied) return result;
      const Sum other = factor(depth);
      if (!other.factors.empty() && (divides || !result.factors.empty())) fail("is not linear");
      result = other.factors.empty() ? result.times(divides ? 1 / other.constant : other.constant)
                                     : other.times(result.constant);
    }
  }

  Sum factor(int depth) {
    double sign = 1;
    while (!next_parameter() && (rest_.starts_with('+') || rest_.starts_with('-'))) {
      if (!take("+") && take("-")) sign = -sign;
    }
    if (const std::optional<std::size_t> axis = next_parameter()) {
      take(rest_.substr(0, parameters_[*axis].name.size()));
      return {{{*axis, sign}}};
    }
    if (!take("(")) return {.constant = sign * number()};
    const Sum inner = sum(depth + 1);
    if (!take(")")) expected("a closing bracket");
    return inner.times(sign);
  }

  double number() {
    constexpr std::size_t kLongest = 40;
    const bool starts = !rest_.empty() && (rest_[0] == '.' || (rest_[0] >= '0' && rest_[0] <= '9'));
    for (std::size_t length = std::min(rest_.size(), kLongest); starts && length > 0; --length) {
      const std::optional<double> value = parse_number(rest_.substr(0, length));
      if (value && take(rest_.substr(0, length))) return *value;
    }
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_word_character));
    if (word.empty()) expected("a parameter or a number");
    fail(fmt::format("names '{}', which is no parameter", excerpt(word)));
  }

  /// Names may hold any character, so the longest that fits is meant. Its own letter case wins.
  std::optional<std::size_t> next_parameter() const {
    std::optional<std::size_t> found;
    std::size_t best = 0;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const std::string& name = parameters_[i].name;
      const std::string_view start = rest_.substr(0, name.size());
      const std::size_t fit = 2 * name.size() + (start == name ? 1 : 0);
      const bool cut = rest_.size() > name.size() && is_word_character(rest_[name.size()]);
      if (fit <= best || cut || lowercase(start) != lowercase(name)) continue;
      best = fit;
      found = i;
    }
    return found;
  }

  const std::string& text_;
  std::string_view rest_;
  const std::vector<Parameter>& parameters_;
};

}  // namespace

std::vector<Constraint> parse_constraint(const std::string& text,
                                         const std::vector<Parameter>& parameters) {
  return Parser(text, parameters).chain();
}

}  // namespace rotund
