#include "cli/line_editor.h"

#include <histedit.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <csignal>

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

constexpr int kHistorySize = 5000;
constexpr size_t kMostListed = 60;
constexpr std::string_view kMarkPastes = "\x1b[?2004h";
constexpr std::string_view kLeavePastesUnmarked = "\x1b[?2004l";
constexpr std::wstring_view kPasteEnd = L"\x1b[201~";

// A function of ours can call one of libedit's only by pressing a key for it. No keyboard has these.
constexpr const char* kAcceptKey = "\x1b[900~";
constexpr const char* kEarlierKey = "\x1b[901~";
constexpr const char* kLaterKey = "\x1b[902~";
constexpr const char* kLineUpKey = "\x1b[903~";
constexpr const char* kLineDownKey = "\x1b[904~";
constexpr const char* kDraftKey = "\x1b[905~";

using Entries = std::unique_ptr<History, decltype(&history_end)>;

Entries load_history(const std::filesystem::path& file) {
  Entries entries(history_init(), history_end);
  HistEvent event;
  history(entries.get(), &event, H_SETSIZE, kHistorySize);
  history(entries.get(), &event, H_SETUNIQUE, 1);
  history(entries.get(), &event, H_LOAD, file.c_str());
  return entries;
}

std::string_view before_cursor(EditLine* editor) { return {el_line(editor)->buffer, el_line(editor)->cursor}; }
std::string_view after_cursor(EditLine* editor) { return {el_line(editor)->cursor, el_line(editor)->lastchar}; }
std::string whole_text(EditLine* editor) { return {el_line(editor)->buffer, el_line(editor)->lastchar}; }

unsigned char press(EditLine* editor, const char* key) {
  el_push(editor, key);
  return CC_NORM;
}

unsigned char go_up(EditLine* editor, int /*key*/) {
  return press(editor, before_cursor(editor).find('\n') == std::string_view::npos ? kEarlierKey : kLineUpKey);
}

unsigned char go_down(EditLine* editor, int /*key*/) {
  return press(editor, after_cursor(editor).find('\n') == std::string_view::npos ? kLaterKey : kLineDownKey);
}

unsigned char go_to_line_start(EditLine* editor, int /*key*/) {
  const std::wstring_view before(el_wline(editor)->buffer, el_wline(editor)->cursor);
  el_cursor(editor, -static_cast<int>(before.size() - (before.rfind(L'\n') + 1)));
  return CC_CURSOR;
}

unsigned char go_to_line_end(EditLine* editor, int /*key*/) {
  const std::wstring_view after(el_wline(editor)->cursor, el_wline(editor)->lastchar);
  el_cursor(editor, static_cast<int>(std::min(after.size(), after.find(L'\n'))));
  return CC_CURSOR;
}

unsigned char break_line(EditLine* editor, int /*key*/) {
  el_insertstr(editor, "\n");
  return CC_REFRESH;
}

/// What is pasted is text: its tabs complete nothing, and its line ends run nothing.
unsigned char paste(EditLine* editor, int /*key*/) {
  std::wstring pasted;
  for (wchar_t c = 0; !pasted.ends_with(kPasteEnd) && el_wgetc(editor, &c) == 1;) pasted += c;
  std::wstring text;
  wchar_t last = 0;
  for (const wchar_t c : pasted.substr(0, pasted.rfind(kPasteEnd))) {
    if (std::exchange(last, c) != L'\r' || c != L'\n') text += c == L'\r' ? L'\n' : c;
  }
  el_winsertstr(editor, text.c_str());
  return CC_REFRESH;
}

unsigned char suspend(EditLine* editor, int /*key*/) {
  el_set(editor, EL_PREP_TERM, 0);
  std::ignore = print(kLeavePastesUnmarked);
  std::ignore = std::raise(SIGTSTP);
  std::ignore = print(kMarkPastes);
  el_set(editor, EL_PREP_TERM, 1);
  return CC_REDISPLAY;
}

}  // namespace

struct LineEditor::State {
  std::filesystem::path history_file;
  Completer completer;
  Entries entries = load_history(history_file);
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("querent", stdin, stdout, stderr), el_end};
  std::string prompt;
  std::string draft;
  IsWhole is_whole;
  bool was_interrupted = false;

  static State& of(EditLine* editor) {
    State* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *state;
  }

  static unsigned char enter(EditLine* editor, int key) {
    return of(editor).is_whole(whole_text(editor)) ? press(editor, kAcceptKey) : break_line(editor, key);
  }

  static unsigned char interrupt(EditLine* editor, int /*key*/) {
    of(editor).was_interrupted = true;
    return press(editor, kAcceptKey);
  }

  static unsigned char insert_draft(EditLine* editor, int /*key*/) {
    el_insertstr(editor, std::exchange(of(editor).draft, "").c_str());
    return CC_REFRESH;
  }

  static unsigned char complete(EditLine* editor, int /*key*/) {
    const std::string before(before_cursor(editor));
    const std::string word(before.substr(before.find_last_of(" \t\n,()=<>+-*/;") + 1));
    if (trim(before.substr(before.rfind('\n') + 1)).empty()) {
      el_insertstr(editor, "  ");
      return CC_REFRESH;
    }
    std::vector<std::string> choices =
        of(editor).completer(whole_text(editor), before.substr(0, before.size() - word.size()), word);
    if (choices.empty()) return CC_ERROR;
    std::string shared = choices.front();
    for (const std::string& choice : choices) shared.erase(std::ranges::mismatch(shared, choice).in1, shared.end());
    if (printable(shared) == shared && shared.size() >= word.size() && shared != word) {
      el_deletestr(editor,
                   static_cast<int>(std::ranges::count_if(word, [](char byte) { return (byte & 0xC0) != 0x80; })));
      el_insertstr(editor, shared.c_str());
      return CC_REFRESH;
    }
    if (choices.size() > kMostListed) {
      choices.resize(kMostListed);
      choices.emplace_back("…");
    }
    const std::string to_the_bottom(std::ranges::count(after_cursor(editor), '\n') + 1, '\n');
    std::ignore = print(to_the_bottom + printable(join(choices, "  ")) + "\n");
    el_set(editor, EL_REFRESH);
    return CC_NORM;
  }
};

