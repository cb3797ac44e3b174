#include "server/http/query.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "cascade/dataset/text.h"
#include "cascade/v1/geometry.pb.h"
#include "cascade/wire/text.h"

namespace cascade::server {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string Folded(const std::string& name) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(name, {{"_", ""}, {"-", ""}}));
}

// How a value of the field is written; nothing if a query cannot set it.
const char* FormOf(const FieldDescriptor& field) {
  if (field.is_repeated()) return nullptr;
  if (field.message_type() == v1::Size::descriptor()) return "a size such as 64x48";
  if (field.message_type() == v1::Box::descriptor()) return "a box such as 10,20,64,48";
  switch (field.type()) {
    case FieldDescriptor::TYPE_INT32:
      return "a whole number";
    case FieldDescriptor::TYPE_FLOAT:
    case FieldDescriptor::TYPE_DOUBLE:
      return "a number";
    case FieldDescriptor::TYPE_STRING:
      return "text";
    default:
      return nullptr;
  }
}

bool SetInteger(Message& message, const FieldDescriptor& field, const std::string& text) {
  int32_t value = 0;
  if (!absl::SimpleAtoi(text, &value)) return false;
  message.GetReflection()->SetInt32(&message, &field, value);
  return true;
}

bool Set(Message& message, const FieldDescriptor& field, const std::string& text) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  if (field.type() == FieldDescriptor::TYPE_INT32) return SetInteger(message, field, text);
  if (field.type() == FieldDescriptor::TYPE_STRING) {
    reflection.SetString(&message, &field, wire::ValidUtf8(text));
    return true;
  }
  if (const google::protobuf::Descriptor* shape = field.message_type()) {
    const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar("xX,"));
    bool read = std::ssize(parts) == shape->field_count();
    for (int i = 0; read && i < shape->field_count(); ++i) {
      read = SetInteger(*reflection.MutableMessage(&message, &field), *shape->field(i), parts[i]);
    }
    return read;
  }
  double value = 0;
  if (!absl::SimpleAtod(text, &value) || std::isnan(value)) return false;
  if (field.type() == FieldDescriptor::TYPE_FLOAT) {
    reflection.SetFloat(&message, &field, static_cast<float>(value));
  } else {
    reflection.SetDouble(&message, &field, value);
  }
  return true;
}

struct Parameter {
  Message* message;
  const FieldDescriptor* field;
  bool seen = false;
};

}  // namespace

absl::Status ReadQuery(const Query& query, const std::vector<Message*>& messages) {
  std::vector<Parameter> parameters;
  std::vector<std::string> names;
  for (Message* message : messages) {
    for (int i = 0; i < message->GetDescriptor()->field_count(); ++i) {
      const FieldDescriptor* field = message->GetDescriptor()->field(i);
      if (FormOf(*field) == nullptr) continue;
      parameters.push_back({message, field});
      names.push_back(field->name());
    }
  }
  for (const auto& [name, value] : query) {
    const auto found = std::ranges::find(names, Folded(name), Folded);
    if (found == names.end()) {
      return absl::InvalidArgumentError(absl::StrCat("there is no parameter ", Quoted(name),
                                                     ": use ", absl::StrJoin(names, ", ")));
    }
    Parameter& parameter = parameters[found - names.begin()];
    if (std::exchange(parameter.seen, true)) {
      return absl::InvalidArgumentError(absl::StrCat(*found, " is given twice"));
    }
    if (!Set(*parameter.message, *parameter.field, value)) {
      return absl::InvalidArgumentError(
          absl::StrCat(*found, " must be ", FormOf(*parameter.field), ", not ", Quoted(value)));
    }
  }
  return absl::OkStatus();
}

}  // namespace cascade::server
