#include "cli/arguments.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"

typedef struct {
    const Command *command;
    TextList words;
    size_t next;
    Arguments *arguments;
} Parser;

const char *choice_at(const char *choices, int index, int *length) {
    if (index < 0) return NULL;
    for (; index > 0; index--) {
        choices = strchr(choices, '|');
        if (!choices) return NULL;
        choices++;
    }
    *length = (int)strcspn(choices, "|");
    return choices;
}

static bool is_bounded(const Option *option) {
    return option->least != 0 || option->most != 0;
}

bool option_admits(const Option *option, double value) {
    return isfinite(value) && (!is_bounded(option) || (value >= option->least && value <= option->most));
}

static bool refuse_number(const Option *option, const char *text, Error *error) {
    const char *sort = option->type == OPTION_INTEGER ? "a whole number" : "a number";
    if (!is_bounded(option))
        return FAIL(error, ERROR_INPUT, "--%s takes %s, not '%s'", option->name, sort, text);
    return FAIL(error, ERROR_INPUT, "--%s takes %s from %.15g to %.15g, not '%s'", option->name, sort,
                option->least, option->most, text);
}

static bool store_integer(const Option *option, const char *text, long *field, Error *error) {
    char *end;
    errno = 0;
    *field = strtol(text, &end, 10);
    if (end == text || *end || errno || !option_admits(option, (double)*field))
        return refuse_number(option, text, error);
    return true;
}

static bool store_number(const Option *option, const char *text, double *field, Error *error) {
    char *end;
    *field = strtod(text, &end);
    if (end == text || *end || !option_admits(option, *field)) return refuse_number(option, text, error);
    return true;
}

static bool store_choice(const Option *option, const char *text, int *field, Error *error) {
    int length;
    const char *choice;
    for (*field = 0; (choice = choice_at(option->value_name, *field, &length)); ++*field)
        if (strlen(text) == (size_t)length && strncmp(text, choice, length) == 0) return true;
    return FAIL(error, ERROR_INPUT, "--%s takes %s, not '%s'", option->name, option->value_name, text);
}

// No list can be longer than the command line.
static bool append(const Parser *parser, TextList *list, const char *text, Error *error) {
    if (!list->items) list->items = allocate(parser->words.count, sizeof *list->items, error);
    if (!list->items) return false;
    list->items[list->count++] = text;
    return true;
}

static void *field_of(const Option *option, void *options) {
    return (char *)options + option->offset;
}

// `value` is what came attached to the option, or NULL.
static bool apply(Parser *parser, const Option *option, const char *value, Error *error) {
    if (option->type == OPTION_FLAG) {
        if (value) return FAIL(error, ERROR_INPUT, "--%s takes no value", option->name);
    } else {
        if (!value && parser->next < parser->words.count) value = parser->words.items[parser->next++];
        if (!value || !*value)
            return FAIL(error, ERROR_INPUT, "--%s needs a value: %s", option->name, option->value_name);
    }
    void *field = field_of(option, parser->arguments->options);
    switch (option->type) {
    case OPTION_FLAG: *(bool *)field = true; break;
    case OPTION_TEXT: *(const char **)field = value; break;
    case OPTION_INTEGER: return store_integer(option, value, field, error);
    case OPTION_NUMBER: return store_number(option, value, field, error);
    case OPTION_CHOICE: return store_choice(option, value, field, error);
    case OPTION_LIST: return append(parser, field, value, error);
    }
    return true;
}

// Takes --name, --name=value, -x and -xvalue.
static bool parse_option(Parser *parser, const char *word, Error *error) {
    bool is_long = word[1] == '-';
    const char *rest = word + 2;
    size_t length = strcspn(rest, "=");
    for (const Option *option = parser->command->options; option && option->name; option++) {
        if (is_long && strlen(option->name) == length && strncmp(option->name, rest, length) == 0)
            return apply(parser, option, rest[length] ? rest + length + 1 : NULL, error);
        if (!is_long && option->letter == word[1]) return apply(parser, option, *rest ? rest : NULL, error);
    }
    return FAIL(error, ERROR_INPUT, "there is no option %s", word);
}

static bool parse_words(Parser *parser, Error *error) {
    Arguments *arguments = parser->arguments;
    bool options_ended = false;
    while (parser->next < parser->words.count && !arguments->wants_help && !arguments->wants_version) {
        const char *word = parser->words.items[parser->next++];
        if (options_ended || word[0] != '-' || !word[1]) {
            if (!append(parser, &arguments->operands, word, error)) return false;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            arguments->wants_help = true;
        } else if (strcmp(word, "--version") == 0) {
            arguments->wants_version = true;
        } else if (!parse_option(parser, word, error)) {
            return false;
        }
    }
    return true;
}

static bool check_operands(const Command *command, TextList operands, Error *error) {
    if (operands.count < command->fewest_operands)
        return FAIL(error, ERROR_INPUT, "%s needs %s", command->name, command->operands);
    if (operands.count > command->most_operands)
        return FAIL(error, ERROR_INPUT, "%s did not expect '%s'", command->name,
                    operands.items[command->most_operands]);
    return true;
}

bool arguments_parse(const Command *command, TextList words, Arguments *arguments, Error *error) {
    *arguments = (Arguments){.options = allocate(command->size, 1, error)};
    if (!arguments->options) return false;
    if (command->defaults) memcpy(arguments->options, command->defaults, command->size);

    Parser parser = {.command = command, .words = words, .arguments = arguments};
    if (!parse_words(&parser, error)) return false;
    if (arguments->wants_help || arguments->wants_version) return true;
    return check_operands(command, arguments->operands, error);
}

void arguments_free(const Command *command, Arguments *arguments) {
    for (const Option *option = command->options; arguments->options && option && option->name; option++)
        if (option->type == OPTION_LIST) free(((TextList *)field_of(option, arguments->options))->items);
    free(arguments->options);
    free(arguments->operands.items);
    *arguments = (Arguments){0};
}

uint32_t digest_text(uint32_t digest, const char *text) {
    return (uint32_t)crc32(digest, (const Bytef *)text, (uInt)strlen(text) + 1);
}

static uint32_t digest_option(uint32_t digest, const Option *option, const void *field) {
    const char *const *text = field;
    const TextList *list = field;
    switch (option->type) {
    case OPTION_FLAG: return digest_text(digest, *(const bool *)field ? "yes" : "no");
    case OPTION_INTEGER: return digest_text(digest, number_to_text((double)*(const long *)field).text);
    case OPTION_NUMBER: return digest_text(digest, number_to_text(*(const double *)field).text);
    case OPTION_CHOICE: return digest_text(digest, number_to_text(*(const int *)field).text);
    case OPTION_TEXT: return digest_text(digest, *text ? *text : "");
    case OPTION_LIST: break;
    }
    for (size_t i = 0; i < list->count; i++) digest = digest_text(digest, list->items[i]);
    return digest_text(digest, "");
}

uint32_t options_digest(const Option *options, const void *values) {
    uint32_t digest = 0;
    for (const Option *option = options; option->name; option++)
        digest = digest_option(digest, option, (const char *)values + option->offset);
    return digest;
}
