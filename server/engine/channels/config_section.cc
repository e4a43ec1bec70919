#include "server/engine/channels/config_section.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <set>
#include <system_error>

#include "absl/strings/ascii.h"

namespace hearth::server {
namespace {

// Room for a route and a recipient for each of 50,000 homes.
constexpr uintmax_t kLargestConfigFile = 32 << 20;

absl::StatusOr<std::string> ReadConfigFile(const std::filesystem::path& file) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return absl::InvalidArgumentError(error.message());
  if (size > kLargestConfigFile) return absl::InvalidArgumentError("it is larger than 32 MB");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return absl::InvalidArgumentError(std::generic_category().message(errno));
  return std::string(std::istreambuf_iterator<char>(stream), {});
}

bool IsOneLine(std::string_view text) {
  return !text.empty() && std::ranges::none_of(text, absl::ascii_iscntrl);
}

// The parser quotes what it could not read, which may be a password without its quotes.
std::string_view WithoutQuotedInput(std::string_view description) {
  return description.substr(0, std::min(description.find(", saw"), description.find(": '")));
}

struct ConfigDocument {
  std::filesystem::path path;
  toml::table root;
  absl::Status mistake;

  absl::Status MistakeAt(const toml::source_region& where, std::string_view problem) const {
    return absl::InvalidArgumentError(
        fmt::format("{}:{}: {}", path.string(), where.begin.line, problem));
  }
};

}  // namespace

struct ConfigSection::State {
  std::shared_ptr<ConfigDocument> document;
  const toml::table* table;
  std::string name;
  std::set<std::string, std::less<>> asked;

  const toml::node* Ask(std::string_view key) {
    asked.emplace(key);
    return table->get(key);
  }
};

absl::StatusOr<ConfigSection> ConfigSection::Open(const std::filesystem::path& file) {
  const absl::StatusOr<std::string> text = ReadConfigFile(file);
  if (!text.ok()) {
    return absl::InvalidArgumentError(fmt::format(
        "cannot read the config file {}: {}", file.string(), std::string(text.status().message())));
  }
  auto document = std::make_shared<ConfigDocument>();
  document->path = file;
  try {
    document->root = toml::parse(*text);
  } catch (const toml::parse_error& error) {
    return document->MistakeAt(error.source(), WithoutQuotedInput(error.description()));
  }
  return ConfigSection(std::make_shared<State>(State{document, &document->root}));
}

const std::string& ConfigSection::name() const { return state_->name; }

bool ConfigSection::Has(std::string_view key) const { return state_->table->contains(key); }

bool ConfigSection::HasSecret(std::string_view key) const {
  return Has(key) || Has(fmt::format("{}_file", key));
}

std::string ConfigSection::Text(std::string_view key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return "";
  std::string text = node->value_exact<std::string>().value_or("");
  if (IsOneLine(text)) return text;
  Refuse(key, fmt::format("{} must be one line of text, in quotes", key));
  return "";
}

std::string ConfigSection::Secret(std::string_view key) {
  const std::string file_key = fmt::format("{}_file", key);
  std::string text = Text(key);
  const std::string file = Path(file_key);
  if (file.empty()) return text;
  if (Has(key)) Refuse(key, fmt::format("give {} or {}, not both", key, file_key));
  text = ReadConfigFile(file).value_or("");
  absl::StripTrailingAsciiWhitespace(&text);
  if (IsOneLine(text)) return text;
  Refuse(key, fmt::format("{} must name a file that holds one line", file_key));
  return "";
}

std::string ConfigSection::Path(std::string_view key) {
  const std::string text = Text(key);
  if (text.empty()) return "";
  const std::filesystem::path file = state_->document->path.parent_path() / text;
  const absl::Status read = ReadConfigFile(file).status();
  if (read.ok()) return std::filesystem::absolute(file).string();
  // The path is left out, in case the secret itself was written in its place.
  Refuse(key, fmt::format("cannot read the {}: {}", key, std::string(read.message())));
  return "";
}

std::vector<std::string> ConfigSection::List(std::string_view key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return {};
  std::vector<std::string> items;
  if (const toml::array* array = node->as_array()) {
    for (const toml::node& item : *array) {
      items.push_back(item.value_exact<std::string>().value_or(""));
    }
  } else {
    items.push_back(node->value_exact<std::string>().value_or(""));
  }
  if (!items.empty() && std::ranges::all_of(items, IsOneLine)) return items;
  Refuse(key, fmt::format(R"({} must list at least one text, as ["a", "b"])", key));
  return {};
}

std::optional<bool> ConfigSection::Flag(std::string_view key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) Refuse(key, fmt::format("{} must be true or false", key));
  return node->value_exact<bool>();
}

std::optional<int64_t> ConfigSection::Integer(std::string_view key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_integer()) Refuse(key, fmt::format("{} must be a whole number", key));
  return node->value_exact<int64_t>();
}

std::optional<ConfigSection> ConfigSection::Table(std::string_view key) {
  const toml::node* node = state_->Ask(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) {
    Refuse(key,
           fmt::format("{} must be a table, under a heading such as [smtp] or [routes.NAME]", key));
    return std::nullopt;
  }
  return ConfigSection(
      std::make_shared<State>(State{state_->document, node->as_table(), std::string(key)}));
}

std::vector<ConfigSection> ConfigSection::Tables(std::string_view key) {
  std::vector<ConfigSection> tables;
  std::optional<ConfigSection> parent = Table(key);
  if (!parent) return tables;
  constexpr size_t kLongestName = 200;
  for (const auto& [name, node] : *parent->state_->table) {
    if (!IsOneLine(name.str()) || name.length() > kLongestName) {
      parent->Refuse(name.str(), "a name must be one line of up to 200 bytes");
    } else if (std::optional<ConfigSection> table = parent->Table(name.str())) {
      tables.push_back(*std::move(table));
    }
  }
  return tables;
}

void ConfigSection::Refuse(std::string_view key, std::string_view problem) {
  const toml::node* node = state_->table->get(key);
  if (node == nullptr) node = state_->table->get(fmt::format("{}_file", key));
  if (node == nullptr) node = state_->table;
  state_->document->mistake.Update(state_->document->MistakeAt(node->source(), problem));
}

absl::Status ConfigSection::Mistake() const { return state_->document->mistake; }

absl::Status ConfigSection::Finish() const {
  for (const auto& [key, node] : *state_->table) {
    if (state_->asked.contains(key.str())) continue;
    return state_->document->MistakeAt(
        key.source(), fmt::format("unknown key \"{}\"; the keys here are {}", key.str(),
                                  fmt::join(state_->asked, ", ")));
  }
  return Mistake();
}

}  // namespace hearth::server
