#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace endorange {

/// Makes this thread treat denormals as zero while it lives. The front of every wave is full of them, and
/// processors take many times longer over them.
class FlushDenormals {
 public:
  FlushDenormals() : saved_(read_control()) { write_control(saved_ | flush_bits); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { write_control(saved_); }

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t flush_bits = 0x8040;  // FTZ and DAZ in MXCSR
  static std::uint64_t read_control() { return _mm_getcsr(); }
  static void write_control(std::uint64_t bits) { _mm_setcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flush_bits = 1U << 24U;  // FZ in FPCR
  static std::uint64_t read_control() {
    std::uint64_t bits = 0;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void write_control(std::uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits) : "memory"); }
#else
  static constexpr std::uint64_t flush_bits = 0;
  static std::uint64_t read_control() { return 0; }
  static void write_control(std::uint64_t /*bits*/) {}
#endif

  std::uint64_t saved_;
};

}  // namespace endorange
