// The conformance policy in C, straight on the WIT: see README.md. Each call is a fresh instance, so nothing is freed.

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "policy.h"

#define INPUT(name) hook_policy_input_##name
#define EVENT(name, ...) hook_policy_input_method_event_##name(event, __VA_ARGS__)
#define COMMAND(name, ...) hook_policy_input_method_command_##name(INPUT(borrow_command)(command), __VA_ARGS__)
#define FILE_(name, ...) hook_policy_input_method_file_##name(INPUT(borrow_file)(file), ##__VA_ARGS__)
#define JOB(name, ...) hook_policy_process_method_job_##name(job, __VA_ARGS__)
#define REQUEST(name, ...) hook_policy_http_method_request_##name(request, ##__VA_ARGS__)
#define PROMPT(name, ...) hook_policy_model_method_prompt_##name(prompt, __VA_ARGS__)
#define IS(name) (strcmp(op, name) == 0)
#define MAX_ARGS 8

typedef policy_string_t string_t;
typedef INPUT(word_t) word_t;

static policy_borrow_event_t event;
static const char *op, *args[MAX_ARGS];
static size_t arg_count;
static hook_policy_capability_error_t refusal;
static FILE *seen;

static string_t *string(const char *text) {
    if (!text) return NULL;
    string_t *copy = malloc(sizeof *copy);
    policy_string_dup(copy, text);
    return copy;
}

static char *plain(string_t text) { return strndup((char *)text.ptr, text.len); }
static policy_list_u8_t *bytes(const char *text) { return (policy_list_u8_t *)string(text); }

static char *format(const char *pattern, ...) {
    static char text[4096];
    va_list values;
    va_start(values, pattern);
    vsnprintf(text, sizeof text, pattern, values);
    va_end(values);
    return text;
}

static const char *probe(const char *key) {
    string_t text;
    return EVENT(text, string(strdup(format("/probe/%s", key))), &text) ? plain(text) : NULL;
}

static void put(const char *text) { fputs(text, seen); }
static void put_string(string_t text) { fwrite(text.ptr, 1, text.len, seen); }
static void put_maybe(bool is_some, string_t *text) { is_some ? put_string(*text) : put("-"); }
static void put_bool(bool value) { put(value ? "true" : "false"); }
static void comma(size_t index) { put(index ? "," : ""); }

static void put_word(word_t word) {
    static const char *const marks[] = {"", "<pattern ", "<unknown "};
    put(marks[word.certainty]), put_string(word.text), put(word.certainty ? ">" : "");
}

static void put_programs(INPUT(list_own_command_t) commands) {
    for (size_t i = 0; i < commands.len; i++) {
        INPUT(own_command_t) command = commands.ptr[i];
        word_t program;
        COMMAND(program, &program), comma(i), put_word(program);
    }
}

static void put_command(INPUT(own_command_t) command) {
    word_t word;
    string_t text;
    INPUT(list_word_t) words;
    INPUT(list_tuple2_string_word_t) env;
    policy_list_string_t via;
    INPUT(list_own_command_t) sources;
    COMMAND(program, &word), put_word(word), COMMAND(args, &words);
    for (size_t i = 0; i < words.len; i++) put(","), put_word(words.ptr[i]);
    put("|"), COMMAND(cwd, &word), put_word(word), put("|"), COMMAND(env, &env);
    for (size_t i = 0; i < env.len; i++) comma(i), put_string(env.ptr[i].f0), put("="), put_word(env.ptr[i].f1);
    put("|"), COMMAND(via, &via);
    for (size_t i = 0; i < via.len; i++) comma(i), put_string(via.ptr[i]);
    put("|"), COMMAND(remote, &word) ? put_word(word) : put("-");
    put("|"), put_maybe(COMMAND(stdin, &text), &text);
    put("|"), COMMAND(fed_by, &sources), put_programs(sources);
    put("|"), COMMAND(code_from, &sources), put_programs(sources);
}

