#include "clients/commands/program.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "absl/strings/str_split.h"
#include "clients/cli/output.h"
#include "clients/commands/completion.h"
#include "clients/import/import.h"

namespace hearth::clients {
namespace {

void Declare(CLI::App& app, const Option& option, Arguments& arguments) {
  std::vector<std::string>& values = arguments.values[option.name];
  if (option.kind == Option::kFlag) {
    app.add_flag_callback(option.name, [&values] { values = {"true"}; }, option.help);
    return;
  }
  const bool is_positional = !option.name.starts_with('-');
  CLI::Option* declared = app.add_option(
      option.name,
      [&values](const CLI::results_t& given) {
        values = given;
        return true;
      },
      option.help);
  if (option.kind == Option::kList) {
    declared->expected(1, -1)->allow_extra_args()->multi_option_policy(
        CLI::MultiOptionPolicy::TakeAll);
  }
  declared->type_name(option.kind == Option::kInteger ? "N" : is_positional ? "" : "TEXT");
  if (option.kind == Option::kInteger) declared->check(CLI::TypeValidator<int>().description(""));
  if (!option.choices.empty()) declared->transform(CLI::IsMember(option.choices, CLI::ignore_case));
  if (!option.fallback.empty()) {
    values = {option.fallback};
    declared->default_str(option.fallback);
  }
  declared->required(option.required ||
                     (is_positional && !option.optional && option.fallback.empty()));
}

// Makes the command's group too, if it is the first of it. A group's help lists its commands.
CLI::App& AddCommand(CLI::App& program, const Command& command) {
  const std::pair<std::string, std::string> words = absl::StrSplit(command.name, ' ');
  if (words.second.empty()) return *program.add_subcommand(words.first, command.help);
  const auto groups =
      program.get_subcommands([&](CLI::App* app) { return app->get_name() == words.first; });
  CLI::App& group = groups.empty() ? *program.add_subcommand(words.first)->require_subcommand(1)
                                   : *groups.front();
  group.description(group.get_description() + (groups.empty() ? "" : ", ") + words.second);
  return *group.add_subcommand(words.second, command.help);
}

absl::Status Run(const Program& program, const Command& command, Arguments arguments) {
  std::unique_ptr<LocalService> local;  // Outlives the client that calls it.
  std::optional<Client> client;
  Invocation invocation{std::move(arguments), nullptr, program.start_local_service};
  if (command.needs == Needs::kServerOrFiles && invocation.arguments.Has("--file")) {
    ASSIGN_OR_RETURN(local, program.start_local_service());
    invocation.client = &client.emplace(local->client());
    RETURN_IF_ERROR(
        ImportFiles(*invocation.client, invocation.arguments.List("--file"), invocation.arguments)
            .status());
  } else if (command.needs != Needs::kNothing) {
    ASSIGN_OR_RETURN(Client connected, Connect(invocation.arguments));
    invocation.client = &client.emplace(std::move(connected));
  }
  RETURN_IF_ERROR(command.run(invocation));
  return std::fflush(stdout) == 0 ? absl::OkStatus()
                                  : absl::ErrnoToStatus(errno, "cannot write the output");
}

}  // namespace

std::vector<Option> AllOptions(const Command& command) {
  std::vector<Option> options = command.options;
  const auto add = [&](const std::vector<Option>& more) {
    for (const Option& option : more) {
      if (std::ranges::count(options, option.name, &Option::name) == 0) options.push_back(option);
    }
  };
  if (command.needs == Needs::kNothing) return options;
  add({{"--json", "Print JSON, for programs", Option::kFlag}});
  add(ServerOptions());
  if (command.needs == Needs::kServerOrFiles) {
    add({{"--file", "Answer from these files of events, without a server", Option::kList}});
    add(FileOptions());
  }
  return options;
}

int RunProgram(const Program& program, int argc, const char* const* argv) {
  std::vector<Command> commands(program.commands.begin(), program.commands.end());
  commands.push_back(CompletionCommand(commands));

  CLI::App app("Hearth learns the routines of people who live alone, and says when they change.",
               "hearth");
  app.set_version_flag("--version", "hearth " + program.version);
  app.require_subcommand(0, 1);
  std::vector<Arguments> arguments(commands.size());
  std::vector<const CLI::App*> apps;
  for (size_t i = 0; i < commands.size(); ++i) {
    CLI::App& command = AddCommand(app, commands[i]);
    for (const Option& option : AllOptions(commands[i])) Declare(command, option, arguments[i]);
    apps.push_back(&command);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const size_t chosen = std::ranges::find_if(apps, &CLI::App::parsed) - apps.begin();
  if (chosen == apps.size()) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }

  absl::Status status;
  try {
    status = Run(program, commands[chosen], std::move(arguments[chosen]));
  } catch (const std::exception& error) {
    status = absl::InternalError(error.what());
  }
  if (status.ok()) return 0;
  std::fputs("hearth: ", stderr);
  for (const absl::string_view line : absl::StrSplit(status.message(), '\n')) {
    fmt::print(stderr, "{}\n", Printable({line.data(), line.size()}));
  }
  return 1;
}

}  // namespace hearth::clients
