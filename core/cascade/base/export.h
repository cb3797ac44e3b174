#pragma once

// Marks what libcascade exports. Everything else is hidden.
#define CASCADE_EXPORT __attribute__((visibility("default")))
