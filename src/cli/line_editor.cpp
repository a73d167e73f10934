#include "cli/line_editor.h"

#include <histedit.h>

#include <algorithm>
#include <clocale>

#include "base/text.h"
#include "cli/terminal.h"

namespace querent::cli {
namespace {

constexpr int kHistorySize = 5000;
constexpr size_t kMostListed = 60;

}  // namespace

struct LineEditor::State {
  std::filesystem::path history_file;
  Completer completer;
  std::unique_ptr<History, decltype(&history_end)> entries{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("querent", stdin, stdout, stderr), el_end};
  std::string prompt;
  std::string draft;
  bool was_interrupted = false;

  static State& of(EditLine* editor) {
    State* state = nullptr;
    el_get(editor, EL_CLIENTDATA, &state);
    return *state;
  }

  static unsigned char interrupt(EditLine* editor, int /*key*/) {
    of(editor).was_interrupted = true;
    std::ignore = print("^C\n");
    return CC_NEWLINE;
  }

  static unsigned char insert_draft(EditLine* editor, int /*key*/) {
    el_insertstr(editor, std::exchange(of(editor).draft, "").c_str());
    return CC_REFRESH;
  }

  static unsigned char complete(EditLine* editor, int /*key*/) {
    const LineInfo* line = el_line(editor);
    const std::string_view before(line->buffer, line->cursor);
    const std::string word(before.substr(before.find_last_of(" \t\n,()=<>+-*/;") + 1));
    std::vector<std::string> choices = of(editor).completer({line->buffer, line->lastchar}, word);
    if (choices.empty()) return CC_ERROR;
    std::string shared = choices.front();
    for (const std::string& choice : choices) shared.erase(std::ranges::mismatch(shared, choice).in1, shared.end());
    if (is_utf8(shared) && shared.size() >= word.size() && shared != word) {
      el_deletestr(editor,
                   static_cast<int>(std::ranges::count_if(word, [](char byte) { return (byte & 0xC0) != 0x80; })));
      el_insertstr(editor, shared.c_str());
      return CC_REFRESH;
    }
    if (choices.size() > kMostListed) {
      choices.resize(kMostListed);
      choices.emplace_back("…");
    }
    std::ignore = print("\n" + printable(join(choices, "  ")) + "\n");
    return CC_REDISPLAY;
  }
};

LineEditor::LineEditor(std::filesystem::path history_file, Completer completer) {
  // libedit decodes by the locale, and statements are UTF-8 whatever that is.
  std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");
  state_ = std::make_unique<State>(std::move(history_file), std::move(completer));
  HistEvent event;
  history(state_->entries.get(), &event, H_SETSIZE, kHistorySize);
  history(state_->entries.get(), &event, H_SETUNIQUE, 1);
  history(state_->entries.get(), &event, H_LOAD, state_->history_file.c_str());

  EditLine* editor = state_->editor.get();
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_HIST, history, state_->entries.get());
  el_set(editor, EL_PROMPT, +[](EditLine* each) { return State::of(each).prompt.data(); });
  // At the prompt, Ctrl-C is a key that drops the line. It is a signal only while something runs.
  el_set(editor, EL_SETTY, "-d", "-isig", nullptr);
  const auto bind = [&](const char* key, const char* name, unsigned char (*action)(EditLine*, int)) {
    if (action != nullptr) el_set(editor, EL_ADDFN, name, name, action);
    el_set(editor, EL_BIND, key, name, nullptr);
  };
  bind("^C", "querent-interrupt", State::interrupt);
  bind("^I", "querent-complete", State::complete);
  bind("^^", "querent-draft", State::insert_draft);
  bind("^R", "em-inc-search-prev", nullptr);
  bind("^W", "ed-delete-prev-word", nullptr);
  bind("\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor, nullptr);
}

LineEditor::~LineEditor() = default;

LineEditor::Line LineEditor::read(const std::string& prompt, const std::string& draft) {
  state_->prompt = prompt;
  state_->draft = draft;
  // Pushing the draft itself would make each of its line feeds an Enter.
  if (!draft.empty()) el_push(state_->editor.get(), "\x1e");
  el_resize(state_->editor.get());
  int count = 0;
  const char* text = el_gets(state_->editor.get(), &count);
  if (std::exchange(state_->was_interrupted, false)) return {Line::Ending::interrupted};
  return text == nullptr ? Line{Line::Ending::closed} : Line{Line::Ending::entered, text};
}

char LineEditor::read_key() {
  char key = '\0';
  el_set(state_->editor.get(), EL_PREP_TERM, 1);
  el_getc(state_->editor.get(), &key);
  el_set(state_->editor.get(), EL_PREP_TERM, 0);
  return key;
}

void LineEditor::remember(const std::string& entry) {
  HistEvent event;
  history(state_->entries.get(), &event, H_ENTER, entry.c_str());
  history(state_->entries.get(), &event, H_SAVE, state_->history_file.c_str());
}

}  // namespace querent::cli
