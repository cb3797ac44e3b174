#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/model/xml.h"
#include "cascade/wire/names.h"
#include "cascadectl/command_list.h"
#include "cascadectl/output.h"
#include "cascadectl/save.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

using client::Client;
using client::Named;

struct Values {
  std::string name;
  std::filesystem::path file;
  std::string alias;
  bool remove = false;
};

std::string Window(const v1::Model& model) {
  return absl::StrCat(model.window().width(), "x", model.window().height());
}

std::string Origin(const v1::Model& model) {
  if (model.version() == 0) return "folder";
  if (model.job().empty()) return "imported";
  return absl::StrCat("job ", model.job(), model.partial() ? " (partial)" : "");
}

absl::Status Report(const v1::Model& model, const std::string& sentence, const Session& session) {
  session.json() ? PrintJson(model) : Print(sentence);
  return absl::OkStatus();
}

absl::Status Import(const Values& values, Session& session) {
  CASCADE_RETURN_IF_ERROR(AsUsageError(wire::CheckModelName(values.name)));
  absl::StatusOr<std::string> xml = ReadFile(values.file, kMaxModelBytes);
  if (!xml.ok()) return AboutFile(values.file, xml.status());
  auto request = Named<v1::ImportModelRequest>(values.name);
  request.set_xml(*std::move(xml));
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  const auto response = client.ImportModel(request);
  if (absl::IsInvalidArgument(response.status())) return AboutFile(values.file, response.status());
  CASCADE_RETURN_IF_ERROR(response.status());
  return Report(response->model(), wire::VersionName(response->model()), session);
}

absl::Status Export(const Values& values, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_ASSIGN_OR_RETURN(const auto response,
                           client.ExportModel(Named<v1::ExportModelRequest>(values.name)));
  CASCADE_RETURN_IF_ERROR(SaveFile(values.file, response.xml()));
  if (session.json()) PrintJson(response.model());
  Note(absl::StrCat("Wrote ", wire::VersionName(response.model()), " to ", values.file.native()));
  return absl::OkStatus();
}

absl::Status List(Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  Table table = {{"MODEL", "FEATURES", "WINDOW", "STAGES", "FROM", "ALIASES"}};
  CASCADE_RETURN_IF_ERROR(ForEachPage(client, &Client::ListModels, [&](const auto& page) {
    for (const v1::Model& model : page.models()) {
      if (session.json()) PrintJson(model);
      table.push_back({wire::VersionName(model), model.features(), Window(model),
                       absl::StrCat(model.stages()), Origin(model),
                       absl::StrJoin(model.aliases(), ", ")});
    }
  }));
  if (!session.json()) PrintTable(table);
  return absl::OkStatus();
}

absl::Status Show(const Values& values, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_ASSIGN_OR_RETURN(const auto response,
                           client.GetModel(Named<v1::GetModelRequest>(values.name)));
  const v1::Model& model = response.model();
  if (session.json()) return Report(model, "", session);
  Table table = {{"model", wire::VersionName(model)},
                 {"aliases", absl::StrJoin(model.aliases(), ", ")},
                 {"label", model.label()},
                 {"features", model.features()},
                 {"window", Window(model)},
                 {"stages", absl::StrCat(model.stages())},
                 {"trees", absl::StrCat(model.trees())},
                 {"min score", model.has_min_score() ? absl::StrCat(model.min_score()) : ""},
                 {"from", Origin(model)},
                 {"created", FormatTime(model.create_time())},
                 {"size", FormatBytes(model.size_bytes())},
                 {"sha256", model.sha256()}};
  std::erase_if(table, [](const auto& row) { return row[1].empty(); });
  PrintTable(table);
  return absl::OkStatus();
}

absl::Status Delete(const Values& values, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_RETURN_IF_ERROR(client.DeleteModel(Named<v1::DeleteModelRequest>(values.name)));
  PrintDeleted("model", values.name, session.json());
  return absl::OkStatus();
}

absl::Status Alias(const Values& values, Session& session) {
  if (values.remove != values.alias.empty()) {
    return UsageError("use either `model alias cars@3 prod` or `model alias --delete cars@prod`");
  }
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  if (values.remove) {
    CASCADE_RETURN_IF_ERROR(client.DeleteAlias(Named<v1::DeleteAliasRequest>(values.name)));
    PrintDeleted("alias", values.name, session.json());
    return absl::OkStatus();
  }
  auto request = Named<v1::SetAliasRequest>(values.name);
  request.set_alias(values.alias);
  CASCADE_ASSIGN_OR_RETURN(const auto response, client.SetAlias(request));
  const v1::Model& model = response.model();
  return Report(model,
                absl::StrCat(model.name(), "@", values.alias, " -> ", wire::VersionName(model)),
                session);
}

}  // namespace

void AddModel(Commands& commands) {
  const auto add = [&](const char* name, const char* summary, auto run,
                       const char* which = "cars, cars@3 or cars@prod") -> Values& {
    Command& command = commands.emplace_back(Command{name, summary});
    Values& values = command.Runs(run);
    command.Positional("NAME", values.name, which);
    return values;
  };
  Values& imported = add("model import", "Serve an OpenCV cascade as the next version of NAME",
                         Import, "Letters, digits, _, - and .");
  commands.back().Positional("FILE", imported.file, "The cascade's XML file");
  Values& exported = add("model export", "Save a model as XML; OpenCV loads Haar and LBP", Export);
  commands.back().Positional("FILE", exported.file, "The XML file to write");
  commands.push_back({"model list", "List every version of every model", List});
  add("model show", "Describe a model", Show);
  add("model delete", "Delete a model, or one version of it", Delete, "cars or cars@3");
  Values& alias = add("model alias", "Point an alias to a version", Alias);
  commands.back().Positional("ALIAS", alias.alias, "Such as prod").required = false;
  commands.back().Switch("--delete", alias.remove, "Delete the alias that NAME gives: cars@prod");
}

}  // namespace cascade::cli
