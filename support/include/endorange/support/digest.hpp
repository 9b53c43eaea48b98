#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

namespace endorange {

/// A 64-bit FNV-1a hash that tells whether stored results still belong to their input.
class Digest {
 public:
  template <class Number>
  requires std::is_arithmetic_v<Number> Digest& add(Number value) {
    return add_bytes(std::as_bytes(std::span(&value, 1)));
  }
  Digest& add(std::string_view text) { return add(text.size()).add_bytes(std::as_bytes(std::span(text))); }

  Digest& add_bytes(std::span<const std::byte> bytes) {
    for (const std::byte byte : bytes) state_ = (state_ ^ std::to_integer<std::uint64_t>(byte)) * prime;
    return *this;
  }

  [[nodiscard]] std::string hex() const { return fmt::format("{:016x}", state_); }

 private:
  static constexpr std::uint64_t prime = 0x100000001b3U;
  std::uint64_t state_ = 0xcbf29ce484222325U;
};

}  // namespace endorange
