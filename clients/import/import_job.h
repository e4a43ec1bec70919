// One import, in two steps: every file is read and checked, and only then is anything stored.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "clients/cli/command.h"
#include "clients/import/plan.h"

namespace hearth::clients {

class ImportJob {
 public:
  // A temporary server may be given a resident whose zone is only assumed. A lasting one may not,
  // and keeps a record by which the import can be undone.
  enum Destination { kTemporary, kLasting };

  // Takes the FileOptions from `arguments`. Asks the server, if there is one, about the residents.
  static absl::StatusOr<ImportJob> Read(std::span<const Input> inputs, const Arguments& arguments,
                                        const Client* client, Destination destination);

  // Fails with the report's refusal, if it has one.
  absl::Status Store(const Client& client);

  const v1::ImportReport& report() const { return report_; }

 private:
  absl::Status ReadInputs(std::span<const Input> inputs, const Arguments& arguments,
                          const ReadOptions& options);
  // With a client, it also looks for clashes with what is stored.
  absl::Status Survey(const Client* client);
  std::string Refusal(const Arguments& arguments, Destination destination) const;

  absl::Time now_ = absl::Now();
  std::optional<v1::ImportLabel> label_;
  RowSpool spool_;
  std::vector<FileRows> files_;
  Plan plan_;
  v1::ImportReport report_;
};

// An input for each path.
std::vector<Input> InputsAt(std::span<const std::string> paths);

}  // namespace hearth::clients
