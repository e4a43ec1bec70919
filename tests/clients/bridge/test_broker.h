// A real Mosquitto on a free loopback port, and a client that publishes to it.
#pragma once

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <mosquitto.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace hearth {

class TestBroker {
 public:
  explicit TestBroker(const std::filesystem::path& folder) : config_(folder / "mosquitto.conf") {
    // As root, Mosquitto would change user and so forget to die with the test.
    std::ofstream(config_) << "listener " << port_ << " 127.0.0.1\nallow_anonymous true\n"
                           << "user root\nset_tcp_nodelay true\n";
    mosquitto_lib_init();
    Start();
  }
  ~TestBroker() { Stop(); }

  std::string url() const { return "mqtt://127.0.0.1:" + std::to_string(port_); }

  // Returns once the broker has the message.
  void Publish(const std::string& topic, const std::string& payload, bool retain) {
    acknowledged_ = false;
    mosquitto_publish(publisher_, nullptr, topic.c_str(), static_cast<int>(payload.size()),
                      payload.data(), 1, retain);
    while (!acknowledged_) ASSERT_EQ(mosquitto_loop(publisher_, 1000, 1), MOSQ_ERR_SUCCESS);
  }

  void Start() {
    int ends[2];
    ASSERT_EQ(pipe(ends), 0);
    if ((process_ = fork()) == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      dup2(ends[1], STDERR_FILENO);
      execl("/usr/sbin/mosquitto", "mosquitto", "-c", config_.c_str(), nullptr);
      _exit(1);
    }
    close(ends[1]);
    log_ = fdopen(ends[0], "r");
    for (char line[500] = ""; !std::string_view(line).ends_with(" running\n");) {
      ASSERT_NE(std::fgets(line, sizeof line, log_), nullptr) << "no Mosquitto: " << line;
    }
    publisher_ = mosquitto_new(nullptr, true, &acknowledged_);
    mosquitto_int_option(publisher_, MOSQ_OPT_TCP_NODELAY, 1);
    mosquitto_publish_callback_set(
        publisher_, [](mosquitto*, void* flag, int) { *static_cast<bool*>(flag) = true; });
    ASSERT_EQ(mosquitto_connect(publisher_, "127.0.0.1", port_, 600), MOSQ_ERR_SUCCESS);
  }

  void Stop() {
    if (process_ <= 0) return;
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), nullptr, 0);
    mosquitto_destroy(std::exchange(publisher_, nullptr));
    std::fclose(log_);
  }

 private:
  static int FreePort() {
    sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
    close(probe);
    return ntohs(address.sin_port);
  }

  std::filesystem::path config_;
  int port_ = FreePort();
  pid_t process_ = 0;
  std::FILE* log_ = nullptr;
  mosquitto* publisher_ = nullptr;
  bool acknowledged_ = false;
};

}  // namespace hearth
