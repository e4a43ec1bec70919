#include "clients/commands/completion.h"

#include <fmt/format.h>

#include <set>

#include "clients/commands/program.h"

namespace hearth::clients {
namespace {

// Where no word fits, the shell offers file names.
void PrintBashFunction(const std::vector<Command>& commands) {
  std::map<std::string, std::set<std::string>> next_words;
  fmt::print(
      "_hearth() {{\n  local now=${{COMP_WORDS[COMP_CWORD]}} words=\n"
      "  case \"${{COMP_WORDS[*]:1:COMP_CWORD-1}} $now\" in\n");
  for (const Command& command : commands) {
    const size_t space = command.name.find(' ');
    const std::string group = command.name.substr(0, space);
    next_words[""].insert(group);
    if (space != std::string::npos) next_words[group].insert(command.name.substr(space + 1));
    std::vector<std::string> flags = {"--help"};
    for (const Option& option : AllOptions(command)) {
      if (!option.name.starts_with('-')) continue;
      flags.push_back(option.name);
      if (option.choices.empty()) continue;
      fmt::print("    '{} '*\"{} $now\") words='{}' ;;\n", command.name, option.name,
                 fmt::join(option.choices, " "));
    }
    fmt::print("    '{} '*) [[ $now == -* ]] && words='{}' ;;\n", command.name,
               fmt::join(flags, " "));
  }
  for (const auto& [before, words] : next_words) {
    fmt::print("    \"{} $now\") words='{}' ;;\n", before, fmt::join(words, " "));
  }
  fmt::print(
      "  esac\n  COMPREPLY=($(compgen -W \"$words\" -- \"$now\"))\n}}\n"
      "complete -o default -F _hearth hearth\n");
}

}  // namespace

Command CompletionCommand(const std::vector<Command>& commands) {
  return {"completion",
          "Print a shell's completion script",
          Needs::kNothing,
          {{.name = "SHELL", .help = "The shell", .choices = {"bash", "zsh"}}},
          [&commands](const Invocation& invocation) {
            if (invocation.arguments.Text("SHELL") == "zsh") {
              fmt::print("#compdef hearth\nautoload -U +X bashcompinit && bashcompinit\n");
            }
            PrintBashFunction(commands);
            return absl::OkStatus();
          }};
}

}  // namespace hearth::clients