static void put_file(INPUT(own_file_t) file) {
    static const char *const accesses[] = {"read|", "write|", "delete|"};
    word_t path;
    string_t text;
    INPUT(own_command_t) command;
    put(accesses[FILE_(access)]), FILE_(path, &path), put_word(path);
    put("|"), put_bool(FILE_(recursive)), put("|"), put_bool(FILE_(exists)), put("|"), put_bool(FILE_(quiet));
    put("|"), put_maybe(FILE_(new_text, &text), &text);
    put("|"), put_maybe(FILE_(link, &text), &text);
    put("|"), put_maybe(FILE_(copy_of, &text), &text);
    put("|"), FILE_(command, &command) ? put_programs((INPUT(list_own_command_t)){&command, 1}) : put("-");
}

static void put_strings(policy_list_string_t texts) {
    for (size_t i = 0; i < texts.len; i++) comma(i), put_string(texts.ptr[i]);
}

static void put_parsed(INPUT(own_command_t) command) {
    string_t name;
    policy_list_string_t texts;
    INPUT(list_command_option_t) options;
    INPUT(list_operand_t) operands;
    COMMAND(usual_name, &name), put_string(name), put("|"), COMMAND(subcommand, &texts), put_strings(texts);
    put("|"), COMMAND(options, &options);
    for (size_t i = 0; i < options.len; i++) {
        comma(i), put_string(options.ptr[i].name), put("=");
        put_maybe(options.ptr[i].value.is_some, &options.ptr[i].value.val.text);
    }
    put("|"), COMMAND(operands, &operands);
    for (size_t i = 0; i < operands.len; i++) comma(i), put_word(operands.ptr[i].word);
    put("|"), COMMAND(reached_by, &texts), put_strings(texts);
    put("|"), put_bool(INPUT(method_command_presumed)(INPUT(borrow_command)(command)));
}

static void put_discards(INPUT(own_command_t) command) {
    INPUT(loss_t) loss;
    COMMAND(discards, &loss) ? put_strings(loss.files) : put("-");
}

static void put_statement(INPUT(own_statement_t) statement) {
    string_t text;
    INPUT(method_statement_verb)(INPUT(borrow_statement)(statement), &text), put_string(text), put(":");
    put_maybe(INPUT(method_statement_target)(INPUT(borrow_statement)(statement), &text), &text);
}

static void put_status(INPUT(own_file_t) file) {
    static const char *const statuses[] = {"missing:", "clean:", "changed:", "untracked:", "ignored:", "unknown:"};
    put(statuses[FILE_(status)]), put_bool(FILE_(saved));
}

static void put_event(void) {
    string_t text;
    EVENT(name, &text), put_string(text), put("|"), EVENT(agent, &text), put_string(text), put("|");
    EVENT(session_id, &text), put_string(text), put("|"), put_maybe(EVENT(tool, &text), &text), put("|");
    EVENT(cwd, &text), put_string(text), put("|"), EVENT(project_dir, &text), put_string(text), put("|");
    EVENT(home_dir, &text), put_string(text), put("|"), put_maybe(EVENT(branch, &text), &text), put("|");
    put_maybe(EVENT(default_branch, &text), &text), put("|"), put_bool(EVENT(incomplete, &text));
}

static bool is_named(const char *text) {
    for (size_t i = 0; i < arg_count; i++)
        if (strcmp(text, args[i]) == 0) return true;
    return false;
}

static bool is_short(const char *name) { return strlen(name) == 2 && name[1] != '-'; }

// What follows an option's name in the same word, if anything does.
static const char *attached(const char *text, bool needs_equals) {
    for (size_t i = 0; i < arg_count; i++) {
        size_t length = strlen(args[i]);
        if (strncmp(text, args[i], length) != 0) continue;
        if (text[length] == '=') return text + length + 1;
        if (!needs_equals && is_short(args[i])) return text + length;
    }
    return NULL;
}

static bool in_cluster(const char *text) {
    if (text[0] != '-' || strpbrk(text + 1, "-=")) return false;
    for (size_t i = 0; i < arg_count; i++)
        if (is_short(args[i]) && strchr(text, args[i][1])) return true;
    return false;
}

