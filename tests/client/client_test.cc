#include "cascade/client/client.h"

#include <random>

#include "cascade/client/upload.h"
#include "server/server.h"
#include "server/store/dataset_store.h"
#include "server/telemetry/log.h"
#include "tests/server/store_fixture.h"

namespace cascade::client {
namespace {

using absl::StatusCode;
using test::Must;

std::string Noise(size_t size, int seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class ClientTest : public testing::Test {
 protected:
  std::unique_ptr<server::Server> StartServer() {
    server::SetLogLevel(server::LogLevel::kError);
    const server::Endpoint any_port{"127.0.0.1", 0};
    return Must(server::Server::Start({any_port, any_port, folder_.path() / "data"}));
  }

  absl::StatusOr<v1::Dataset> Upload(const Dataset& dataset, const ItemReader& read = {}) {
    return UploadDataset(client_, dataset, {read, [&](const UploadProgress& now) { last_ = now; }});
  }

  test::TempDir folder_;
  std::unique_ptr<server::Server> server_ = StartServer();
  Client client_{{.server = server_->address()}};
  UploadProgress last_;
};

TEST_F(ClientTest, FilesOfAnySizeArriveWhole) {
  const std::vector<std::string> files = {Noise(1, 1), Noise(1 << 20, 2), Noise(5'000'001, 3)};
  Dataset dataset;
  for (const std::string& bytes : files) {
    dataset.items.push_back({folder_.Write(std::to_string(bytes.size()) + ".png", bytes)});
  }
  const v1::Dataset uploaded = Must(Upload(dataset));
  EXPECT_EQ(last_.files_read, 3);
  EXPECT_EQ(last_.bytes_sent, uploaded.size_bytes());

  const auto database = server::OpenSqliteToRead(folder_.path() / "data");
  server::DatasetStore store(*database);
  const v1::Manifest manifest = Must(store.GetManifest(uploaded.name()));
  for (size_t i = 0; i < files.size(); ++i) {
    EXPECT_TRUE(Must(store.ReadItem(manifest.items(i))) == files[i]) << i;
  }
}

TEST_F(ClientTest, AnInterruptedUploadResumesAndARepeatedOneSendsNothing) {
  // The names make a manifest of several chunks.
  const Dataset dataset{std::vector<Item>(9000, {std::string(200, 'n')})};
  const ItemReader read = [](size_t i) { return std::to_string(i); };
  const ItemReader failing = [&](size_t i) {
    return i < 8000 ? read(i) : absl::DataLossError("unplugged");
  };
  EXPECT_THAT(Upload(dataset, failing), test::Fails(StatusCode::kDataLoss, "unplugged"));

  const v1::Dataset uploaded = Must(Upload(dataset, read));
  EXPECT_EQ(uploaded.files(), 9000);
  EXPECT_GT(last_.bytes_sent, 0);
  EXPECT_LT(last_.bytes_sent, uploaded.size_bytes() * 3 / 4);
  EXPECT_EQ(Must(Upload(dataset, read)).name(), uploaded.name());
  EXPECT_EQ(last_.bytes_sent, 0);
}

TEST_F(ClientTest, AStreamAnswersEachFrameInOrderAndABadOneAlone) {
  auto import = Named<v1::ImportModelRequest>("tiny");
  import.set_xml(test::TinyCascade("thing"));
  Must(client_.ImportModel(import));

  const std::unique_ptr<FrameStream> stream = client_.StreamDetect();
  for (int id = 0; id < 5; ++id) {
    v1::StreamDetectRequest request;
    request.set_frame_id(id);
    request.mutable_frame()->add_models("tiny");
    v1::RawImage& raw = *request.mutable_frame()->mutable_image()->mutable_raw();
    raw.set_width(20 + id);
    raw.set_height(20);
    raw.set_format(v1::PIXEL_FORMAT_GREY);
    raw.set_pixels(Noise(id == 2 ? 10 : raw.width() * 20, id));
    ASSERT_TRUE(stream->Write(request));
  }
  stream->WritesDone();
  for (int id = 0; id < 5; ++id) {
    const v1::StreamDetectResponse answer = stream->Read().value();
    EXPECT_EQ(answer.frame_id(), id);
    EXPECT_EQ(answer.result().has_error(), id == 2);
    EXPECT_EQ(answer.result().response().width(), id == 2 ? 0 : 20 + id);
  }
  EXPECT_FALSE(stream->Read());
  Must(stream->Finish());
}

TEST_F(ClientTest, SaysWhereItLookedForAServerThatIsGone) {
  Must(client_.CheckHealth());
  const std::string address = server_->address();
  server_.reset();
  EXPECT_THAT(client_.CheckHealth(), test::Fails(StatusCode::kUnavailable, address));
}

}  // namespace
}  // namespace cascade::client
