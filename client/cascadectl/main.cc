#include <cstdio>
#include <map>
#include <string>

#include <CLI/CLI.hpp>

#include "cascadectl/command_list.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

CLI::Option* Register(const Argument& argument, CLI::App& app) {
  const auto parse = [&argument](const CLI::results_t& texts) {
    for (const std::string& text : texts) {
      const absl::Status status = argument.parse(text);
      if (!status.ok()) throw CLI::ValidationError(argument.name, std::string(status.message()));
    }
    return true;
  };
  const bool positional = !argument.name.starts_with('-');
  if (!positional && argument.value_name.empty()) {
    return app.add_flag_callback(argument.name, [parse] { parse({"yes"}); }, argument.help);
  }
  CLI::Option* option = app.add_option(argument.name, CLI::callback_t(parse), argument.help);
  option->type_name(argument.value_name)->required(argument.required);
  if (argument.repeated) option->expected(1, -1)->allow_extra_args(positional)->take_all();
  return option;
}

int Main(int argc, char** argv) {
  CLI::App app("Finds objects and trains detectors on a cascaded server.", "cascadectl");
  app.set_version_flag("--version", "cascadectl " CASCADE_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(32);

  Session session;
  const std::vector<Argument> shared = session.Arguments();
  for (const Argument& argument : shared) Register(argument, app);

  const Commands commands = AllCommands();
  std::map<std::string, CLI::App*> groups = {{"", &app}};
  std::map<CLI::App*, const Command*> parsers;
  for (const Command& command : commands) {
    const size_t space = command.name.find(' ');
    const std::string group = space == std::string::npos ? "" : command.name.substr(0, space);
    CLI::App*& parent = groups[group];
    if (parent == nullptr) {
      parent = app.add_subcommand(group, GroupSummary(group))->require_subcommand(1);
      for (const Argument& argument : shared) Register(argument, *parent)->group("");
    }
    CLI::App* parser = parent->add_subcommand(command.name.substr(space + 1), command.summary);
    parser->footer(command.footer);
    if (command.rest != nullptr) {
      parser->allow_extras();
      parser->set_help_flag("--help", "Print this help message and exit");  // -h is a height.
    }
    for (const Argument& argument : command.arguments) Register(argument, *parser);
    for (const Argument& argument : shared) Register(argument, *parser)->group("Every command");
    parsers[parser] = &command;
  }

  // The group or the command that the arguments have reached.
  const auto innermost = [&app] {
    CLI::App* parser = &app;
    while (!parser->get_subcommands().empty()) parser = parser->get_subcommands().front();
    return parser;
  };
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    if (parsers.contains(innermost())) {
      Note(std::string("cascadectl: ") + error.what() + "\nTry: cascadectl " +
           parsers.at(innermost())->name + " --help");
    } else {
      const std::vector<std::string> unknown = innermost()->remaining();
      Note((unknown.empty() ? std::string("cascadectl: ") + error.what()
                            : "cascadectl: unknown command or flag " + unknown.front()) +
           "\n\n" + app.help());
    }
    return kWrongUsage;
  }

  const Command& command = *parsers.at(innermost());
  if (command.rest != nullptr) *command.rest = innermost()->remaining();
  absl::Status status = command.run(session);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    status.Update(absl::DataLossError("cannot write to the standard output"));
  }
  if (status.ok()) return 0;
  Note("cascadectl: " + std::string(status.message()));
  return IsUsageError(status) ? kWrongUsage : kFailure;
}

}  // namespace
}  // namespace cascade::cli

int main(int argc, char** argv) {
  try {
    return cascade::cli::Main(argc, argv);
  } catch (const std::exception& error) {
    cascade::cli::Note(std::string("cascadectl: ") + error.what());
    return cascade::cli::kFailure;
  }
}