static void put_options(INPUT(own_command_t) command) {
    INPUT(list_word_t) words;
    COMMAND(args, &words);
    const char *value = NULL;
    bool unknown = false, flag = false, ended = false;
    for (size_t i = 0, operands = 0; i < words.len; i++) {
        const char *text = plain(words.ptr[i].text);
        bool is_unknown = words.ptr[i].certainty == HOOK_POLICY_INPUT_CERTAINTY_UNKNOWN;
        if (ended || text[0] != '-' || !text[1]) {
            if (IS("operands")) comma(operands++), put_word(words.ptr[i]);
            if (!ended && !value && is_unknown && strchr("$`", text[0])) value = text, unknown = true;
        } else if (strcmp(text, "--") == 0) {
            ended = true;
        } else if (is_named(text)) {
            flag = true;
            value = ++i < words.len ? plain(words.ptr[i].text) : "";
            unknown = i == words.len || words.ptr[i].certainty == HOOK_POLICY_INPUT_CERTAINTY_UNKNOWN;
        } else {
            flag |= attached(text, true) || in_cluster(text);
            if (attached(text, false)) value = attached(text, false), unknown = is_unknown;
        }
    }
    if (IS("flag")) put_bool(flag);
    if (IS("option")) put(!value ? "-" : unknown ? "unknown" : format("is %s", value));
}

static bool run(void) {
    string_t argv[MAX_ARGS];
    for (size_t i = 0; i < arg_count; i++) argv[i] = *string(args[i]);
    hook_policy_process_borrow_job_t job =
        hook_policy_process_borrow_job(hook_policy_process_constructor_job(&(policy_list_string_t){argv, arg_count}));
    if (probe("cwd")) JOB(cwd, string(probe("cwd")));
    if (probe("stdin")) JOB(stdin, string(probe("stdin")));
    if (probe("lock")) JOB(lock, string(probe("lock")));
    if (probe("timeout")) JOB(timeout_ms, atoi(probe("timeout")));
    hook_policy_process_output_t output;
    if (!JOB(run, &output, &refusal)) return false;
    fprintf(seen, "%d|%.1000s|%s|", output.status, plain(output.stdout_), plain(output.stderr_));
    return put_bool(output.truncated), true;
}

static hook_policy_http_borrow_request_t new_request(const char *method, const char *url) {
    return hook_policy_http_borrow_request(hook_policy_http_constructor_request(string(method), string(url)));
}

static bool call(void) {
    hook_policy_http_borrow_request_t request = new_request(args[0], args[1]);
    REQUEST(header, string("X-Probe"), string(args[2])), REQUEST(body, bytes(args[3]));
    if (probe("sign")) REQUEST(sign_query, string("sign"), string("TOKEN"), string(probe("sign")));
    if (probe("timeout")) REQUEST(timeout_ms, atoi(probe("timeout")));
    hook_policy_http_response_t response;
    if (!REQUEST(send, &response, &refusal)) return false;
    const char *reply = "-";
    for (size_t i = 0; i < response.headers.len; i++)
        if (strcmp(plain(response.headers.ptr[i].f0), "x-reply") == 0) reply = plain(response.headers.ptr[i].f1);
    fprintf(seen, "%d|%s|%.*s", response.status, reply, (int)response.body.len, response.body.ptr);
    return true;
}

static bool overlap(void) {
    hook_policy_http_borrow_request_t requests[MAX_ARGS], request;
    for (size_t i = 0; i < arg_count; i++) request = requests[i] = new_request("GET", args[i]), REQUEST(start);
    for (size_t i = 0; i < arg_count; i++) {
        hook_policy_http_response_t response;
        request = requests[i];
        if (!REQUEST(send, &response, &refusal)) return false;
        comma(i), fwrite(response.body.ptr, 1, response.body.len, seen);
    }
    return true;
}

static bool use_files(void) {
    string_t *path = string(args[0]);
    if (IS("write")) return hook_policy_files_write(path, bytes(args[1]), &refusal) && (put("-"), true);
    if (IS("remove")) return hook_policy_files_remove(path, &refusal) && (put("-"), true);
    if (IS("stat")) {
        hook_policy_files_option_entry_t found;
        if (!hook_policy_files_stat(path, &found, &refusal)) return false;
        if (!found.is_some) return put("-"), true;
        put_string(found.val.name), put("|"), put_bool(found.val.is_dir);
        fprintf(seen, "|%llu|%llu", found.val.size, found.val.modified_ms);
    } else if (IS("list")) {
        hook_policy_files_list_entry_t all;
        if (!hook_policy_files_list_dir(path, &all, &refusal)) return false;
        for (size_t i = 0; i < all.len; i++) comma(i), put_string(all.ptr[i].name), put(all.ptr[i].is_dir ? "/" : "");
    } else {
        policy_list_u8_t content;
        if (!(IS("read-part") ? hook_policy_files_read_part(path, atoi(args[1]), atoi(args[2]), &content, &refusal)
                              : hook_policy_files_read(path, &content, &refusal)))
            return false;
        for (size_t i = 0; i < content.len; i++) fprintf(seen, "%02x", content.ptr[i]);
    }
    return true;
}

