/* What an instrumented C or C++ source calls. It includes nothing, so that it changes no other header's meaning. */
#ifndef ASSIZE_PROBE_H
#define ASSIZE_PROBE_H
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif
int assize_record_decision(unsigned site, int taken);
void assize_mark(unsigned site);
void assize_record_whole(unsigned site, long value);
void assize_record_real(unsigned site, double value);
const char *assize_text(unsigned site, const char *text);
void assize_record_text(unsigned site, const char *text, unsigned long length);
void assize_focus(int function);
int assize_enter(int function);
void assize_leave(const int *entered);
#ifdef __cplusplus
}
#endif

/* The macros below are expanded among the program's own, and contest programs redefine these words. */
typedef int assize_int;
typedef long assize_long;
typedef float assize_float;
typedef double assize_double;
typedef long double assize_long_double;

#define ASSIZE_ENTER(function) assize_int assize_entered __attribute__((cleanup(assize_leave))) = assize_enter(function);

#ifndef __cplusplus

#define assize_decide assize_record_decision
#define assize_select(site, subject)                                                                                \
    __extension__({                                                                                                 \
        __auto_type assize_subject = ((void)0, subject);                                                            \
        assize_mark(site);                                                                                          \
        assize_subject;                                                                                             \
    })
/* The comma turns a bit-field into a value. An address differs from run to run, and is not recorded. */
#define assize_tap(site, operand)                                                                                   \
    __extension__({                                                                                                 \
        __auto_type assize_value = ((void)0, operand);                                                              \
        if (__builtin_classify_type(assize_value) == __builtin_classify_type(0.0))                                  \
            assize_record_real(site, _Generic(assize_value, assize_float: assize_value, assize_double: assize_value, \
                                              assize_long_double: assize_value, default: 0));                       \
        else if (__builtin_classify_type(assize_value) == __builtin_classify_type(0))                               \
            assize_record_whole(site, (assize_long)assize_value);                                                   \
        assize_value;                                                                                               \
    })

#else

/* A constant expression stays one. */
#define ASSIZE_UNLESS_CONSTANT(value, record) (__builtin_is_constant_evaluated() ? value : (record, value))

constexpr bool assize_decide(unsigned site, bool taken) {
    return ASSIZE_UNLESS_CONSTANT(taken, assize_record_decision(site, taken));
}

template <class Subject> constexpr Subject assize_select(unsigned site, Subject subject) {
    return ASSIZE_UNLESS_CONSTANT(subject, assize_mark(site));
}

/* Numbers go by value, since a bit-field or a constant without storage has no reference. */
#define ASSIZE_TAP(Type, record) \
    constexpr Type assize_tap(unsigned site, Type value) { return ASSIZE_UNLESS_CONSTANT(value, record(site, value)); }
ASSIZE_TAP(bool, assize_record_whole)
ASSIZE_TAP(char, assize_record_whole)
ASSIZE_TAP(signed char, assize_record_whole)
ASSIZE_TAP(unsigned char, assize_record_whole)
ASSIZE_TAP(short, assize_record_whole)
ASSIZE_TAP(unsigned short, assize_record_whole)
ASSIZE_TAP(int, assize_record_whole)
ASSIZE_TAP(unsigned, assize_record_whole)
ASSIZE_TAP(long, assize_record_whole)
ASSIZE_TAP(unsigned long, assize_record_whole)
ASSIZE_TAP(long long, assize_record_whole)
ASSIZE_TAP(unsigned long long, assize_record_whole)
ASSIZE_TAP(float, assize_record_real)
ASSIZE_TAP(double, assize_record_real)
ASSIZE_TAP(long double, assize_record_real)

template <class Text>
auto assize_record_object(unsigned site, const Text &text, int)
    -> decltype(text.find_first_of('a'), assize_record_text(site, text.data(), text.size())) {
    assize_record_text(site, text.data(), text.size());
}
template <class Other> void assize_record_object(unsigned, const Other &, long) {}

template <class Object> constexpr Object &&assize_tap(unsigned site, Object &&object) {
    return ASSIZE_UNLESS_CONSTANT(static_cast<Object &&>(object), assize_record_object(site, object, 0));
}

#endif
#endif
