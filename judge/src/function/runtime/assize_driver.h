/* What the generated calls of C and C++ functions use to read their arguments, and to print their results as JSON. */
#ifndef ASSIZE_DRIVER_H
#define ASSIZE_DRIVER_H

#ifdef __cplusplus
extern "C" {
#endif
void assize_focus(int function);
long assize_read_whole(void);
double assize_read_real(void);
char *assize_read_text(void);
void *assize_allocate(unsigned long count, unsigned long size);
void assize_start_result(void);
void assize_put(const char *json);
void assize_put_whole(long value);
void assize_put_unsigned(unsigned long value);
void assize_put_real(double value);
void assize_put_boolean(long value);
void assize_put_character(char value);
void assize_put_text(const char *text);
void assize_put_unknown(void);
#ifdef __cplusplus
}

#include <tuple>
#include <type_traits>

#define ASSIZE_RESULT auto &&assize_result

template <class Value> void assize_put_any(const Value &value) {
    const char *comma = "";
    auto put_item = [&comma](const auto &item) { assize_put(comma), comma = ",", assize_put_any(item); };
    if constexpr (std::is_same_v<Value, bool>) assize_put_boolean(value);
    else if constexpr (std::is_same_v<Value, char>) assize_put_character(value);
    else if constexpr (std::is_floating_point_v<Value>) assize_put_real(value);
    else if constexpr (std::is_unsigned_v<Value>) assize_put_unsigned(value);
    else if constexpr (std::is_integral_v<Value> || std::is_enum_v<Value>) assize_put_whole(static_cast<long>(value));
    else if constexpr (std::is_convertible_v<Value, const char *>) assize_put_text(value);
    else if constexpr (requires { assize_put_text(value.c_str()); }) assize_put_text(value.c_str());
    else if constexpr (requires { value.has_value(), *value; }) value ? assize_put_any(*value) : assize_put("null");
    else if constexpr (requires { value.begin() != value.end(); }) {
        assize_put("[");
        for (const auto &item : value) put_item(item);
        assize_put("]");
    } else if constexpr (requires { std::tuple_size<Value>::value; }) {
        assize_put("[");
        std::apply([&](const auto &...items) { (put_item(items), ...); }, value);
        assize_put("]");
    } else assize_put_unknown();
}
#else
#define ASSIZE_RESULT __auto_type assize_result
#define assize_put_any(value)                                                                                      \
    _Generic(value, _Bool: assize_put_boolean, char: assize_put_character, signed char: assize_put_whole,          \
             unsigned char: assize_put_whole, short: assize_put_whole, unsigned short: assize_put_whole,           \
             int: assize_put_whole, unsigned: assize_put_whole, long: assize_put_whole, long long: assize_put_whole, \
             unsigned long: assize_put_unsigned, unsigned long long: assize_put_unsigned, float: assize_put_real,  \
             double: assize_put_real, long double: assize_put_real, char *: assize_put_text,                       \
             const char *: assize_put_text, default: assize_put_ignored)(value)
/* It takes a value of any type. */
static void (*const assize_put_ignored)() = (void (*)())assize_put_unknown;
#endif
#endif