static string_t *unless_empty(const char *text) { return *text ? string(text) : NULL; }

static bool use_state(void) {
    hook_policy_state_scope_t scope = strcmp(args[0], "session") ? HOOK_POLICY_STATE_SCOPE_LASTING : HOOK_POLICY_STATE_SCOPE_SESSION;
    string_t *key = string(args[1]), *next;
    policy_option_string_t old;
    bool swapped = false;
    if (IS("set")) return hook_policy_state_set(scope, key, unless_empty(args[2]), &refusal) && (put("-"), true);
    if (IS("get")) return hook_policy_state_get(scope, key, &old, &refusal) && (put_maybe(old.is_some, &old.val), true);
    if (IS("swap"))
        return hook_policy_state_swap(scope, key, unless_empty(args[2]), unless_empty(args[3]), &swapped, &refusal) &&
               (put_bool(swapped), true);
    do {
        if (!hook_policy_state_get(scope, key, &old, &refusal)) return false;
        next = string(format("%d", old.is_some ? atoi(plain(old.val)) + 1 : 1));
        if (!hook_policy_state_swap(scope, key, old.is_some ? &old.val : NULL, next, &swapped, &refusal)) return false;
    } while (!swapped);
    return put_string(*next), true;
}

static bool ask_model(void) {
    hook_policy_model_borrow_prompt_t prompt = hook_policy_model_borrow_prompt(hook_policy_model_constructor_prompt(string(args[0])));
    string_t reply;
    PROMPT(system, string(args[1])), PROMPT(max_tokens, 7);
    return PROMPT(ask, &reply, &refusal) && (put_string(reply), true);
}

static char *repeated(size_t count) { return memset(calloc(count + 1, 1), 'x', count); }

static void misbehave(void) {
    static void *volatile kept;
    static void (*volatile again)(void) = misbehave;
    char line[256] = "-";
    FILE *file = IS("open") ? fopen(args[0], "r") : NULL;
    if (file) fgets(line, sizeof line, file);
    if (IS("sleep")) sleep(3600);
    for (int i = 0; IS("flood") && i < 256; i++) puts(repeated(65535));
    while (IS("spin")) kept = NULL;
    if (IS("hog")) kept = malloc(1 << 30);
    if (IS("recurse")) again();
    put(IS("huge") ? repeated(32 << 20) : IS("getenv") && getenv(args[0]) ? getenv(args[0]) : line);
}

// False if a capability refused.
static bool observe(void) {
    string_t text, *first = string(args[0]);
    if (IS("run")) return run();
    if (IS("http")) return call();
    if (IS("overlap")) return overlap();
    if (IS("model")) return ask_model();
    if (IS("get") || IS("set") || IS("swap") || IS("count")) return use_state();
    if (IS("read") || IS("read-part") || IS("write") || IS("remove") || IS("stat") || IS("list") || IS("uncaught"))
        return use_files();

    if (IS("commands") || IS("option") || IS("flag") || IS("operands") || IS("parsed") || IS("discards")) {
        INPUT(list_own_command_t) commands;
        EVENT(commands, &commands);
        if (IS("parsed")) return put_parsed(commands.ptr[commands.len - 1]), true;
        if (IS("discards")) return put_discards(commands.ptr[commands.len - 1]), true;
        if (!IS("commands")) return put_options(commands.ptr[commands.len - 1]), true;
        for (size_t i = 0; i < commands.len; i++) put(i ? "\n" : ""), put_command(commands.ptr[i]);
    } else if (IS("sql")) {
        INPUT(list_own_statement_t) statements;
        EVENT(sql, &statements);
        for (size_t i = 0; i < statements.len; i++) comma(i), put_statement(statements.ptr[i]);
    } else if (IS("status")) {
        INPUT(list_own_file_t) files;
        EVENT(files, &files);
        for (size_t i = 0; i < files.len; i++) comma(i), put_status(files.ptr[i]);
    } else if (IS("files")) {
        INPUT(list_own_file_t) files;
        EVENT(files, &files);
        for (size_t i = 0; i < files.len; i++) put(i ? "\n" : ""), put_file(files.ptr[i]);
    } else if (IS("event")) put_event();
    else if (IS("text")) put_maybe(EVENT(text, first, &text), &text);
    else if (IS("size")) fprintf(seen, "%zu", EVENT(text, first, &text) ? text.len : 0);
    else if (IS("field")) put_maybe(EVENT(field, first, &text), &text);
    else if (IS("raw-field")) put_maybe(EVENT(raw_field, first, &text), &text);
    else if (IS("fact")) put_maybe(EVENT(fact, first, &text), &text);
    else if (IS("print")) puts(args[0]), fflush(stdout), put("-");
    else if (IS("now")) fprintf(seen, "%llu", hook_policy_runtime_now_ms());
    else if (IS("remaining")) fprintf(seen, "%llu", hook_policy_runtime_remaining_ms());
    else misbehave();
    return true;
}

