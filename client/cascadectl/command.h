#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include <absl/status/status.h>

#include "cascade/base/geometry.h"

// Commands describe their arguments as plain data, so that only main.cc compiles the parser.
namespace cascade::cli {

class Session;

// Each reads a value as the user typed it, or says what was expected.
absl::Status ParseValue(const std::string& text, std::string& value);
absl::Status ParseValue(const std::string& text, std::filesystem::path& value);
absl::Status ParseValue(const std::string& text, bool& value);
absl::Status ParseValue(const std::string& text, int& value);
absl::Status ParseValue(const std::string& text, uint64_t& value);
absl::Status ParseValue(const std::string& text, float& value);
absl::Status ParseValue(const std::string& text, double& value);
absl::Status ParseValue(const std::string& text, Size& value);  // WxH
absl::Status ParseValue(const std::string& text, Box& value);   // X,Y,W,H

template <class T>
absl::Status ParseValue(const std::string& text, std::optional<T>& value) {
  return ParseValue(text, value.emplace());
}

template <class T>
absl::Status ParseValue(const std::string& text, std::vector<T>& values) {
  return ParseValue(text, values.emplace_back());
}

// The position of `text` among `names`, whatever its case.
absl::Status ParseChoice(const std::string& text, const std::vector<std::string>& names,
                         int& index);

struct Argument {
  std::string name;        // "--flag", or "NAME" for one that is known by its position.
  std::string value_name;  // Empty for a flag that takes no value.
  std::string help;
  std::function<absl::Status(const std::string&)> parse;
  bool repeated = false;
  bool required = false;
};

struct Command {
  std::string name;  // "detect", or "model import" for one of a group.
  std::string summary;
  std::function<absl::Status(Session&)> run;
  std::vector<Argument> arguments;
  // If set, receives in order all that is not among `arguments`, such as OpenCV's -flags.
  std::vector<std::string>* rest = nullptr;
  std::string footer;  // Ends the command's --help.

  // Makes the command call `function` with a new Values, and gives that for the arguments to fill.
  template <class Values>
  std::remove_const_t<Values>& Runs(absl::Status (*function)(Values&, Session&)) {
    const auto owned = std::make_shared<std::remove_const_t<Values>>();
    run = [function, owned](Session& session) { return function(*owned, session); };
    return *owned;
  }

  // A vector makes it repeatable. The result is valid until the next argument is added.
  template <class T>
  Argument& Flag(std::string flag, std::string value_name, T& target, std::string help) {
    return arguments.emplace_back(Argument{
        std::move(flag), std::move(value_name), std::move(help),
        [&target](const std::string& text) {
      return ParseValue(text, target); },
        requires { target.emplace_back();
  }});
}  // namespace cascade::cli

template <class T>
Argument& Positional(std::string placeholder, T& target, std::string help) {
  Argument& argument = Flag(std::move(placeholder), "", target, std::move(help));
  argument.required = true;
  return argument;
}

void Switch(std::string flag, bool& target, std::string help) {
  Flag(std::move(flag), "", target, std::move(help));
}

// `names` are those of Enum's values, in order. The target is an Enum or an optional one.
template <class Enum, class Target>
void Choice(std::string flag, const std::vector<std::string>& names, Target& target,
            std::string help) {
  std::string value_name;
  for (const std::string& choice : names) value_name += (value_name.empty() ? "" : "|") + choice;
  arguments.push_back(
      {std::move(flag), value_name, std::move(help), [&target, names](const std::string& text) {
         int index = 0;
         absl::Status status = ParseChoice(text, names, index);
         target = static_cast<Enum>(index);
         return status;
       }});
}
}
;

// A failure that ends the program with status 2 rather than 1.
absl::Status UsageError(const std::string& message);
absl::Status AsUsageError(absl::Status status);  // OK stays OK.
bool IsUsageError(const absl::Status& status);

// Puts "PATH: " before the message of an error.
absl::Status AboutFile(const std::filesystem::path& path, const absl::Status& status);

}  // namespace cascade::cli
