/* The `main` of a program that calls one function, with the arguments on standard input. */
#undef main
#include "assize_driver.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Generated: it calls the function with this number. */
void assize_call(long function);

/* Told which function is about to be called. An instrumented program has its own. */
__attribute__((weak)) void assize_focus(int function) { (void)function; }

/* Each value comes after a letter for its type, which the generated code knows already. */
long assize_read_whole(void) {
    long value;
    if (scanf("%*s %ld", &value) != 1) abort();
    return value;
}

double assize_read_real(void) {
    double value;
    if (scanf("%*s %lf", &value) != 1) abort();
    return value;
}

/* With room to spare, for a function that appends. */
void *assize_allocate(unsigned long count, unsigned long size) {
    void *memory = calloc(2 * count + 256, size);
    if (!memory) abort();
    return memory;
}

char *assize_read_text(void) {
    const long length = assize_read_whole();
    char *text = (char *)assize_allocate(length, 1);
    long index;
    for (index = 0; index < length; index++) text[index] = (char)assize_read_whole();
    return text;
}

void assize_start_result(void) { assize_put("\n\036"); }
void assize_put(const char *json) { fputs(json, stdout); }
void assize_put_whole(long value) { printf("%ld", value); }
void assize_put_unsigned(unsigned long value) { printf("%lu", value); }
void assize_put_real(double value) { printf(value - value == 0 ? "%.17g" : "\"%g\"", value); }
void assize_put_boolean(long value) { assize_put(value ? "true" : "false"); }
void assize_put_unknown(void) { assize_put("\"(a value that cannot be shown)\""); }

static void put_string(const char *text, size_t length) {
    putchar('"');
    for (; length--; text++) printf((unsigned char)*text < ' ' || *text == '"' || *text == '\\' ? "\\u%04x" : "%c", *text);
    putchar('"');
}

void assize_put_character(char value) { put_string(&value, 1); }

void assize_put_text(const char *text) {
    if (text) put_string(text, strlen(text));
    else assize_put("null");
}

int main(void) {
    assize_call(assize_read_whole());
    return 0;
}
