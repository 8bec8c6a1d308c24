# A number in British English words.
UNITS = "zero one two three four five six seven eight nine ten eleven twelve".split()
UNITS += "thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()


def spell(number):
    if number < 0:
        return "minus " + spell(-number)
    if number < 20:
        return UNITS[number]
    if number < 100:
        words = TENS[number // 10 - 2]
        if number % 10 > 0:
            words += "-" + UNITS[number % 10]
        return words
    if number < 1000:
        words = UNITS[number // 100] + " hundred"
        if number % 100 > 0:
            words += " and " + spell(number % 100)
        return words
    words = spell(number // 1000) + " thousand"
    rest = number % 1000
    if rest >= 100:
        words += ", " + spell(rest)
    elif rest > 0:
        words += " and " + spell(rest)
    return words


for _ in range(int(input())):
    print(spell(int(input())))
