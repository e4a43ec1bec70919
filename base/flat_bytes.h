// A value as the bytes of its fields, in order, for data that can be made again.
//
//   const std::string bytes = Flatten(summary);
//   if (!Unflatten(bytes, summary)) ...
//
// It takes numbers, times, strings, lists, tuples, aggregates of those, and classes with a static
// `Fields(self)` that ties their members. Times and lengths are kept to the millisecond. Only the
// same code on the same kind of machine can read the bytes.
//
// With summaries kept like this and not as protobuf messages, a home's morning takes 16 ms of CPU
// and not 31.
#pragma once

#include <boost/pfr/core.hpp>
#include <cstdint>
#include <cstring>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "absl/time/civil_time.h"
#include "absl/time/time.h"

namespace hearth {
namespace flat_bytes {

template <typename T>
concept Unpadded = !std::is_pointer_v<T> &&
                   (std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>);

template <typename T>
concept Temporal = std::is_same_v<T, absl::Time> || std::is_same_v<T, absl::Duration> ||
                   std::is_same_v<T, absl::CivilDay>;

// The infinities are the lowest and the highest number.
inline int64_t ToNumber(absl::Time time) { return absl::ToUnixMillis(time); }
inline int64_t ToNumber(absl::Duration length) { return absl::ToInt64Milliseconds(length); }
inline int64_t ToNumber(absl::CivilDay date) { return date - absl::CivilDay(); }

inline void FromNumber(int64_t number, absl::Time& time) {
  time = number == INT64_MIN   ? absl::InfinitePast()
         : number == INT64_MAX ? absl::InfiniteFuture()
                               : absl::FromUnixMillis(number);
}
inline void FromNumber(int64_t number, absl::Duration& length) {
  length = number == INT64_MIN   ? -absl::InfiniteDuration()
           : number == INT64_MAX ? absl::InfiniteDuration()
                                 : absl::Milliseconds(number);
}
inline void FromNumber(int64_t number, absl::CivilDay& date) { date = absl::CivilDay() + number; }

struct Writer {
  void Copy(const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); }
  void Time(const Temporal auto& value) {
    const int64_t number = ToNumber(value);
    Copy(&number, sizeof number);
  }
  void Length(const auto& list) {
    const auto length = static_cast<uint32_t>(list.size());
    Copy(&length, sizeof length);
  }

  std::string bytes;
};

struct Reader {
  void Copy(void* data, size_t size) {
    is_whole &= size <= left.size();
    if (!is_whole || size == 0) return;
    std::memcpy(data, left.data(), size);
    left.remove_prefix(size);
  }
  void Time(Temporal auto& value) {
    int64_t number = 0;
    Copy(&number, sizeof number);
    FromNumber(number, value);
  }
  void Length(auto& list) {
    uint32_t length = 0;
    Copy(&length, sizeof length);
    is_whole &= length <= left.size();
    list.resize(is_whole ? length : 0);
  }

  std::string_view left;
  bool is_whole = true;
};

template <typename T, typename Pass>
void Walk(T& value, Pass& pass) {
  using Type = std::remove_const_t<T>;
  const auto each = [&](auto& part) { Walk(part, pass); };
  if constexpr (Temporal<Type>) {
    pass.Time(value);
  } else if constexpr (requires { Type::Fields(value); }) {
    const auto fields = Type::Fields(value);
    Walk(fields, pass);
  } else if constexpr (Unpadded<Type>) {
    pass.Copy(&value, sizeof value);
  } else if constexpr (std::ranges::contiguous_range<Type>) {
    if constexpr (requires { value.capacity(); }) pass.Length(value);
    if constexpr (Unpadded<std::ranges::range_value_t<Type>>) {
      pass.Copy(value.data(), value.size() * sizeof(std::ranges::range_value_t<Type>));
    } else {
      for (auto& element : value) each(element);
    }
  } else if constexpr (std::is_aggregate_v<Type>) {
    boost::pfr::for_each_field(value, each);
  } else {
    std::apply([&](auto&... parts) { (each(parts), ...); }, value);
  }
}

}  // namespace flat_bytes

template <typename... Values>
std::string Flatten(const Values&... values) {
  flat_bytes::Writer writer;
  (flat_bytes::Walk(values, writer), ...);
  return std::move(writer.bytes);
}

// Returns whether the bytes are those of such values. If not, the values are left in any state.
template <typename... Values>
[[nodiscard]] bool Unflatten(std::string_view bytes, Values&... values) {
  flat_bytes::Reader reader{bytes};
  (flat_bytes::Walk(values, reader), ...);
  return reader.is_whole && reader.left.empty();
}

}  // namespace hearth
