#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>
using namespace std;

constexpr int larger(int a, int b) { return a > b ? a : b; }
struct Limits { static const int most = 4321; };

namespace shop {
int mixed(double x, bool flag, char letter) {
    const int size = 2 < 3 ? 4 : 5;
    int table[size + larger(1, 2)] = {};
    if (x * 2 == 1.5) return 1;
    if (flag and letter == 'q') return 2;
    return table[0];
}
}

class Solution {
public:
    string greet(const string &name) {
        if (name == "open sesame") return "welcome";
        if (name.size() == 5 && name[0] == '"') return "quoted";
        return "";
    }
};

void clamp(vector<long> &values) {
    auto is_odd = [](long value) { return value % 2 != 0 ? true : false; };
    for (long &value : values)
        if (value == Limits::most) value = is_odd(value) - 1;
}

pair<int, bool> arms(int code) {
    switch (code) {
    case 404:
    case 500: return {code, false};
    case 7: break;
    }
    return {0, true};
}

int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

int calls;
int counted(int x) { return ++calls > 1 ? -1 : x > 5; }

int perilous(int x) {
    if (x == 13) throw runtime_error("unlucky");
    if (x == 99) for (volatile int spin = 0;;) spin = 1;
    return x;
}
