#include "core/spec.hpp"

#include <algorithm>

#include "core/refuse.hpp"
#include "core/text.hpp"

namespace rotund {
namespace {

constexpr std::size_t kMostPairs = 64;

bool is_quote(char c) { return c == '"' || c == '\''; }

/// The length of the first pair in `text`: up to a comma outside a quoted or bracketed value.
std::size_t pair_length(std::string_view text) {
  const std::size_t stop = std::min(text.find_first_of(",="), text.size());
  if (stop == text.size() || text[stop] == ',') return stop;
  std::size_t at = std::min(text.find_first_not_of(" \t", stop + 1), text.size());
  if (at < text.size() && is_quote(text[at])) {
    at = text.find(text[at], at + 1);
  } else if (at < text.size() && text[at] == '[') {
    for (std::ptrdiff_t depth = 1; depth > 0 && at != std::string_view::npos;) {
      at = text.find_first_of("[]", at + 1);
      if (at != std::string_view::npos) depth += text[at] == '[' ? 1 : -1;
    }
  }
  if (at == std::string_view::npos) refuse("a quote or bracket is left open in {}", excerpt(text));
  return std::min(text.find(',', at), text.size());
}

std::string written(const std::string& value) {
  if (value.starts_with('[') || value.find(',') == std::string::npos) return value;
  const char quote = value.find('"') == std::string::npos ? '"' : '\'';
  return quote + value + quote;
}

}  // namespace

Spec::Spec(std::string_view text) {
  text = unquoted(without_byte_order_mark(text));
  const std::size_t colon = std::min(text.find(':'), text.size());
  kind_ = lowercase(trimmed(text.substr(0, colon)));
  if (kind_.empty() || kind_.find_first_of(",=") != std::string::npos) {
    refuse("'{}' is no spec; write kind:key=value,... as in lp:n=10,p=2", excerpt(text));
  }
  for (std::size_t at = colon + 1; at < text.size();) {
    const std::size_t length = pair_length(text.substr(at));
    const std::string_view pair = trimmed(text.substr(at, length));
    if (!pair.empty()) add_pair(pair);
    at += length + 1;
  }
}

void Spec::add_pair(std::string_view pair) {
  const std::size_t equals = pair.find('=');
  if (equals == std::string_view::npos) {
    refuse(
        "{}: '{}' is not key=value; write numbers as 1000.5, with no comma, and lists as [1,2,3]",
        excerpt(kind_), excerpt(pair));
  }
  const std::string key = lowercase(trimmed(pair.substr(0, equals)));
  const std::string_view value = unquoted(pair.substr(equals + 1));
  if (value.empty()) refuse("{}: {} has no value", excerpt(kind_), excerpt(key));
  if (find(key)) refuse("{}: {} is given twice", excerpt(kind_), excerpt(key));
  if (pairs_.size() == kMostPairs) refuse("{}: more than {} keys", excerpt(kind_), kMostPairs);
  pairs_.emplace_back(key, value);
}

std::optional<std::string> Spec::find(std::string_view key) const {
  for (const auto& [name, value] : pairs_) {
    if (name == key) return value;
  }
  return std::nullopt;
}

void Spec::set(std::string_view key, std::string value) {
  for (auto& [name, old] : pairs_) {
    if (name != key) continue;
    old = std::move(value);
    return;
  }
  pairs_.emplace_back(key, std::move(value));
}

void Spec::erase(std::string_view key) {
  std::erase_if(pairs_, [&](const auto& pair) { return pair.first == key; });
}

std::string Spec::text() const {
  std::vector<std::string> parts;
  parts.reserve(pairs_.size());
  for (const auto& [key, value] : pairs_) parts.push_back(key + "=" + written(value));
  return parts.empty() ? kind_ : kind_ + ":" + joined(parts, ",");
}

std::string Spec::brief() const {
  Spec shorter = *this;
  for (auto& [key, value] : shorter.pairs_) {
    if (value.starts_with('[') && value.size() > 48) value = "[...]";
  }
  return shorter.text();
}

}  // namespace rotund
