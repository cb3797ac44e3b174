#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cascade::server {

// The first argument with which the server's program runs itself to train a job.
inline constexpr char kWorkerFlag[] = "--internal-worker";

// The whole command line of a job's process.
std::vector<std::string> WorkerArguments(const std::filesystem::path& data_folder,
                                         const std::string& job, int threads);

// The main function of that process.
int WorkerMain(std::span<char*> arguments);

}  // namespace cascade::server
