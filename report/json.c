#include "report/json.h"

#include <math.h>

void json_begin(Json *json, const char *name) {
    if (json->needs_comma) fputs(name ? ", " : ",", json->stream);
    json->needs_comma = true;
    if (!name) return;
    text_print_json(json->stream, name);
    fputs(": ", json->stream);
}

void json_open(Json *json, const char *name, char bracket) {
    json_begin(json, name);
    fputc(bracket, json->stream);
    json->needs_comma = false;
}

void json_close(Json *json, char bracket) {
    fputc(bracket, json->stream);
    json->needs_comma = true;
}

void json_new_line(Json *json) {
    fputs(json->needs_comma ? ",\n  " : "\n  ", json->stream);
    json->needs_comma = false;
}

void json_text(Json *json, const char *name, const char *text) {
    json_begin(json, name);
    text_print_json(json->stream, text);
}

void json_flag(Json *json, const char *name, bool value) {
    json_begin(json, name);
    fputs(value ? "true" : "false", json->stream);
}

// As "%.*g", which is three times slower and would take most of the time of a long listing.
static ShortText plain_decimal(double value, int decimals) {
    char reversed[sizeof(ShortText)];
    size_t length = 0;
    uint64_t whole = (uint64_t)llround(fabs(value) * pow(10, decimals));
    for (; decimals > 0 && whole % 10 == 0; decimals--) whole /= 10;
    for (int place = 0; whole || place <= decimals; place++, whole /= 10) {
        if (place == decimals && place > 0) reversed[length++] = '.';
        reversed[length++] = (char)('0' + whole % 10);
    }
    if (value < 0) reversed[length++] = '-';
    ShortText number = {0};
    for (size_t i = 0; i < length; i++) number.text[i] = reversed[length - 1 - i];
    return number;
}

ShortText number_in_digits(double value, int digits) {
    if (digits == EXACT_DIGITS) return number_to_text(value);
    double exponent = value == 0 ? digits - 1 : floor(log10(fabs(value)));
    if (exponent >= -4 && exponent < digits) return plain_decimal(value, digits - 1 - (int)exponent);
    ShortText number;
    snprintf(number.text, sizeof number.text, "%.*g", digits, value);
    return number;
}

void json_number(Json *json, const char *name, double value, int digits) {
    json_begin(json, name);
    fputs(isfinite(value) ? number_in_digits(value, digits).text : "null", json->stream);
}

void json_numbers(Json *json, const char *name, const double *values, size_t count, int digits) {
    json_open(json, name, '[');
    for (size_t i = 0; i < count; i++) json_number(json, NULL, values[i], digits);
    json_close(json, ']');
}

void json_range(Json *json, const char *name, Range range) {
    json_numbers(json, name, (double[]){range.from, range.to}, 2, FULL_DIGITS);
}
