#include "cascade/wire/names.h"
#include "server/models/catalog.h"
#include "server/telemetry/log.h"
#include "tests/server/store_fixture.h"

namespace cascade::server {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;
using test::TinyCascade;

class CatalogTest : public test::StoreTest {
 protected:
  CatalogTest() {
    SetLogLevel(LogLevel::kError);
    Must(catalog_.Start());
  }

  absl::StatusOr<v1::Model> Import(const std::string& name, const std::string& label,
                                   const std::string& request_id = "") {
    v1::ImportModelRequest request;
    request.set_name(name);
    request.set_xml(TinyCascade(label));
    request.set_request_id(request_id);
    return catalog_.Import(request);
  }

  std::string LabelOf(const std::string& reference) {
    return Must(catalog_.Resolve(reference))->scanner.model().spec().label;
  }

  void PutFile(const std::string& name, const std::string& bytes) {
    files_.Write(name, bytes);
    folders_.Refresh();
  }

  test::TempDir files_;
  ModelFolders folders_{{{files_.path()}}};
  ModelStore store_{*database_};
  Catalog catalog_{store_, folders_};
};

TEST_F(CatalogTest, NamesVersionsAndAliasesLeadToTheirModels) {
  Must(Import("cars", "old"));
  Must(catalog_.SetAlias("cars", "prod"));
  Must(Import("cars", "new"));
  EXPECT_EQ(LabelOf("cars"), "new");
  EXPECT_EQ(LabelOf("cars@1"), "old");
  EXPECT_EQ(LabelOf("cars@prod"), "old");
  Must(catalog_.SetAlias("cars@2", "prod"));
  EXPECT_EQ(LabelOf("cars@prod"), "new");
  EXPECT_EQ(Must(catalog_.Export("cars@1")).xml, TinyCascade("old"));
  for (const char* missing : {"car", "cars@3", "cars@0", "cars@test", "cars@", ""}) {
    EXPECT_THAT(catalog_.Resolve(missing), Fails(StatusCode::kNotFound, "no model")) << missing;
  }
}

TEST_F(CatalogTest, AVersionNumberNeverMeansAnotherModel) {
  Must(Import("cars", "first"));
  EXPECT_EQ(LabelOf("cars"), "first");
  Must(catalog_.Delete("cars"));
  EXPECT_EQ(Must(Import("cars", "second")).version(), 2);
  EXPECT_THAT(catalog_.Resolve("cars@1"), Fails(StatusCode::kNotFound, "cars@1"));
}

TEST_F(CatalogTest, AnAliasProtectsItsVersion) {
  Must(Import("cars", "car"));
  Must(catalog_.SetAlias("cars@1", "prod"));
  EXPECT_THAT(catalog_.Delete("cars@1"), Fails(StatusCode::kFailedPrecondition, "prod"));
  EXPECT_THAT(catalog_.Delete("cars@prod"), test::IsInvalid("alias"));
  EXPECT_THAT(catalog_.SetAlias("cars@1", "2"), test::IsInvalid("alias"));
  Must(catalog_.DeleteAlias("cars@prod"));
  Must(catalog_.Delete("cars@1"));
}

TEST_F(CatalogTest, APartialVersionDoesNotDisplaceAWholeOne) {
  ModelFile partial = Must(ReadModelFile(TinyCascade("partial")));
  partial.facts.set_name("cars");
  partial.facts.set_partial(true);
  Must(store_.Add(partial, ""));
  catalog_.AwaitReplicas();
  EXPECT_EQ(LabelOf("cars"), "partial");
  Must(Import("cars", "whole"));
  Must(store_.Add(partial, ""));
  catalog_.AwaitReplicas();
  EXPECT_EQ(LabelOf("cars"), "whole");
  EXPECT_EQ(LabelOf("cars@3"), "partial");
}

TEST_F(CatalogTest, AVersionLeavesMemoryWhenItsNameMovesOnOrItIsDeleted) {
  Must(Import("cars", "old"));
  const std::weak_ptr<const ServedModel> old = Must(catalog_.Resolve("cars"));
  EXPECT_EQ(Must(catalog_.Resolve("cars")), old.lock());
  Must(Import("cars", "new"));
  const std::weak_ptr<const ServedModel> newest = Must(catalog_.Resolve("cars"));
  EXPECT_TRUE(old.expired());
  Must(catalog_.Delete("cars"));
  EXPECT_TRUE(newest.expired());
}

TEST_F(CatalogTest, AFullCacheDropsWhatWasUsedLongestAgo) {
  ModelCache cache(store_, 40'000);  // Room for two.
  for (const char* name : {"a", "b", "a", "c"}) {
    cache.Keep(name, Must(cache.Load(name, Must(Import(name, "x")))));
  }
  EXPECT_TRUE(cache.Keeps("a") && cache.Keeps("c"));
  EXPECT_FALSE(cache.Keeps("b"));
}

TEST_F(CatalogTest, OneRequestIdMakesOneVersion) {
  Must(Import("cars", "car", "once"));
  EXPECT_EQ(Must(Import("cars", "car", "once")).version(), 1);
  EXPECT_THAT(Import("cars", "van", "once"), Fails(StatusCode::kAlreadyExists, "request_id"));
}

TEST_F(CatalogTest, ANameIsNeverAPath) {
  const std::string outside = files_.Write("below/hidden.xml", TinyCascade("hidden"));
  folders_.Refresh();
  for (const std::string name : {"below/hidden", "../x", outside.c_str(), "..", "a b", "a@1"}) {
    EXPECT_THAT(catalog_.Resolve(name), Fails(StatusCode::kNotFound, "no model")) << name;
    EXPECT_THAT(Import(name, "car"), test::IsInvalid("cannot name a model")) << name;
  }
}

TEST_F(CatalogTest, FollowsAFolderAndOutlivesABrokenFile) {
  PutFile("signs.xml", "<broken");
  EXPECT_THAT(catalog_.Resolve("signs"), Fails(StatusCode::kFailedPrecondition, "broken"));
  PutFile("signs.xml", TinyCascade("first"));
  EXPECT_EQ(LabelOf("signs"), "first");
  PutFile("signs.xml", "<half");
  PutFile("signs.xml", "<half written");
  EXPECT_EQ(LabelOf("signs"), "first");
  EXPECT_EQ(Must(catalog_.Export("signs")).xml, TinyCascade("first"));
  PutFile("signs.xml", TinyCascade("second"));
  EXPECT_EQ(LabelOf("signs"), "second");
  EXPECT_THAT(Import("signs", "x"), Fails(StatusCode::kFailedPrecondition, "folder"));
  EXPECT_THAT(catalog_.Delete("signs"), Fails(StatusCode::kFailedPrecondition, "folder"));
  std::filesystem::remove(files_.path() / "signs.xml");
  folders_.Refresh();
  EXPECT_THAT(catalog_.Resolve("signs"), Fails(StatusCode::kNotFound, "signs"));
}

TEST_F(CatalogTest, AFileThatThereWasNoTimeToReadIsServedAllTheSame) {
  files_.Write("signs.xml", TinyCascade("first"));
  folders_.Refresh(/*time_to_read=*/{});
  EXPECT_EQ(LabelOf("signs"), "first");
}

TEST_F(CatalogTest, PagesMergeTheStoreAndTheFolders) {
  for (const char* name : {"b", "b", "b", "d", "Z"}) Must(Import(name, "x"));
  for (const char* file : {"a.xml", "c.xml", "d.xml"}) PutFile(file, TinyCascade("x"));
  for (int size = 1; size <= 7; ++size) {
    std::string names;
    v1::ListModelsRequest request;
    request.set_page_size(size);
    do {
      const v1::ListModelsResponse page = Must(catalog_.List(request));
      for (const v1::Model& model : page.models()) names += wire::VersionName(model) + " ";
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    EXPECT_EQ(names, "Z@1 a b@1 b@2 b@3 c d@1 ") << size;
  }
}

}  // namespace
}  // namespace cascade::server
