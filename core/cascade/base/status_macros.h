#pragma once

#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

// Returns from the function if `expression`, an absl::Status, is an error.
#define CASCADE_RETURN_IF_ERROR(expression)                                 \
  do {                                                                      \
    if (absl::Status cascade_status = (expression); !cascade_status.ok()) { \
      return cascade_status;                                                \
    }                                                                       \
  } while (false)

// Moves the value of `expression`, an absl::StatusOr, into `target`, or returns its error.
#define CASCADE_ASSIGN_OR_RETURN(target, expression) \
  CASCADE_ASSIGN_VIA(CASCADE_JOIN(cascade_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define CASCADE_ASSIGN_VIA(result, target, expression) \
  auto result = (expression);                          \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define CASCADE_JOIN(a, b) CASCADE_JOIN_EXPANDED(a, b)
#define CASCADE_JOIN_EXPANDED(a, b) a##b
