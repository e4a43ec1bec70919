// Keys of the store. docs/store-format.md says what each table holds.
//
//   Key(Table::kDay).Add(resident).Add(date)
//
// Keys sort as their parts do, and a key is a prefix of every key that adds parts to it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/time/civil_time.h"

namespace hearth::server {

enum class Table : char {
  // Records.
  kToken = 't',
  kSession = 'n',
  kResident = 'r',
  kDetails = 'd',
  kStaff = 's',
  kFamily = 'f',
  kQuestions = 'q',
  kEvents = 'e',
  kProgress = 'p',
  kImport = 'i',
  kAlert = 'a',
  kOutbox = 'o',
  kDelivery = 'v',
  kAudit = 'u',
  kMark = 'm',
  kRoster = 'w',
  // Derived from the records. Any capital letter is.
  kDay = 'D',
  kDayDetail = 'E',
  kOutages = 'O',
  kAsOf = 'A',
  kCohort = 'C',
};

constexpr bool IsDerived(Table table) { return table >= Table{'A'} && table <= Table{'Z'}; }
// Whether a node makes the table again by itself. Backups and a shared database hold the others.
constexpr bool IsRecomputed(Table table) { return IsDerived(table) && table != Table::kCohort; }

class Key {
 public:
  explicit Key(Table table) : bytes_(1, static_cast<char>(table)) {}

  // `text` holds no NUL.
  Key& Add(std::string_view text);
  Key& Add(uint64_t number);
  Key& Add(absl::CivilDay date);

  const std::string& bytes() const { return bytes_; }

  // The first key after all that start with `prefix`.
  static std::string Past(std::string prefix);

  // The last part of a stored key, which must be of that type.
  static uint64_t LastNumber(std::string_view bytes);
  static absl::CivilDay LastDate(std::string_view bytes);

 private:
  std::string bytes_;
};

}  // namespace hearth::server
