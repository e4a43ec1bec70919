// Real PostgreSQL databases, and nodes that share one.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

#include "absl/strings/ascii.h"
#include "base/status_macros.h"
#include "server/derived/version.h"
#include "server/storage/migrations.h"
#include "server/storage/postgres/follower.h"
#include "server/storage/postgres/lease.h"
#include "tests/must.h"

namespace hearth::testing {

inline bool NeverCallOff() { return false; }

// A new database, on a server that all tests of the process share.
class TestDatabase {
 public:
  TestDatabase() {
    static int count = 0;
    name_ = "test" + std::to_string(++count);
    Must(Connect("postgres")
             ->RunScript(("CREATE DATABASE " + name_ + " OWNER hearth").c_str(), absl::Minutes(1)));
  }

  std::vector<server::DatabaseHost> hosts() const {
    return Must(server::ParseDatabaseAddress(Host() + " user=hearth dbname=" + name_));
  }
  // As the superuser.
  std::unique_ptr<server::Connection> Connect() const { return Connect(name_); }
  void Run(const std::string& sql) const { Must(Connect()->RunScript(sql.c_str())); }
  int64_t Number(const char* sql) const { return Must(Connect()->Run(sql)).Number(0, 0); }

 private:
  static std::string Host() {
    static const std::unique_ptr<FILE, int (*)(FILE*)> server(
        popen("exec python3 -B " HEARTH_SOURCE "/tests/end_to_end/postgres.py", "re"), pclose);
    static const std::string host = [] {
      char line[100] = "";
      if (std::fgets(line, sizeof line, server.get()) == nullptr) {
        throw std::runtime_error("PostgreSQL did not start");
      }
      return std::string(absl::StripAsciiWhitespace(line));
    }();
    return host;
  }

  static std::unique_ptr<server::Connection> Connect(const std::string& name) {
    const auto hosts = Must(server::ParseDatabaseAddress(Host() + " user=postgres dbname=" + name));
    return Must(server::Connection::Open(hosts[0], NeverCallOff));
  }

  std::string name_;
};

struct TestNode {
  TestNode(const TestDatabase& shared, std::unique_ptr<server::OwnTables> own)
      : database(shared.hosts()), own(std::move(own)) {}
  TestNode(const TestDatabase& shared, const std::filesystem::path& folder)
      : TestNode(shared, Must(server::OwnTables::Open(folder, server::kDerivedVersion))) {}

  // Returns whether it had to start afresh.
  bool Follow() {
    bool afresh = false;
    Must(follower.Follow(0, [&](const server::Follower::News& news, server::Store&) {
      afresh = news.starts_afresh;
      return absl::OkStatus();
    }));
    return afresh;
  }

  // Returns whether it got the lease. With `has_waited`, as if that had run out.
  bool Lead(const Clock& clock, bool has_waited = false) {
    store.reset();
    Must(own->DropUnsure());
    server::Lease::Sight sight = Must(lease.Look());
    sight.has_run_out = has_waited;
    std::optional<server::Term> term = Must(lease.Take(sight, *own, "test"));
    // A holder that is well commits now and then.
    if (!term && has_waited) return Lead(clock, has_waited);
    if (!term) return false;
    store = server::ActiveStore::Start(clock, database, *own, *term);
    Follow();
    Must(store->Load());
    return true;
  }

  server::Database database;
  std::unique_ptr<server::OwnTables> own;
  server::Lease lease{database, NeverCallOff};
  server::Follower follower{database, *own, NeverCallOff};
  std::shared_ptr<server::ActiveStore> store;
};

}  // namespace hearth::testing
