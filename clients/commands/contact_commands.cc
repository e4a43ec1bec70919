#include <fmt/core.h>

#include "absl/strings/str_replace.h"
#include "base/spelling.h"
#include "base/times.h"
#include "clients/cli/output.h"
#include "clients/cli/secrets.h"
#include "clients/commands/commands.h"
#include "clients/commands/given_options.h"
#include "clients/commands/residents_view.h"
#include "hearth/v1/people.pb.h"

namespace hearth::clients {
namespace {

absl::StatusOr<v1::Details> FetchDetails(const Invocation& invocation) {
  v1::GetDetailsRequest request;
  request.set_resident(invocation.arguments.Text("RESIDENT"));
  return invocation.client->Call<v1::Details>(request);
}

std::string OnOneLine(const std::string& text, const char* between) {
  return absl::StrReplaceAll(text, {{"\r", ""}, {"\n", between}});
}

std::string AgreementInWords(const google::protobuf::RepeatedPtrField<v1::Consent>& record) {
  if (record.empty()) return "";
  const v1::Consent& last = *record.rbegin();
  return fmt::format("{} ({}, {})", EnumWord(v1::ConsentState_descriptor(), last.state()),
                     last.author(),
                     absl::FormatTime("%F", FromProto(last.time()), absl::UTCTimeZone()));
}

absl::Status PrintDetails(const Invocation& invocation,
                          const absl::StatusOr<v1::Details>& details) {
  RETURN_IF_ERROR(details.status());
  if (PrintedAsJson(invocation, *details)) return absl::OkStatus();
  PrintFields({{"Resident", details->resident()},
               {"Address", OnOneLine(details->address(), ", ")},
               {"Phones", Listed(details->phones())},
               {"Note", OnOneLine(details->note(), " ")},
               {"Way in", details->has_way_in() ? "recorded; see `hearth contacts way-in`" : ""},
               {"Ask first", AgreementInWords(details->ask_first())}});
  std::vector<std::vector<std::string>> rows;
  for (const v1::Contact& contact : details->contacts()) {
    rows.push_back({std::to_string(rows.size() + 1), contact.name(), contact.relation(),
                    Listed(contact.phones()), contact.email(), contact.holds_key() ? "yes" : "",
                    contact.in_chain() ? "yes" : "", AgreementInWords(contact.family_view())});
  }
  fmt::print("\n{}", rows.empty() ? "No contacts are recorded.\n" : "");
  if (!rows.empty()) {
    PrintTable(
        {"Order", "Contact", "Relation", "Phones", "Email", "Key", "In chain", "Family view"},
        rows);
  }
  return absl::OkStatus();
}

// By name, however it is spelt, or by id.
absl::StatusOr<int> PlaceOfContact(const v1::Details& details, const std::string& name) {
  for (int i = 0; i < details.contacts_size(); ++i) {
    const v1::Contact& contact = details.contacts(i);
    if (contact.id() == name || NameKey(contact.name()) == NameKey(name)) return i;
  }
  return absl::NotFoundError(fmt::format("the resident has no contact \"{}\"", name));
}

absl::Status SetHome(const Arguments& arguments, v1::Details& details) {
  TakeOption(arguments, "--address", details.mutable_address());
  TakeOption(arguments, "--phone", details.mutable_phones());
  TakeOption(arguments, "--note", details.mutable_note());
  return absl::OkStatus();
}

absl::Status FillContact(const Arguments& arguments, int place, v1::Details& details) {
  v1::Contact& contact = *details.mutable_contacts(place);
  TakeOption(arguments, "--name", contact.mutable_name());
  TakeOption(arguments, "--relation", contact.mutable_relation());
  TakeOption(arguments, "--phone", contact.mutable_phones());
  TakeOption(arguments, "--email", contact.mutable_email());
  if (arguments.Has("--key")) contact.set_holds_key(arguments.Text("--key") == "yes");
  if (arguments.Has("--in-chain")) contact.set_in_chain(arguments.Text("--in-chain") == "yes");
  if (!arguments.Has("--order")) return absl::OkStatus();
  const int wanted = arguments.Integer("--order") - 1;
  if (wanted < 0 || wanted >= details.contacts_size()) {
    return absl::InvalidArgumentError(
        fmt::format("--order is from 1 to {}", details.contacts_size()));
  }
  for (const int step = wanted > place ? 1 : -1; place != wanted; place += step) {
    details.mutable_contacts()->SwapElements(place, place + step);
  }
  return absl::OkStatus();
}

absl::Status AddContact(const Arguments& arguments, v1::Details& details) {
  details.add_contacts()->set_name(arguments.Text("CONTACT"));
  return FillContact(arguments, details.contacts_size() - 1, details);
}

absl::Status ChangeContact(const Arguments& arguments, v1::Details& details) {
  ASSIGN_OR_RETURN(const int place, PlaceOfContact(details, arguments.Text("CONTACT")));
  return FillContact(arguments, place, details);
}

absl::Status RemoveContact(const Arguments& arguments, v1::Details& details) {
  ASSIGN_OR_RETURN(const int place, PlaceOfContact(details, arguments.Text("CONTACT")));
  details.mutable_contacts()->DeleteSubrange(place, 1);
  return absl::OkStatus();
}

// Reads the details, edits them, and writes them back under their etag.
auto EditingDetails(absl::Status (*edit)(const Arguments&, v1::Details&)) {
  return [edit](const Invocation& invocation) -> absl::Status {
    v1::UpdateDetailsRequest request;
    ASSIGN_OR_RETURN(*request.mutable_details(), FetchDetails(invocation));
    RETURN_IF_ERROR(edit(invocation.arguments, *request.mutable_details()));
    for (const char* field : {"address", "phones", "note", "contacts"}) {
      request.mutable_update_mask()->add_paths(field);
    }
    return PrintDetails(invocation, invocation.client->Call<v1::Details>(request));
  };
}

absl::Status RecordAgreement(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.Has("--ask-first") == arguments.Has("--family-view")) {
    return absl::InvalidArgumentError("give either --ask-first or --family-view CONTACT");
  }
  v1::RecordAgreementRequest request;
  request.set_resident(arguments.Text("RESIDENT"));
  request.set_ask_first(true);
  if (arguments.Has("--family-view")) {
    ASSIGN_OR_RETURN(const v1::Details details, FetchDetails(invocation));
    ASSIGN_OR_RETURN(const int place, PlaceOfContact(details, arguments.Text("--family-view")));
    request.set_family_view(details.contacts(place).id());
  }
  request.mutable_consent()->set_state(EnumArgument<v1::ConsentState>(arguments, "STATE"));
  request.mutable_consent()->set_note(arguments.Text("--note"));
  return PrintDetails(invocation, invocation.client->Call<v1::Details>(request));
}

absl::Status WayIn(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.Has("--set") || arguments.Has("--remove")) {
    v1::SetWayInRequest request;
    request.set_resident(arguments.Text("RESIDENT"));
    if (arguments.Has("--set")) {
      request.set_way_in(AskSecret("The way in: "));
      if (request.way_in().empty()) return absl::InvalidArgumentError("no way in was given");
    }
    return PrintDetails(invocation, invocation.client->Call<v1::Details>(request));
  }
  v1::ShowWayInRequest request;
  request.set_resident(arguments.Text("RESIDENT"));
  ASSIGN_OR_RETURN(const auto shown, invocation.client->Call<v1::ShowWayInResponse>(request));
  if (PrintedAsJson(invocation, shown)) return absl::OkStatus();
  if (shown.way_in().empty()) return absl::NotFoundError("no way in is recorded");
  fmt::print("{}\n", Printable(OnOneLine(shown.way_in(), " ")));
  return absl::OkStatus();
}