static const char *greeting(policy_json_t *settings) {
    static char given[64] = "hello";
    const char *json = plain(*settings);
    return strcmp(json, "{}") == 0 || sscanf(json, "{\"greeting\":\"%63[^\"]\"}", given) == 1 ? given : NULL;
}

bool exports_policy_describe(policy_json_t *settings, policy_json_t *manifest, policy_string_t *error) {
    if (!greeting(settings)) return *error = *string(format("expected only a string `greeting`, not %s", plain(*settings))), false;
    *manifest = *string(
        "{\"name\": \"conformance\", \"version\": \"1.2.3\", \"limits\": {\"timeout\": \"30s\"},"
        " \"on\": [{\"event\": \"PreToolUse\", \"matcher\": \"Bash|Write\"}, {\"event\": \"UserPromptSubmit\"},"
        "          {\"event\": \"PermissionDenied\"}],"
        " \"grants\": {\"process\": [[\"sh\", \"-c\"]], \"http\": [\"127.0.0.1\"], \"secrets\": {\"TOKEN\": [\"127.0.0.1\"]},"
        "   \"files\": {\"read\": [\"{project}/docs\"], \"write\": [\"{project}/out\"]}, \"state\": true, \"model\": true}}");
    return true;
}

static policy_option_string_t some(const char *text) { return (policy_option_string_t){true, *string(text)}; }

static void set_extra(policy_decision_t *decision, const char *json) {
    decision->extra.is_some = true;
    decision->extra.val = *string(json);
}

bool exports_policy_evaluate(policy_borrow_event_t given, policy_json_t *settings, policy_decision_t *decision,
                             policy_string_t *error) {
    event = given;
    op = probe("op");
    while (arg_count < MAX_ARGS && (args[arg_count] = probe(strdup(format("args/%zu", arg_count))))) arg_count++;
    *decision = (policy_decision_t){.verdict = POLICY_VERDICT_ABSTAIN};

    if (IS("ask") || IS("defer") || IS("deny")) {
        decision->verdict = IS("ask") ? POLICY_VERDICT_ASK : IS("defer") ? POLICY_VERDICT_DEFER : POLICY_VERDICT_DENY;
        decision->reason = some(args[0]), decision->rule = some(args[1]), decision->context = some(args[2]);
    } else if (IS("allow")) decision->verdict = POLICY_VERDICT_ALLOW;
    else if (IS("rewrite")) set_extra(decision, format("{\"updated-input\": {\"command\": \"%s\"}}", args[0]));
    else if (IS("notice")) set_extra(decision, format("{\"user-message\": \"%s\"}", args[0]));
    else if (IS("retry")) set_extra(decision, "{\"retry\": true}");
    else if (IS("extra")) set_extra(decision, format("{\"%s\": true}", args[0]));
    else if (IS("greeting")) decision->context = some(greeting(settings));
    else if (IS("crash")) assert(!"the author's message");
    else if (!IS("abstain")) {
        char *text;
        size_t length;
        seen = open_memstream(&text, &length);
        if (!observe()) {
            if (IS("uncaught")) return *error = refusal.message, false;
            put_string(refusal.kind), put(": "), put_string(refusal.message);
        }
        fclose(seen);
        decision->context = (policy_option_string_t){true, {(uint8_t *)text, length}};
    }
    return true;
}