LineEditor::LineEditor(std::filesystem::path history_file, Completer completer) {
  // libedit decodes by the locale, and statements are UTF-8 whatever that is.
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");
  state_ = std::make_unique<State>(std::move(history_file), std::move(completer));

  EditLine* editor = state_->editor.get();
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, state_->entries.get());
  el_set(editor, EL_PROMPT, +[](EditLine* each) { return State::of(each).prompt.data(); });
  // At the prompt, Ctrl-C is a key that drops the entry. It is a signal only while something runs. Enter and a line
  // feed stay apart, so that a pasted CRLF can be told from two lines.
  el_set(editor, EL_SETTY, "-d", "-isig", "-icrnl", "-inlcr", nullptr);
  const auto bind = [&](const char* name, unsigned char (*action)(EditLine*, int),
                        std::initializer_list<const char*> keys) {
    if (action != nullptr) el_set(editor, EL_ADDFN, name, name, action);
    for (const char* key : keys) el_set(editor, EL_BIND, key, name, nullptr);
  };
  bind("querent-enter", State::enter, {"^M", "^J"});
  bind("querent-break-line", break_line, {"\\e^M"});
  bind("querent-interrupt", State::interrupt, {"^C"});
  bind("querent-suspend", suspend, {"^Z"});
  bind("querent-complete", State::complete, {"^I"});
  bind("querent-paste", paste, {"\\e[200~"});
  bind("querent-up", go_up, {"\\e[A", "\\eOA"});
  bind("querent-down", go_down, {"\\e[B", "\\eOB"});
  bind("querent-line-start", go_to_line_start, {"^A", "\\e[H", "\\eOH", "\\e[1~"});
  bind("querent-line-end", go_to_line_end, {"^E", "\\e[F", "\\eOF", "\\e[4~"});
  bind("querent-draft", State::insert_draft, {kDraftKey});
  bind("ed-newline", nullptr, {kAcceptKey});
  bind("ed-prev-history", nullptr, {kEarlierKey});
  bind("ed-next-history", nullptr, {kLaterKey});
  bind("ed-prev-line", nullptr, {kLineUpKey});
  bind("ed-next-line", nullptr, {kLineDownKey});
  bind("em-inc-search-prev", nullptr, {"^R"});
  bind("ed-delete-prev-word", nullptr, {"^W"});
  bind("ed-delete-next-char", nullptr, {"\\e[3~"});
  bind("ed-prev-word", nullptr, {"\\e[1;5D"});
  bind("em-next-word", nullptr, {"\\e[1;5C"});
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() = default;

std::optional<std::string> LineEditor::read(const std::string& prompt, const IsWhole& is_whole,
                                            const std::string& draft) {
  EditLine* editor = state_->editor.get();
  state_->prompt = prompt;
  state_->is_whole = is_whole;
  state_->draft = draft;
  // Pushing the draft itself would make each of its line feeds an Enter.
  if (!draft.empty()) el_push(editor, kDraftKey);
  el_resize(editor);
  const ExitOnInterrupt waiting;
  // Before the prompt shows, so that no key meant for it is taken by the terminal.
  el_set(editor, EL_PREP_TERM, 1);
  std::ignore = print(kMarkPastes);
  int count = 0;
  const char* text = el_gets(editor, &count);
  std::ignore = print(kLeavePastesUnmarked);
  if (std::exchange(state_->was_interrupted, false)) return "";
  if (text != nullptr) return std::string(trim(text));
  std::ignore = print("\n");
  return std::nullopt;
}

char LineEditor::read_key(std::string_view invitation) {
  const ExitOnInterrupt waiting;
  char key = '\0';
  el_set(state_->editor.get(), EL_PREP_TERM, 1);
  tcflush(STDIN_FILENO, TCIFLUSH);
  std::ignore = print(invitation);
  el_getc(state_->editor.get(), &key);
  tcflush(STDIN_FILENO, TCIFLUSH);
  el_set(state_->editor.get(), EL_PREP_TERM, 0);
  return key;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(state_->entries.get(), &event, H_ENTER, entry.c_str());
  // Read anew, to keep what other shells have added.
  const Entries saved = load_history(state_->history_file);
  history(saved.get(), &event, H_ENTER, entry.c_str());
  history(saved.get(), &event, H_SAVE, state_->history_file.c_str());
}

}  // namespace querent::cli
