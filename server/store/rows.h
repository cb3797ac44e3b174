#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <absl/status/statusor.h>
#include <google/protobuf/timestamp.pb.h>

#include "server/store/database.h"

// What the tables of models, datasets and jobs have in common.
namespace cascade::server {

template <class Message>
absl::StatusOr<Message> ParseStored(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) return absl::DataLossError("the database is damaged");
  return message;
}

inline google::protobuf::Timestamp Now(Transaction& sql) {
  const int64_t milliseconds = sql.Run("SELECT now_ms()")[0][0].number;
  google::protobuf::Timestamp time;
  time.set_seconds(milliseconds / 1000);
  time.set_nanos(milliseconds % 1000 * 1'000'000);
  return time;
}

// Counts from 1 under each name, and never gives a number twice.
inline int64_t NextNumber(Transaction& sql, const std::string& counter) {
  return sql
      .Run(
          "INSERT INTO counters VALUES (?, 1) "
          "ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value",
          {counter})[0][0]
      .number;
}

inline absl::Status CheckRequestId(const std::string& id) {
  if (id.size() <= 128) return absl::OkStatus();
  return absl::InvalidArgumentError("request_id is longer than 128 bytes");
}

inline absl::Status ReusedRequestId() {
  return absl::AlreadyExistsError("this request_id was used for a different request");
}

inline absl::StatusOr<int> PageSize(int asked) {
  if (asked < 0) return absl::InvalidArgumentError("page_size is negative");
  return asked == 0 ? 100 : std::min(asked, 1000);
}

inline absl::Status BadPageToken() {
  return absl::InvalidArgumentError("page_token is not one that this call gave");
}

}  // namespace cascade::server