std::vector<Option> ContactOptions(bool is_new) {
  std::vector<Option> options = {
      kResidentArgument,
      {"CONTACT", "The contact's name"},
      {"--relation", "Such as daughter or neighbour"},
      {"--phone", "Their numbers, in the order to try", Option::kList},
      {"--email", "Their email address"},
      {.name = "--key", .help = "They hold a key", .choices = {"yes", "no"}},
      {.name = "--in-chain",
       .help = "Hearth turns to them about an urgent alert that nobody has taken",
       .choices = {"yes", "no"}},
      {"--order", "Their place among the contacts, from 1", Option::kInteger}};
  if (!is_new) options.push_back({"--name", "Correct their name; another person is a new contact"});
  return options;
}

}  // namespace

absl::StatusOr<std::string> IdOfContact(const Invocation& invocation) {
  ASSIGN_OR_RETURN(const v1::Details details, FetchDetails(invocation));
  ASSIGN_OR_RETURN(const int place, PlaceOfContact(details, invocation.arguments.Text("CONTACT")));
  return details.contacts(place).id();
}

std::vector<Command> ContactCommands() {
  return {
      {"contacts show",
       "Show a resident's address, phones, standing note and contacts",
       Needs::kServer,
       {kResidentArgument},
       [](const Invocation& invocation) {
         return PrintDetails(invocation, FetchDetails(invocation));
       }},
      {"contacts home",
       "Set a resident's own address, phones and standing note",
       Needs::kServer,
       {kResidentArgument,
        {"--address", "Where they live"},
        {"--phone", "Their numbers, in the order to try", Option::kList},
        {"--note", "What anyone who rings or visits should know"}},
       EditingDetails(SetHome)},
      {"contacts add", "Add a relative, a friend or a neighbour", Needs::kServer,
       ContactOptions(true), EditingDetails(AddContact)},
      {"contacts set", "Change a contact", Needs::kServer, ContactOptions(false),
       EditingDetails(ChangeContact)},
      {"contacts remove",
       "Remove a contact",
       Needs::kServer,
       {kResidentArgument, {"CONTACT", "The contact's name"}},
       EditingDetails(RemoveContact)},
      {"contacts way-in",
       "Show how to get into the home, which is audited, or set it",
       Needs::kServer,
       {kResidentArgument,
        {"--set", "Set it, from the keyboard or standard input", Option::kFlag},
        {"--remove", "Remove it", Option::kFlag}},
       WayIn},
      {"contacts agreement",
       "Record what the resident has agreed to, or withdrawn",
       Needs::kServer,
       {kResidentArgument,
        {.name = "STATE",
         .help = "What was decided",
         .choices = EnumChoices(v1::ConsentState_descriptor())},
        {"--ask-first", "To being asked if they are all right, before an alert", Option::kFlag},
        {"--family-view", "To this contact's seeing the family's page"},
        {"--note", "Who decided, how, and where the form is kept"}},
       RecordAgreement},
  };
}

}  // namespace hearth::clients
