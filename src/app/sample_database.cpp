#include "app/sample_database.h"

#include <unistd.h>

#include "base/embed.h"
#include "base/text.h"
#include "system/crypto.h"
#include "system/files.h"

QUERENT_EMBED(querent_sample_shop);

namespace querent::app {
namespace {

constexpr Milliseconds kPatience{60000};
constexpr size_t kLogTail = 1500;

}  // namespace

SampleDatabase::~SampleDatabase() {
  server_.reset();
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove_all(folder_, ignored);
}

Result<DatabasePtr> SampleDatabase::start(App& app, const Caller& caller) {
  folder_ = std::filesystem::temp_directory_path() / ("querent-demo-" + system::random_hex(6));
  TRY(system::make_private_folder(folder_));
  TRY(start_server(caller.stop));
  Login login{.user = "root", .socket = folder_ / "socket", .password = "", .option_files = {.file = "/dev/null"}};
  RowCollector unseen;
  const RunOutcome loaded = app.editor.run({.actor = "demo", .stop = caller.stop}, TRY(app.connections.open(login)),
                                           {.sql = querent_sample_shop, .confirmed = true}, unseen);
  if (loaded.error) return fail(*loaded.error);
  login.database = "roastery";
  return app.connections.open(login, kDefaultConnection);
}

Result<> SampleDatabase::start_server(const std::stop_token& stop) {
  // Debian keeps the server outside an ordinary user's PATH.
  const auto server = system::find_program("mariadbd").value_or("/usr/sbin/mariadbd");
  if (!system::find_program(server.string()) || !system::find_program("mariadb-install-db")) {
    return fail(Errc::database_unreachable,
                "the demo needs MariaDB's programs: sudo apt-get install mariadb-server-core");
  }
  const auto command = [&](const std::string& program, std::initializer_list<std::string> options) {
    std::vector<std::string> argv{program, "--no-defaults", "--datadir=" + (folder_ / "data").string(),
                                  "--innodb-log-file-size=8M"};
    if (geteuid() == 0) argv.emplace_back("--user=root");
    argv.insert(argv.end(), options);
    return system::Child::start(argv, {.output = folder_ / "log"});
  };
  if (TRY(command("mariadb-install-db", {"--auth-root-authentication-method=normal", "--skip-test-db"})).wait(stop) !=
      0) {
    return fail(failure("could not be set up"));
  }
  server_ =
      TRY(command(server, {"--skip-networking", "--socket=" + (folder_ / "socket").string(), "--performance-schema"}));
  std::error_code ignored;
  for (const auto start = Clock::now(); !std::filesystem::exists(folder_ / "socket", ignored);
       std::this_thread::sleep_for(Milliseconds(20))) {
    if (!server_->running() || since(start) > kPatience || stop.stop_requested()) return fail(failure("did not start"));
  }
  return {};
}

Error SampleDatabase::failure(std::string_view what) const {
  const std::string log = system::read_file(folder_ / "log").value_or("");
  return {Errc::database_unreachable,
          fmt::format("the sample database {}:\n{}", what, log.substr(log.size() - std::min(log.size(), kLogTail)))};
}

}  // namespace querent::app
