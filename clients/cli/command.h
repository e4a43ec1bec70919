// A command of the `hearth` program, described as data.
//
//   {.name = "residents show", .help = "Show one resident", .needs = Needs::kServerOrFiles,
//    .options = {{"RESIDENT", "The resident's id"}}, .run = ShowResident}
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "clients/cli/client.h"
#include "clients/cli/local_service.h"

namespace hearth::clients {

struct Option {
  enum Kind { kText, kInteger, kFlag, kList };

  // "--room", or "RESIDENT" for a positional argument, which is required unless it has a fallback
  // or is `optional`.
  std::string name;
  std::string help;
  Kind kind = kText;
  std::string fallback;
  // If any, the only values allowed, in any letter case.
  std::vector<std::string> choices;
  bool required = false;
  bool optional = false;
};

// The values of a command's options, by Option::name.
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> values;

  // Whether it was given, or has a fallback.
  bool Has(std::string_view name) const;
  // Empty, or zero, if not.
  std::string Text(std::string_view name) const;
  int Integer(std::string_view name) const;
  std::vector<std::string> List(std::string_view name) const;
};

enum class Needs {
  kNothing,
  // Adds --server, --token-file and --json.
  kServer,
  // Also adds --file and the options for reading files: with those, the command is answered by a
  // temporary server that holds just these files.
  kServerOrFiles,
};

struct Invocation {
  Arguments arguments;
  // Null only for a command that needs nothing.
  const Client* client = nullptr;
  StartLocalService start_local_service;
};

struct Command {
  std::string name;  // One word, or a group and a word.
  std::string help;
  Needs needs = Needs::kServer;
  std::vector<Option> options;
  // An error is printed, and the program exits with 1.
  std::function<absl::Status(const Invocation&)> run;
};

// --server and --token-file, for a command that connects only sometimes, or waits for the server.
std::vector<Option> ServerOptions();
absl::StatusOr<Client> Connect(const Arguments& arguments);

}  // namespace hearth::clients
